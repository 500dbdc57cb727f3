"""scikit-learn's logistic regression, as plain weights."""

import contextlib
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reprkit.arrays import Array, Flags
from reprkit.heads.linear import Linear, Merged
from reprkit.heads.scaling import Rows

_LOCK = threading.Lock()
_limits: list[Any] = []  # one for each fit that is running, the earliest first


def fit_multinomial(rows: Rows, targets: Flags, costs: Sequence[float], seed: int) -> Linear:
    """One model for classes that exclude each other."""
    merged = Merged.of(rows)
    with _one_blas_thread():
        return merged.linear(*_softmax_weights(merged.rows, targets, costs))


def fit_each(rows: Rows, targets: Flags, costs: Sequence[float], seed: int) -> Linear:
    """A model for each label."""
    merged = Merged.of(rows)
    with _one_blas_thread():
        fits = [_softmax_weights(merged.rows, np.c_[~own, own], costs) for own in targets.T]
    weights, bias = (np.diff(np.stack(part, -2))[..., 0] for part in zip(*fits, strict=True))
    return merged.linear(weights, bias)


def _softmax_weights(rows: Rows, targets: Flags, costs: Sequence[float]) -> tuple[Array, Array]:
    """With two classes, the first keeps weights of zero."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((rows.width, len(costs), targets.shape[1]), np.float32)
    bias = np.zeros(weights.shape[1:], np.float32)
    X, y = rows.to_scipy(), targets.argmax(axis=1)
    if (y == y[0]).all():
        bias[:, y[0]] = np.log1p(len(y))
        return weights, bias
    # Not `catch_warnings`, which is unsafe in threads. A cost that converges badly just loses.
    warnings.filterwarnings("ignore", "lbfgs failed to converge", ConvergenceWarning)
    model = LogisticRegression(warm_start=True, max_iter=300)
    for at in np.argsort(costs):
        # scikit-learn 1.10 replaces C by its inverse.
        setting = {"alpha": 1 / costs[at]} if hasattr(model, "alpha") else {"C": costs[at]}
        count = len(model.set_params(**setting).fit(X, y).coef_)
        weights[:, at, -count:], bias[at, -count:] = model.coef_.T, model.intercept_
    return weights, bias


@contextlib.contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS's sums depend on its threads. The limit is the process's, so the last fit lifts it."""
    import scipy.linalg  # noqa: F401  # its BLAS can be limited only once it is loaded
    from threadpoolctl import threadpool_limits

    with _LOCK:
        _limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _LOCK:
            _limits.pop().restore_original_limits()
