"""What holds for every weighting, and for the steps that are used around them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix, issparse

import reprkit
from reprkit import Matrix, Pipeline

MATRIX_STEPS = [
    "binary",
    "frequency",
    "normalize",
    "tfidf",
    {"tfidf": {"tf": "log_average"}},
    "bm25",
    {"bm25": {"variant": "bm25l"}},
    {"bm25": {"variant": "bm25plus"}},
    {"smart": {"code": "Ltu"}},
    {"smart": {"code": "apb"}},
    "log_entropy",
    "nb_ratio",
    "class_entropy",
    *({"select": {"score": score}} for score in ["chi2", "anova", "mutual_information", "df"]),
    {"svd": {"dim": 5}},
]
CHAINS = [
    # The first tfidf makes the values fractions, whose sums could depend on the shards.
    *([{"tfidf": {"norm": "none"}}, step] for step in MATRIX_STEPS),
    [{"hashing": {"n_features": 64, "alternate_sign": True}}, "bm25"],
    [{"phrases": {"min_count": 1, "threshold": 1}}, "count"],
]


def dense(values):
    return values.toarray() if issparse(values) else values


def labels_of(documents):
    return [(None, "x", "y", "z")[row * 4 // len(documents)] for row in range(len(documents))]


@pytest.mark.parametrize("steps", CHAINS, ids=str)
def test_shards_threads_and_saving_change_no_bit(documents, steps, tmp_path):
    labels, whole = labels_of(documents), Pipeline({"steps": steps}, threads=1)
    expected = dense(whole.fit_transform(documents, labels))
    assert np.isfinite(expected).all()
    assert expected.any()
    for size, threads in [(1, 1), (97, 3)]:
        sharded = Pipeline({"steps": steps}, shard_size=size, threads=threads)
        assert_array_equal(dense(sharded.fit_transform(documents, labels)), expected)
        np.testing.assert_equal(*(list(pipe.graph)[-1].state for pipe in (sharded, whole)))
    whole.save(tmp_path / "model")
    loaded = reprkit.load(tmp_path / "model")
    assert_array_equal(dense(loaded.transform(documents)), expected)
    assert loaded.transform([]).shape == (0, expected.shape[1])
    assert_array_equal(dense(loaded.transform([[]])), np.zeros((1, expected.shape[1])))


@pytest.mark.parametrize("config", MATRIX_STEPS, ids=str)
def test_dense_input_equals_sparse(encode, documents, config):
    counts, results = encode(documents), []
    for layout in (np.array, csr_matrix):
        *_, node = Pipeline({"steps": [config]}).graph
        step = node.step
        matrix = Matrix.of(layout(counts), map(str, range(counts.shape[1])), counts.sum(axis=1))
        given = [matrix, labels_of(documents)] if step.needs_labels else [matrix]
        if step.learns:
            step.learn(matrix if node.needs_whole_corpus else step.tally(*given))
        output = step.transform(matrix)
        assert output.validation_error() is None
        assert_array_equal(dense(matrix.values), counts)
        results.append(dense(output.values))
    assert_allclose(*results, atol=1e-12)


@pytest.mark.parametrize("step", [{"tfidf": {"tf": "sublinear"}}, "bm25", "log_entropy"], ids=str)
def test_flags_are_weighted_as_ones(encode, documents, step):
    flags = encode(documents, {"cast": {"dtype": "bool"}}, step)
    assert_array_equal(flags, encode(documents, "binary", step))
