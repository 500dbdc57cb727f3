"""Work that cannot fit is refused before it starts."""

import subprocess
import sys

import numpy as np
import pytest

from reprkit import Matrix, Pipeline, ReprkitError, Strings, memory

WORDS = " ".join(f"w{number}" for number in range(100_000))


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 200_000_000)


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ([{"ngrams": {"max": 32}}], WORDS),
        ([{"char_ngrams": {"min": 1, "max": 32}}], WORDS),
        ([{"char_ngrams": {"min": 1, "max": 32}}], ("abcdefghij" * 10 + " ") * 20_000),
        ([{"graph_of_words": {"window": 500}}], WORDS),
        ([{"word2vec": {"dim": 1000, "min_count": 1}}], WORDS),
    ],
    ids=["ngrams", "distinct letters", "repeated letters", "window", "vectors"],
)
def test_a_blow_up_is_refused(steps, text, little_memory):
    with pytest.raises(ReprkitError, match="GB of memory"):
        Pipeline({"steps": steps}).fit_transform([text])


def test_padding_that_cannot_fit_is_refused(little_memory):
    encoded = Pipeline({"steps": [{"integer": {"length": 1_000_000}}]}).fit_transform(["a"] * 100)
    with pytest.raises(ReprkitError, match="GB of memory"):
        np.asarray(encoded)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
def test_a_cap_on_the_process_counts():
    script = (
        "import resource, reprkit; resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32));"
        "reprkit.require_memory(2**32, 'This', '')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "This would take 4.3 GB" in run.stderr


def test_indices_widen():
    size = 2**31 + 1  # views of one number, which take no memory
    data, indices = np.broadcast_to(1.0, size), np.broadcast_to(np.int32(0), 1)
    values = Matrix(data, indices, np.array([0, size]), Strings.of(["a"]), np.ones(1)).values
    assert (values.indptr[-1], values.indices.dtype) == (size, np.int64)


def test_a_million_distinct_tokens():
    words = [f"{number:x}" for number in range(1_000_000)]
    pipeline = Pipeline("count").fit([" ".join(words)])
    assert pipeline.get_feature_names_out().tolist() == sorted(words)
