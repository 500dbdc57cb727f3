import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.feature_selection import SelectKBest, chi2, f_classif, mutual_info_classif

from reprkit import InputError, Matrix, Pipeline
from reprkit_plugins.reduction.select import Select

PEERS = {
    "chi2": lambda X, y: chi2(X, y)[0],
    "anova": lambda X, y: f_classif(X, y)[0],
    "mutual_information": lambda X, y: mutual_info_classif(X > 0, y, discrete_features=True),
    "df": lambda X, y: (X > 0).sum(axis=0),
}


def fitted(values, labels, **options):
    step = Select(**options)
    step.learn(step.tally(Matrix.of(values, map(str, range(values.shape[1]))), labels))
    return step


@pytest.mark.parametrize("layout", [np.array, csr_matrix])
@pytest.mark.parametrize("score", PEERS)
def test_equals_scikit_learn(score, layout):
    rng = np.random.default_rng(0)
    X = rng.random((300, 20)) * (rng.random((300, 20)) < np.linspace(0.05, 0.9, 20))
    labels = rng.choice(3, 300, p=[0.1, 0.3, 0.6])
    step = fitted(layout(X), labels.tolist(), score=score, keep=6)
    peer = SelectKBest(PEERS[score], k=6).fit(X, labels)
    assert_allclose(step.scores_, peer.scores_)
    kept = step.transform(Matrix.of(layout(X), map(str, range(20))))
    assert_array_equal(list(kept), peer.transform(X))
    assert kept.names == [str(column) for column in peer.get_support(indices=True)]
    assert (kept.indices is None) == (layout is np.array)


@pytest.mark.parametrize(
    ("keep", "names"), [(1, "z"), (2, "az"), (0.75, "abz"), (0.01, "z"), (1.0, "abcz"), (9, "abcz")]
)
def test_numbers_shares_and_ties(keep, names):
    pipeline = Pipeline({"steps": [{"select": {"score": "df", "keep": keep}}]})
    assert list(pipeline.fit(["z c b a", "z"]).get_feature_names_out()) == list(names)


@pytest.mark.parametrize("score", ["chi2", "anova", "mutual_information"])
def test_constant_and_empty_features_lose_to_a_perfect_one(score):
    X = np.array([[0.1, 0, 0.7]] * 7 + [[0.1, 0, 0]] * 4 + [[5, 5, 5]])
    step = fitted(X, [*"aaaaaaabbbb", None], score=score, keep=1)
    assert_allclose(step.scores_[:2], 0, atol=1e-12)
    assert step.names_ == ["2"]


def test_chi2_refuses_negative_values():
    with pytest.raises(InputError, match="score: anova"):
        fitted(np.array([[1.0], [-1.0]]), "ab")
