"""A saved model must not tell in which order its corpus had its documents and words."""

import random
import zipfile

import numpy as np
import pytest

from reprkit import Pipeline

VECTORS = {"word2vec": {"min_count": 1}}
UNDIRECTED = {"graph_of_words": {"window": 20, "directed": False}}  # every pair, in any order
CHAINS = [
    ["count", "tfidf"],
    [{"count": {"order": "frequency", "max_features": 9}}],
    ["integer"],
    ["count", "nb_ratio"],
    ["count", {"select": {"keep": 5}}],
    ["one_hot", {"pool": {"method": "tfidf"}}],
    [{"graph_of_words": {"weight": "tfidf"}}],
    [UNDIRECTED, "tw_icw_lw"],
]


def corpus(seed):
    """The same bags of words, whatever the seed."""
    words = [first + second for first in "abcde" for second in "xyz"]
    rows = [(random.Random(row).sample(words, 6), "cab"[row % 3]) for row in range(24)]
    shuffler = random.Random(seed)
    shuffler.shuffle(rows)
    return [" ".join(shuffler.sample(bag, 6)) for bag, _ in rows], [label for _, label in rows]


def saved(pipeline, path):
    pipeline.save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("steps", "method"),
    [(steps, "fit") for steps in CHAINS]
    + [(steps, "partial_fit") for steps in CHAINS if "one_hot" not in steps],
    ids=str,
)
def test_shuffling_the_corpus_changes_nothing_in_the_file(steps, method, tmp_path):
    def model(seed):
        pipeline, (texts, labels) = Pipeline({"steps": steps}, shard_size=100), corpus(seed)
        for rows in [slice(None)] if method == "fit" else [slice(9), slice(9, None)]:
            getattr(pipeline, method)(texts[rows], labels[rows])
        return saved(pipeline, tmp_path / "model")

    assert model(1) == model(2)


def test_trained_words_that_tie_are_in_alphabetical_order():
    first, second = (Pipeline({"steps": [VECTORS]}).fit(corpus(seed)[0]) for seed in (1, 2))
    assert np.array_equal(first.steps[-1].terms_, second.steps[-1].terms_)
