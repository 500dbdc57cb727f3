import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from reprkit import Matrix
from reprkit.heads import Classifier, MultiLabel, Regressor
from reprkit.heads.linear import Merged
from reprkit.heads.models import RARITY_LIFT
from reprkit.heads.scaling import Scaling
from reprkit.heads.svm import TOLERANCE, solve


def matrix(values):
    return Matrix.of(values, map(str, range(values.shape[1])))


def problem(classes, size=300):
    """Rows with a mean squared length of 1, some identical columns and an empty row."""
    random = np.random.default_rng(classes)
    y = np.arange(size) % classes
    X = random.random((size, 400)) < 0.02 + 0.4 * (np.arange(400) % 40 == y[:, None])
    X = np.hstack([X * random.integers(1, 4, X.shape), X[:, :9], X[:, :9], *[np.eye(size)] * 2])
    X[7] = 0
    return sparse.csr_matrix(X / np.sqrt((X**2).sum() / size)), y


def scaled(X):
    return Scaling.fit(matrix(X)).apply(matrix(X))


def distance(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


def test_merging_columns_keeps_the_products_of_rows():
    X, _ = problem(3)
    merged = Merged.of(scaled(X)).rows.to_scipy().toarray()
    assert merged.shape[1] == np.unique(X.toarray(), axis=1).shape[1]
    np.testing.assert_allclose(merged @ merged.T, (X @ X.T).toarray(), atol=1e-5)


@pytest.mark.parametrize("classes", [3, 20, 35])  # part of a vector, a wide one, and several
@pytest.mark.parametrize(("tolerance", "error"), [(1e-8, 1e-3), (TOLERANCE, 0.1)])
def test_every_lane_has_the_weights_of_linear_svc(classes, tolerance, error):
    (X, y), costs = problem(classes), [10, 0.03, 1]
    signs = np.where(y[:, None] == np.arange(classes), 1, -1)
    model = solve(scaled(X), signs, costs, 0, tolerance=tolerance)
    for at, cost in enumerate(costs):
        svc = LinearSVC(C=cost, tol=1e-8, dual=False).fit(X, y)
        ours = np.c_[model.weights[model.groups, at].T, model.bias[at]]
        assert max(map(distance, ours, np.c_[svc.coef_, svc.intercept_])) < error


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("name", "peer"), [("svm", LinearSVC), ("logistic", LogisticRegression)])
def test_margins_are_scikit_learns(classes, name, peer):
    X, y = problem(classes)
    (ours,) = Classifier(model=name).decisions(matrix(X), y, matrix(X), [1])
    if classes == 2:
        ours = ours[:, 1]
    assert distance(ours, peer().fit(X, y).decision_function(X)) < 0.05


@pytest.mark.parametrize(("name", "peer"), [("svm", LinearSVC), ("logistic", LogisticRegression)])
def test_each_of_many_labels_is_a_problem_of_its_own(name, peer):
    X, y = problem(4)
    flags = np.c_[y < 2, y % 2 == 0, y == 3]
    labels = [frozenset(np.flatnonzero(row)) for row in flags]
    (ours,) = MultiLabel(model=name).decisions(matrix(X), labels, matrix(X), [1])
    theirs = np.transpose([peer().fit(X, own).decision_function(X) for own in flags.T])
    theirs -= RARITY_LIFT * np.log(flags.mean(axis=0)) * (name == "svm")
    assert distance(ours, theirs) < 0.05


def test_ridge_is_scikit_learns_in_any_units():
    X, y = problem(5)
    y = 1e9 + 1000.0 * y
    ours = Regressor().decisions(matrix(X), y, matrix(X), [3, 0.3])
    for found, alpha in zip(ours, [3, 0.3], strict=True):
        theirs = Ridge(alpha, tol=1e-8).fit(X, y).predict(X)
        assert distance(found[:, 0] - y.mean(), theirs - y.mean()) < 0.03


def test_naive_bayes_is_multinomial_in_units_of_the_mean_value():
    X, y = problem(3)
    X.data[::5] *= -1
    (ours,) = Classifier(model="naive_bayes").decisions(matrix(X), y, matrix(X), [0.3])
    counts = sparse.hstack([X.maximum(0), (-X).maximum(0)]) / abs(X.data).mean()
    theirs = MultinomialNB(alpha=0.3).fit(counts, y).predict_joint_log_proba(counts)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)


def test_naive_bayes_is_gaussian_for_dense_columns():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(y[:, None] - 5, 1 + y[:, None], (90, 4))
    (ours,) = Classifier(model="naive_bayes").decisions(matrix(X), y, matrix(X), [1])
    theirs = GaussianNB(var_smoothing=0.01).fit(X, y).predict_joint_log_proba(X)
    np.testing.assert_allclose(ours - ours[:, :1], theirs - theirs[:, :1], atol=1e-3)


def test_neighbours_are_scikit_learns():
    X, y = problem(3)
    X.data *= np.random.default_rng(0).uniform(1, 2, X.nnz)  # no ties
    fit, held = X[8:200], X[200:]
    arguments = matrix(fit), y[8:200], matrix(held), [7, 3]
    votes, means = (kind(model="knn").decisions(*arguments) for kind in (Classifier, Regressor))
    fit, held = normalize(fit), normalize(held)
    for at, size in enumerate([7, 3]):
        shares = KNeighborsClassifier(size).fit(fit, y[8:200]).predict_proba(held)
        np.testing.assert_allclose(votes[at], shares, atol=1e-5)
        numbers = KNeighborsRegressor(size).fit(fit, y[8:200]).predict(held)
        np.testing.assert_allclose(means[at, :, 0], numbers, atol=1e-5)


def test_a_tie_goes_to_the_nearest_and_no_neighbour_to_the_largest_class():
    fit = sparse.csr_matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]])
    held = sparse.csr_matrix([[2, 1, 0], [1, 2, 0], [0, 0, 0]])
    (votes,) = Classifier(model="knn").decisions(matrix(fit), list("abcc"), matrix(held), [3])
    assert votes.argmax(axis=1).tolist() == [0, 1, 2]
