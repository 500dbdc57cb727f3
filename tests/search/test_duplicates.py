import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import cosine_similarity

from reprkit import Matrix
from reprkit.search import Ranker, near_copies


def groups_of(values, threshold, texts=None):
    matrix = Matrix.of(values, map(str, range(values.shape[1])))
    return [rows.tolist() for rows in near_copies(texts or [""] * len(matrix), matrix, threshold)]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("threshold", [0.62, 0.81, 0.93, 1])
def test_the_groups_are_those_of_all_pairs(form, threshold):
    random = np.random.default_rng(0)
    originals = random.integers(1, 4, (40, 30)) * (random.random((40, 30)) < 0.2)
    values = originals[random.zipf(1.3, 900) % 40] + (random.random((900, 30)) < 0.03)
    labels = connected_components(cosine_similarity(values) > threshold - 1e-9)[1]
    expected = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    assert groups_of(form(values), threshold) == sorted(g for g in expected if len(g) > 1)


def test_a_weak_link_joins_two_crowds():
    angles = np.concatenate([np.linspace(0, 0.1, 20), np.linspace(0.5, 0.6, 20), [2]])
    assert groups_of(np.c_[np.cos(angles), np.sin(angles)], np.cos(0.401)) == [list(range(40))]


def test_crowds_of_copies_are_not_listed_pair_by_pair(monkeypatch):
    sizes, top = [], Ranker.top

    def counted(self, queries, count, least):
        sizes.append(len(queries) * count)
        return top(self, queries, count, least)

    monkeypatch.setattr(Ranker, "top", counted)
    assert list(map(len, groups_of(np.tile(np.eye(3), (1000, 1)), 0.9))) == [1000] * 3
    assert sum(sizes) < 20 * 3000


def test_texts_with_no_terms_are_copies_only_if_they_are_equal_and_not_blank():
    assert groups_of(np.zeros((5, 2)), 0.5, [":)", " ", ":(", ":)", " "]) == [[0, 3]]
