import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import random_array
from sklearn.decomposition import TruncatedSVD

from reprkit import Matrix, Pipeline
from reprkit_plugins.reduction.svd import Svd


@pytest.mark.parametrize("shape", [(90, 60), (60, 90)])
@pytest.mark.parametrize("seed", [0, 7])
def test_equals_scikit_learn(shape, seed):
    X = random_array(shape, density=0.3, random_state=1).tocsr()
    matrix, step = Matrix.of(X, map(str, range(shape[1]))), Svd(dim=8, seed=seed)
    step.learn(matrix)
    expected = TruncatedSVD(8, random_state=seed).fit(X).transform(X)
    assert_allclose(step.transform(matrix).values, expected, atol=1e-9)


def test_a_small_corpus_keeps_its_geometry_and_the_width():
    texts = ["a b c", "a b c", "c d d", ""]
    pipeline = Pipeline({"steps": [{"svd": {"dim": 6}}]})
    X, counts = pipeline.fit_transform(texts), Pipeline("count").fit_transform(texts).toarray()
    assert_allclose(X @ X.T, counts @ counts.T, atol=1e-9)
    assert (pipeline.transform(["a"]) != 0).tolist() == [[True] * 2 + [False] * 4]
    assert list(pipeline.get_feature_names_out()) == [f"svd{column}" for column in range(6)]


def test_one_word_and_no_words():
    pipeline = Pipeline({"steps": ["hashing", {"svd": {"dim": 2}}]})
    assert pipeline.fit_transform(["a a"]).tolist() == [[2, 0]]
    assert pipeline.steps[-1].directions_.shape == (1, 1)
    assert pipeline.fit([""]).transform(["a"]).tolist() == [[0, 0]]


def test_lsa_brings_words_of_one_topic_together():
    pipeline = Pipeline({"steps": ["tfidf", {"svd": {"dim": 2}}, "normalize"]})
    pipeline.fit(["cat pet", "dog pet", "bank loan", "bank loan cash"])
    cat, dog, cash = pipeline.transform(["cat", "dog", "cash"])
    assert np.array([cat @ dog, cat @ cash]) == pytest.approx([1, 0], abs=1e-9)


def test_weak_directions_are_found_beside_a_very_strong_one():
    X = random_array((40, 300), density=0.3, random_state=2).toarray()
    X[0] *= 1e4
    matrix, step = Matrix.of(X, map(str, range(300))), Svd(dim=40)
    step.learn(matrix)
    lengths = np.linalg.norm(step.transform(matrix).values, axis=0)
    assert_allclose(lengths, np.linalg.svd(X, compute_uv=False), rtol=1e-7)


def test_threads_do_not_change_the_result(monkeypatch):
    X = random_array((400, 900), density=0.05, random_state=3)
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("REPRKIT_THREADS", threads)
        (step := Svd()).learn(Matrix.of(X, map(str, range(900))))
        results.append(step.directions_)
    assert np.array_equal(*results)


@pytest.mark.parametrize("shape", [(25, 300), (300, 25)])
@pytest.mark.parametrize("factor", [1e5, 1e7, 1e9])
def test_a_huge_column_hides_no_direction(shape, factor):
    X = random_array(shape, density=0.3, random_state=2).toarray()
    X[:, 0] *= factor
    matrix, step = Matrix.of(X, map(str, range(shape[1]))), Svd(dim=20)
    step.learn(matrix)
    lengths = np.linalg.norm(step.transform(matrix).values, axis=0)
    assert_allclose(lengths, np.linalg.svd(X, compute_uv=False)[:20], rtol=1e-7)


@pytest.mark.parametrize("factor", [1e-170, 1e160])
def test_the_scale_of_the_values_changes_no_direction(factor):
    X = random_array((25, 300), density=0.3, random_state=2).toarray()
    plain, scaled = Svd(dim=20), Svd(dim=20)
    plain.learn(Matrix.of(X, map(str, range(300))))
    scaled.learn(Matrix.of(X * factor, map(str, range(300))))
    assert_allclose(scaled.directions_, plain.directions_, atol=1e-9)
