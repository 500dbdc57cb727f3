"""A user's own scikit-learn estimator as a head's model. It gets the matrix unscaled."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Matrix
from reprkit.errors import InputError
from reprkit.estimators import as_input

_LEAST_PROBABILITY = 1e-3  # a forest's zero would have no logarithm


def points_of(grid: Mapping[str, Sequence[Any]] | None) -> list[dict[str, Any]]:
    """Each combination of a grid's values. Without a grid there is one, which is empty."""
    grid = grid or {}
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


class Estimators(NamedTuple):
    """A fitted estimator for each setting."""

    fitted: list[Any]
    target_type: str
    outputs: list[int]
    """For one class of many, the head's output for each of the estimator's `classes_`."""

    @classmethod
    def fit(
        cls, estimators: list[Any], matrix: Matrix, labels: Sequence[Any], targets: Array, kind: str
    ) -> Self:
        from sklearn.dummy import DummyClassifier
        from sklearn.multiclass import OneVsRestClassifier

        y = np.array(labels) if kind == "class" else targets if kind == "classes" else targets[:, 0]
        estimators = list(map(OneVsRestClassifier, estimators)) if kind == "classes" else estimators
        if kind == "class" and targets.shape[1] == 1:  # a fold with one class, which many refuse
            estimators = [DummyClassifier() for _ in estimators]
        for estimator in estimators:
            try:
                estimator.fit(as_input(estimator, matrix.values), y)
            except (ValueError, TypeError) as error:
                raise InputError(f"{type(estimator).__name__} cannot be fitted: {error}") from error
        firsts: Any = np.unique(y, return_index=True)[1] if kind == "class" else []
        return cls(estimators, kind, targets[firsts].argmax(axis=1).tolist())

    def decide(self, matrix: Matrix) -> Array:
        return np.stack([self._decide(one, as_input(one, matrix.values)) for one in self.fitted])

    def _decide(self, estimator: Any, X: Any) -> Array:
        if self.target_type == "number":
            return np.reshape(estimator.predict(X), (-1, 1))
        if self.target_type == "classes":
            method = getattr(estimator, "decision_function", None) or estimator.predict_proba
            # scikit-learn takes one class for a choice between two, and gives a column for each.
            return np.reshape(method(X), (X.shape[0], -1))[:, -len(estimator.estimators_) :]
        chosen = np.asarray(estimator.predict(X))[:, None] == estimator.classes_
        if hasattr(estimator, "decision_function"):
            scores = np.asarray(estimator.decision_function(X), float)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        else:
            chances = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else chosen
            scores = np.log(chances + _LEAST_PROBABILITY)
        scores = scores if scores.shape == chosen.shape else chosen.astype(float)
        # What it predicts must come first, also where its scores tie or say otherwise.
        best = scores.max(axis=1, keepdims=True)
        decisions = np.empty_like(scores)
        decisions[:, self.outputs] = np.where(chosen, best + 1e-4 * (1 + abs(best)), scores)
        return decisions
