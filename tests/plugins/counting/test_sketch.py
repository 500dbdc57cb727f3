import random
from collections import Counter

import numpy as np
import pytest

from reprkit import InputError, Pipeline, Strings, Tally
from reprkit_plugins.counting import sketch, vocabulary


@pytest.fixture(scope="module")
def documents():
    rng = random.Random(1)
    words = [[f"w{int(rng.paretovariate(0.25))}" for _ in range(30)] for _ in range(400)]
    return words + [[f"burst{n}"] * 300 for n in range(30)]


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_EXACT", 100)
    monkeypatch.setattr(sketch, "FIRST_SIZE", 256)


def expected(documents, min_df=1, max_df=10**9, min_count=1, max_features=None):
    counts = Counter(word for words in documents for word in words)
    df = Counter(word for words in documents for word in set(words))
    least = min_df if isinstance(min_df, int) else min_df * len(documents)
    kept = [w for w in counts if least <= df[w] <= max_df and counts[w] >= min_count]
    top = set(sorted(kept, key=lambda word: (-counts[word], word))[:max_features])
    return {word: counts[word] for word in sorted(top)}


@pytest.mark.parametrize("source", [list, iter])
@pytest.mark.parametrize(
    "limits",
    [
        {"min_df": 2},
        {"min_df": 0.02},
        {"min_count": 255},
        {"min_count": 300},
        {"max_features": 1},
        {"max_features": 40},
        {"max_features": 400},
        {"max_features": 10, "min_df": 2},
        {"max_features": 20, "max_df": 3},
        {"max_features": 300, "min_df": 20},
    ],
)
def test_the_same_vocabulary(limits, source, documents, small):
    passes = []
    pipeline = Pipeline({"steps": [{"count": limits}]}, shard_size=600)
    pipeline.shards(source(documents), fit=True, watch=lambda _, rows: passes.append(rows))
    step = pipeline.steps[-1]
    assert list(zip(step.terms_, step.counts_, strict=True)) == list(
        expected(documents, **limits).items()
    )
    assert sum(passes) >= 2 * len(documents)


def test_nothing_passes(documents, small):
    with pytest.raises(InputError, match="passes min_count: 100000"):
        Pipeline({"steps": [{"count": {"min_count": 100_000}}]}, shard_size=600).fit(documents)


def test_partial_fit_keeps_every_term(documents, small):
    pipeline = Pipeline({"steps": [{"count": {"min_df": 2}}]}, shard_size=600)
    pipeline.partial_fit(documents[:200]).partial_fit(documents[200:])
    assert pipeline.get_feature_names_out().tolist() == list(expected(documents, min_df=2))


def test_full_cells_stay_full():
    sketches = [sketch.Sketch(8, np.uint8) for _ in range(2)]
    for each in sketches:
        each += Tally(Strings.of(["a"]), {"count": np.array([200])}, documents=1)
    sketches[0] += sketches[1]
    assert (sketches[0].cells.max(), sketches[0].documents) == (255, 2)


@pytest.mark.parametrize("limits", [{"min_df": 3}, {"max_features": 500}])
def test_a_cap_caps_memory(limits, monkeypatch, peak_memory):
    monkeypatch.setattr(vocabulary, "MOST_EXACT", 1 << 13)
    monkeypatch.setattr(sketch, "FIRST_SIZE", 1 << 21)
    words = np.random.default_rng(0).zipf(1.1, (4000, 100))
    texts = [" ".join(map(str, row)) for row in words.tolist()]

    def peak(limits):
        pipeline = Pipeline({"steps": ["ngrams", {"count": limits}]}, shard_size=30_000, threads=1)
        pipeline.fit(texts[:200])
        return peak_memory(pipeline.fit, texts)

    assert peak(limits) < peak({}) / 4
