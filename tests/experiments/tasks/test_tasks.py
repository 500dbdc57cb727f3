import numpy as np
import pytest

from reprkit.experiments import compare
from reprkit.experiments.tasks.neighbors import agreement
from reprkit.heads.models import CLASSIFIERS

SIGNED = {"name": "signed", "steps": ["count", "nb_ratio"]}
DENSE = {"name": "dense", "steps": ["tfidf", {"svd": {"dim": 40}}]}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_takes_sparse_signed_and_dense_features(topics, classifier):
    labels = [None if label == "sea" else label for label in topics.labels]
    task = {"classification": {"classifier": classifier}}
    result = compare(topics, ["count", SIGNED, DENSE], labels=labels, task=task, folds=3)
    assert not result.failed
    assert result.entries[-1].cv["accuracy"].mean > 0.65


def test_the_scale_of_features_does_not_decide(topics):
    unit = {"steps": ["count", "frequency"]}  # every text has 14 words
    first, second = compare(topics, ["count", unit]).entries
    assert first.cv == second.cv


def test_agreement_counts_shared_neighbours(topics):
    assert agreement(np.array([[1, 2, 3], [4, -1, -1]]), np.array([[3, 1, 7], [5, -1, -1]])) == 0.5
    result = compare(topics.texts, ["count", {"steps": ["count", "frequency"]}, "char-ngrams"])
    assert result.entries[-1].name == "char-ngrams"
    assert result.entries[0].costs["density"] == pytest.approx(13.4 / 190, rel=0.05)


def test_the_unknown_rate_is_that_of_held_out_documents():
    result = compare([f"known word here new{row}" for row in range(20)], "count")
    assert result.entries[0].costs["unknown_rate"] == 0.25


@pytest.mark.parametrize("dtype", ["bool", "uint8"])
@pytest.mark.parametrize(
    "task",
    ["clustering", "neighbors", *({"classification": {"classifier": c}} for c in CLASSIFIERS)],
)
def test_a_narrow_type_scores_as_its_values_do(topics, task, dtype):
    narrow, wide = (
        compare(topics, {"steps": ["count", "binary", *cast]}, task=task, folds=2).entries[0]
        for cast in ([{"cast": {"dtype": dtype}}], [])
    )
    assert (narrow.cv, narrow.example) == (wide.cv, wide.example)
