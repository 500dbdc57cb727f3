"""Classifiers. Each predicts the held-out documents once for each of its settings."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.experiments.tasks.similarity import nearest
from reprkit.experiments.tasks.svm import solve


class Classifier(NamedTuple):
    parameter: str
    values: Sequence[float]
    predict: Callable[[Any, Ints, Any, Any, int], Any]
    """From the training rows, their classes, the held-out rows, the values and a seed."""


def rescaled(fit: Any, *others: Any) -> list[Any]:
    """Float32 CSR matrices, with the training rows at a mean squared length of 1.

    One range of costs then suits counts and unit vectors alike. Dense features are centred first.
    """
    from scipy.sparse import csr_matrix

    matrices = [fit, *others]
    if isinstance(fit, np.ndarray):
        matrices = [csr_matrix(matrix - fit.mean(axis=0)) for matrix in matrices]
    data = matrices[0].data
    length = np.sqrt(np.einsum("i,i->", data, data, dtype=float) / fit.shape[0]) or 1.0
    return [
        csr_matrix(
            (np.multiply(m.data, 1 / length, dtype=np.float32), m.indices, m.indptr), m.shape
        )
        for m in matrices
    ]


def _svm(X: Any, y: Ints, held: Any, costs: Sequence[float], seed: int) -> Any:
    X, held = rescaled(X, held)
    classes = np.unique(y)
    wanted = classes[1:] if len(classes) == 2 else classes
    blocks = solve(X, y, np.tile(wanted, len(costs)), np.repeat(costs, len(wanted)), seed)
    margins = np.hstack([held @ weights[:-1] + weights[-1] for weights in blocks])
    margins = margins.reshape(held.shape[0], len(costs), len(wanted))
    if len(classes) == 2:
        return np.where(margins[:, :, 0] > 0, classes[1], classes[0]).T
    return classes[margins.argmax(axis=2)].T


def _logistic(X: Any, y: Ints, held: Any, costs: Sequence[float], seed: int) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    X, held = rescaled(X, held)
    # Not `catch_warnings`, which is unsafe in threads. A cost that converges badly just loses.
    warnings.filterwarnings("ignore", "lbfgs failed to converge", ConvergenceWarning)
    model = LogisticRegression(warm_start=True, max_iter=300)
    # scikit-learn 1.10 replaces C by its inverse.
    settings = [{"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C} for C in costs]
    return [model.set_params(**setting).fit(X, y).predict(held) for setting in settings]


def _naive_bayes(X: Any, y: Ints, held: Any, alphas: Sequence[float], seed: int) -> Any:
    from scipy.sparse import hstack
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    if isinstance(X, np.ndarray):
        return [GaussianNB(var_smoothing=alpha / 100).fit(X, y).predict(held) for alpha in alphas]
    if min(X.data.min(initial=0), held.data.min(initial=0)) < 0:  # each sign is its own evidence
        X, held = (hstack([m.maximum(0), (-m).maximum(0)], "csr") for m in (X, held))
    return [MultinomialNB(alpha=alpha).fit(X, y).predict(held) for alpha in alphas]


def _knn(X: Any, y: Ints, held: Any, sizes: Sequence[int], seed: int) -> Any:
    """A tie goes to the nearest tied class, and a document with no neighbour to the largest."""
    largest = np.bincount(y).argmax()

    def vote(neighbors: Array) -> Any:
        classes = y[neighbors[neighbors >= 0]]
        return classes[np.bincount(classes)[classes].argmax()] if len(classes) else largest

    found = nearest(held, X, max(sizes))
    return [[vote(neighbors[:size]) for neighbors in found] for size in sizes]


CLASSIFIERS = {
    "svm": Classifier("C", (0.03, 0.1, 0.3, 1, 3, 10), _svm),
    "logistic": Classifier("C", (1, 10, 100, 1000), _logistic),
    "naive_bayes": Classifier("alpha", (1, 0.3, 0.1, 0.01, 0.001), _naive_bayes),
    "knn": Classifier("k", (31, 15, 7, 3, 1), _knn),
}
