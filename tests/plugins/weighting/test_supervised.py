import datetime
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.feature_selection import chi2, f_classif, mutual_info_classif
from sklearn.naive_bayes import MultinomialNB

from reprkit import InputError, Pipeline

STEPS = ["nb_ratio", "class_entropy"]


def classes(documents, count):
    return np.random.default_rng(1).integers(count, size=len(documents))


def log_ratio(present, inside, alpha=1.0):
    outside_row, inside_row = MultinomialNB(alpha=alpha).fit(present, inside).feature_log_prob_
    return inside_row - outside_row


@pytest.mark.parametrize("alpha", [1.0, 0.1])
def test_the_ratio_of_two_classes_is_that_of_naive_bayes(encode, documents, alpha):
    labels, counts = classes(documents, 2), encode(documents)
    weights = encode(documents, {"nb_ratio": {"alpha": alpha}}, labels=labels)
    assert_allclose(weights, counts * log_ratio(counts > 0, labels, alpha))


@pytest.mark.parametrize("labels", [["pos", "neg"], [10, 9], [True, False]])
def test_the_label_that_sorts_last_is_positive(encode, labels):
    assert_allclose(encode([["a"], ["b"]], "nb_ratio", labels=labels), np.diag(np.log([2, 0.5])))


def test_more_classes_give_the_largest_ratio(encode, documents):
    labels, counts = classes(documents, 4), encode(documents)
    ratios = np.array([log_ratio(counts > 0, labels == label) for label in range(4)])
    expected = counts * ratios.max(axis=0)
    assert_allclose(encode(documents, "nb_ratio", labels=labels), expected)


@pytest.mark.parametrize(("count", "options"), [(2, {}), (5, {}), (3, {"power": 2.0})])
def test_class_entropy(encode, documents, count, options):
    labels, counts = classes(documents, count), encode(documents)
    df = np.array([(counts[labels == label] > 0).sum(axis=0) for label in range(count)])
    factors = np.maximum(1 - entropy(df + 0.5 / count, base=count), 0) ** options.get("power", 0.5)
    weights = encode(documents, {"class_entropy": options}, labels=labels)
    assert_allclose(weights, counts * factors, atol=1e-6)


def test_an_evenly_spread_term_weighs_exactly_nothing(encode):
    assert not encode([["a"]] * 21, "class_entropy", labels=[*"xyz"] * 7).any()


@pytest.mark.parametrize("step", STEPS)
def test_unlabelled_documents_teach_nothing(encode, documents, step):
    labels = classes(documents, 3).tolist()
    weights = encode(documents * 2, step, labels=labels + [None] * len(labels))
    assert_array_equal(weights, np.tile(encode(documents, step, labels=labels), (2, 1)))


@pytest.mark.parametrize("step", STEPS)
def test_any_hashable_labels_in_any_order(documents, step, tmp_path):
    kinds = [1, "1", ("a", 2), datetime.date(2020, 1, 1), frozenset([3])]
    labels = [kinds[label] for label in classes(documents, 5)]
    config = {"steps": [{"count": {"order": "alphabetical"}}, step]}
    forward = Pipeline(config, shard_size=50).fit(documents, labels)
    backward = Pipeline(config, shard_size=70).fit(documents[::-1], labels[::-1])
    assert_array_equal(forward.steps[-1].weights_, backward.steps[-1].weights_)
    forward.save(tmp_path / "model")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "learns from labels"),
        (["x", "x"], "every label is 'x'"),
        ([None, None], "every label is missing"),
        ([{"x": 1}, {"y": 1}], "a class or a list"),
    ],
)
def test_unusable_labels_are_explained(encode, step, labels, message):
    with pytest.raises(InputError, match=message):
        encode([["a"], ["b"]], step, labels=labels)


def marks_and_sets(documents, count):
    """Sets of none to all classes, after a run of single ones that fills whole shards."""
    marks = np.random.default_rng(2).random((len(documents), count)) < 0.4
    marks[:30] = np.eye(count, dtype=bool)[classes(documents, count)[:30]]
    return marks, [set(np.flatnonzero(row).tolist()) for row in marks]


@pytest.mark.parametrize("count", [2, 4])
def test_the_ratio_of_sets_of_classes(encode, documents, count):
    (marks, sets), counts = marks_and_sets(documents, count), encode(documents)
    expected = counts * np.max([log_ratio(counts > 0, column) for column in marks.T], axis=0)
    for labels in (marks, sets):
        assert_allclose(encode(documents, "nb_ratio", labels=labels), expected)


@pytest.mark.parametrize("score", ["chi2", "anova", "mutual_information"])
def test_selecting_by_sets_of_classes(documents, score):
    marks, sets = marks_and_sets(documents, 3)
    counts = Pipeline({"steps": ["count"]}).fit_transform(documents).toarray()
    presence = partial(mutual_info_classif, counts > 0, discrete_features=True)
    expected = {
        "chi2": lambda: chi2(counts, marks)[0],
        "anova": lambda: np.max([f_classif(counts, column)[0] for column in marks.T], axis=0),
        "mutual_information": lambda: np.max(list(map(presence, marks.T)), axis=0),
    }
    pipeline = Pipeline({"steps": ["count", {"select": {"score": score}}]}, shard_size=50)
    scores = pipeline.fit(documents, sets).named_steps["select"].scores_
    assert_allclose(scores, expected[score](), atol=1e-9)


@pytest.mark.parametrize("step", ["class_entropy", "tw_icw_lw"])
def test_sets_of_one_class_are_those_classes(documents, step):
    labels = classes(documents, 3).tolist()
    pipeline = Pipeline({"steps": [step] if step == "tw_icw_lw" else ["count", step]})
    plain = pipeline.fit_transform(documents, labels).toarray()
    assert_allclose(pipeline.fit_transform(documents, [[y] for y in labels]).toarray(), plain)
    assert not np.allclose(
        pipeline.fit_transform(documents, [[y, 7] for y in labels]).toarray(), plain
    )


def test_ratings_are_not_taken_for_classes(encode):
    with pytest.raises(InputError, match="numbers with fractions"):
        encode([["a"]] * 30, "nb_ratio", labels=np.linspace(1, 5, 30))
