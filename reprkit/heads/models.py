"""The models that a head can fit, and the values over which each is tuned."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from reprkit.arrays import Array, Flags
from reprkit.heads.bayes import Bayes
from reprkit.heads.linear import Linear
from reprkit.heads.logistic import fit_each, fit_multinomial
from reprkit.heads.neighbors import Neighbors
from reprkit.heads.scaling import Rows
from reprkit.heads.svm import solve

RARITY_LIFT = 0.06  # anything from 0.04 to 0.1 raised cross-validated micro-F1 on three corpora


class Grid(NamedTuple):
    """The values of a model's tuned setting, from the smoothest model to the most flexible."""

    name: str
    values: tuple[float, ...]
    usual: int | None
    """The index of the value that is most often the best. None if they are in no order."""
    titles: tuple[str, ...] = ()

    def title(self, at: int) -> str:
        return self.titles[at] if self.titles else f"{self.name}={self.values[at]}"

    def around(self, value: float) -> list[float]:
        """A value, then its neighbours. If there is no order, all."""
        if self.usual is None:
            return list(self.values)
        at = self.values.index(value)
        return [self.values[near] for near in (at, at - 1, at + 1) if 0 <= near < len(self.values)]


class Predictor(Protocol):
    """A fitted model: a record of arrays and plain values, which are saved as they are."""

    def decide(self, rows: Any, /) -> Array:
        """Margins or predictions, by value of the setting, row and output."""

    def _asdict(self) -> dict[str, Any]:
        """The fields, from which the class makes the same model again."""


class Model(NamedTuple):
    grid: Grid
    fit: Callable[[Rows, Any, Sequence[float], int], Predictor]
    """From rows that it may overwrite, their targets, values of the setting, and a seed."""
    predictor: type[Any]


def _svm(rows: Rows, targets: Flags, costs: Sequence[float], seed: int) -> Linear:
    if targets.shape[1] != 2:
        return solve(rows, _signs(targets), costs, seed)
    groups, weights, bias = solve(rows, _signs(targets[:, 1:]), costs, seed)
    return Linear(groups, np.concatenate([-weights, weights], -1), np.hstack([-bias, bias]))


def _svm_each(rows: Rows, targets: Flags, costs: Sequence[float], seed: int) -> Linear:
    """A rare label's margins are too low for a threshold that all share, so they are lifted."""
    model = solve(rows, _signs(targets), costs, seed)
    model.bias[:] -= RARITY_LIFT * np.log(targets.mean(axis=0))
    return model


def _signs(targets: Flags) -> Array:
    return np.where(targets, np.int8(1), np.int8(-1))


def _ridge(rows: Rows, targets: Array, alphas: Sequence[float], seed: int) -> Linear:
    """Solved for standard scores, so that the target's units do not matter either."""
    mean, spread = targets.mean(), targets.std() or 1.0
    costs = [0.5 / alpha for alpha in alphas]
    groups, weights, bias = solve(rows, (targets - mean) / spread, costs, seed, False, 1e-3)
    return Linear(groups, weights * np.float32(spread), bias * spread + mean)


def _grid(name: str, first: float, last: float, usual: float) -> Grid:
    """The values 1, 3, 10, 30 and so on, from `first` to `last`."""
    ladder = [float(f"{digit}e{power}") for power in range(-4, 5) for digit in (1, 3)]
    values = [value for value in ladder if min(first, last) <= value <= max(first, last)]
    values = [int(value) if value >= 1 else value for value in sorted(values, reverse=first > last)]
    return Grid(name, tuple(values), values.index(usual))


_SVM, _LOGISTIC = _grid("C", 0.001, 1000, usual=3), _grid("C", 0.01, 10_000, usual=30)
_KNN = Model(Grid("k", (127, 63, 31, 15, 7, 3, 1), usual=3), Neighbors.fit, Neighbors)

CLASSIFIERS = {
    "svm": Model(_SVM, _svm, Linear),
    "logistic": Model(_LOGISTIC, fit_multinomial, Linear),
    "naive_bayes": Model(_grid("alpha", 100, 0.0001, usual=0.1), Bayes.fit, Bayes),
    "knn": _KNN,
}
MULTI_LABEL = {
    "svm": Model(_SVM, _svm_each, Linear),
    "logistic": Model(_LOGISTIC, fit_each, Linear),
    "knn": _KNN,
}
REGRESSORS = {"ridge": Model(_grid("alpha", 1000, 0.001, usual=1), _ridge, Linear), "knn": _KNN}
