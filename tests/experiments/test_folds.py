from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reprkit import Corpus, InputError
from reprkit.experiments.folds import cross_validate


def test_folds_are_stratified_and_follow_the_seed(topics):
    plan = cross_validate(topics, 5, 0)
    for fold in plan.folds:
        assert set(Counter(plan.codes[plan.rows(fold.held)]).values()) == {16}
    assert (plan.parts == cross_validate(topics, 5, 0).parts).all()
    assert (plan.parts != cross_validate(topics, 5, 1).parts).any()


@given(st.lists(st.tuples(st.integers(0, 40), st.none() | st.integers(0, 25)), min_size=8))
def test_no_text_or_group_is_on_both_sides_of_a_fold(rows):
    texts = [(f"text {t}", f" TEXT\n{t}")[row % 2] for row, (t, _) in enumerate(rows)]
    groups = [None if group is None else str(group) for _, group in rows]
    splits = ["test" if row % 7 == 6 else "train" for row in range(len(rows))]
    labels = ["ab"[row % 2] for row in range(len(rows))]
    try:
        plan = cross_validate(Corpus(texts, [], labels, splits, groups), 3, 0)
    except InputError:
        assume(False)
    for fold in [*plan.folds, plan.test]:
        for column in (0, 1):
            fit, held = ({rows[row][column] for row in plan.rows(parts)} for parts in fold)
            assert held
            assert fit & held <= {None}
    held = sorted(row for fold in plan.folds for row in plan.rows(fold.held))
    assert held == [row for row, split in enumerate(splits) if split == "train"]


def test_missing_labels_and_tiny_classes_get_a_word(topics):
    topics.labels[:3] = None, None, "rare"
    topics.labels[-1] = "late"
    topics.splits = ["train"] * 200 + ["dev"] * 10 + ["test"] * 30
    plan = cross_validate(topics, 5, 0)
    assert plan.texts == topics.texts[2:]
    for words in ("no label (2)", "rough: 'rare'", "errors: 'late'", "nor test (10)"):
        assert words in " ".join(plan.notes)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (Corpus(list("abc"), labels=list("xxy")), "at least 4"),
        (Corpus(list("aaaa"), labels=list("xxyy")), "distinct texts"),
        (Corpus(list("abcd"), labels=list("xxxx")), "nothing to tell apart"),
        (Corpus(list("abcd"), labels=list("wxyz")), "No two"),
        (Corpus(list("abcd")), "needs labels"),
        (Corpus(list("abcd"), labels=list("xxyy"), splits=list("1122")), "split '1'"),
        (
            Corpus(list("abcd") * 2, [], list("xy") * 4, ["train"] * 4 + ["test"] * 4),
            "mean nothing",
        ),
    ],
)
def test_a_corpus_that_cannot_be_judged_is_refused(corpus, message):
    with pytest.raises(InputError, match=message):
        cross_validate(corpus, 5, 0)


def test_texts_that_differ_by_any_kind_of_space_share_a_fold(topics):
    texts = [text.replace(" ", space) for space in " \u00a0\u3000" for text in topics.texts]
    parts = cross_validate(Corpus(texts, labels=topics.labels * 3), 5, 0).parts.reshape(3, -1)
    assert (parts == parts[0]).all()
