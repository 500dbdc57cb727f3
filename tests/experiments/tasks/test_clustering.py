import random

import pytest

from reprkit.experiments import compare


def test_clustering_finds_classes_that_lie_apart():
    texts = [f"{topic} {topic}s n{row}" for row in range(20) for topic in ("art", "law", "sea")]
    blind = {"name": "blind", "steps": [{"count": {"vocabulary": ["n1", "n2"]}}]}
    result = compare(texts, [blind, "count"], labels=list("als") * 20, task="clustering")
    assert [[score.mean for score in e.cv.values()] for e in result.entries] == [
        pytest.approx([1, 1]),
        pytest.approx([0, 0], abs=0.2),
    ]


@pytest.mark.parametrize("folds", [2, 5, 30, 100])
def test_chance_scores_0_whatever_the_folds(folds):
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(50)}" for _ in range(8)) for _ in range(200)]
    labels = [f"c{row % 20}" for row in range(200)]
    result = compare(texts, "tfidf", labels=labels, task="clustering", folds=folds)
    assert [score.mean for score in result.entries[0].cv.values()] == pytest.approx(
        [0, 0], abs=0.05
    )


@pytest.mark.parametrize("task", ["clustering", "neighbors"])
def test_no_step_sees_the_labels(topics, task):
    supervised = {"name": "supervised", "steps": ["count", "nb_ratio"]}
    result = compare(topics, ["count", supervised], task=task, folds=2)
    assert [entry.name for entry in result.entries] == ["count"]


def test_a_branchs_units_do_not_decide(topics):
    def union(name, first):
        return {"name": name, "steps": [{"union": {"a": first, "b": ["char_ngrams", "tfidf"]}}]}

    configs = [union("counts", ["count"]), union("shares", ["count", "frequency"])]
    first, second = compare(topics, configs, task="clustering", folds=2).entries
    assert first.cv["ami"].mean == pytest.approx(second.cv["ami"].mean)
