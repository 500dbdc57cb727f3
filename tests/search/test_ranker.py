import tracemalloc
from types import SimpleNamespace as Branch

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from reprkit.search import Ranker, top_k


def counts(rows, width, seed, signed=False):
    """Small whole numbers, whose products are exact and often tie. Early columns are common."""
    random = np.random.default_rng(seed)
    present = random.random((rows, width)) < 0.7 / (1 + np.arange(width))
    values = random.integers(-2 if signed else 1, 4, (rows, width))
    return sparse.csr_matrix(values * present)


def brute_force(scores, count, matches):
    scores = np.pad(
        np.where(matches, scores, -np.inf), [(0, 0), (0, count)], constant_values=-np.inf
    )
    rows = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    best = np.take_along_axis(scores, rows, axis=1)
    return np.where(best > -np.inf, rows, -1), np.where(best > -np.inf, best, 0)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("count", [1, 10, 200])
@pytest.mark.parametrize("size", [1, 63, 64, 65, 1000, 20_000])
def test_sums_equal_brute_force_and_ties_go_to_the_earlier_row(size, count, signed):
    documents, queries = counts(size, 120, 0, signed), counts(150, 120, 1, signed)
    products = (queries @ documents.T).toarray()
    found = Ranker(documents, scorings=["product"]).top(queries, count)
    np.testing.assert_array_equal(found, brute_force(products, count, products > 0))


@pytest.mark.parametrize("least", [None, 0.8])
def test_cosines_equal_scikit_learns(least):
    documents, queries = counts(3000, 300, 2), counts(100, 300, 3)
    cosines = cosine_similarity(queries, documents)
    rows, scores = Ranker(documents).top(queries, 20, least and least - 1e-6)
    expected = brute_force(cosines, 20, cosines > (least or 2e-6) - 1e-6)[1]
    np.testing.assert_allclose(scores, expected, atol=1e-6)
    own = np.take_along_axis(cosines, rows, axis=1)
    np.testing.assert_allclose(scores[rows >= 0], own[rows >= 0], atol=1e-6)


def test_dense_documents_are_all_ranked_and_equal_ones_tie():
    random = np.random.default_rng(4)
    distinct, queries = random.normal(size=(70, 50)), random.normal(size=(9, 50))
    cosines = np.tile(cosine_similarity(queries, distinct), 3)
    rows, scores = Ranker(np.tile(distinct, (3, 1))).top(queries, 215)
    expected = brute_force(cosines, 215, True)
    np.testing.assert_array_equal(rows, expected[0])
    np.testing.assert_allclose(scores, expected[1], atol=1e-6)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_row_of_zeros_matches_nothing(form):
    values = form(np.array([[0.0, 0], [1, 1]]))
    assert Ranker(values).top(values, 2)[0].tolist() == [[-1, -1], [1, -1]]


def test_there_may_be_no_queries_or_no_documents():
    some = counts(5, 9, 0)
    assert Ranker(some).top(some[:0], 3)[0].shape == (0, 3)
    assert Ranker(some[:0]).top(some, 1)[0].tolist() == [[-1]] * 5


def test_queries_must_have_the_documents_columns():
    with pytest.raises(ValueError, match="8 columns, not 9"):
        Ranker(counts(5, 9, 0)).top(counts(5, 8, 0), 3)


@pytest.mark.parametrize("units", [(1, 1), (1000, 1), (1e-3, 1e6)])
def test_a_hybrid_adds_each_branchs_share_of_its_best_score(units):
    random = np.random.default_rng(5)
    words, vectors = counts(530, 80, 6), random.normal(size=(530, 16))
    joined = sparse.hstack([words * units[0], vectors * units[1]], "csr")
    branches = [Branch(width=80, weight=3, dense=False), Branch(width=16, weight=1, dense=True)]
    sums = (words[:30] @ words[30:].T).toarray()
    cosines = cosine_similarity(vectors[:30], vectors[30:])
    shares = [s / np.maximum(s.max(axis=1, keepdims=True), 1e-9) for s in (sums, cosines)]
    expected = brute_force(0.75 * shares[0] + 0.25 * shares[1], 5, True)
    rows, scores = Ranker(joined[30:], branches, ["product", "cosine"]).top(joined[:30], 5)
    np.testing.assert_array_equal(rows, expected[0])
    np.testing.assert_allclose(scores, expected[1], atol=1e-6)


def test_threads_and_tiles_change_no_bit(monkeypatch):
    documents = counts(9000, 200, 7).multiply(np.random.default_rng(8).random(200)).tocsr()
    monkeypatch.setenv("REPRKIT_THREADS", "1")
    expected = Ranker(documents).top(documents[:700], 10)
    monkeypatch.setenv("REPRKIT_THREADS", "3")
    monkeypatch.setattr(top_k, "TILE_BLOCKS", 3)
    np.testing.assert_array_equal(Ranker(documents).top(documents[:700], 10), expected)


def test_the_scores_of_all_pairs_are_never_held():
    documents = counts(8000, 50, 9)
    ranker = Ranker(documents)
    ranker.top(documents[:1], 1)
    tracemalloc.start()
    ranker.top(documents, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 8000 / 10
