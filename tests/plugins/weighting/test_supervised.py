import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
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
