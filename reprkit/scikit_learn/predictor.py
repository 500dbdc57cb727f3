"""The methods of a pipeline that ends in a head, as scikit-learn's predictors have them."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from reprkit.arrays import Array
from reprkit.corpus import typed_labels
from reprkit.errors import NotFittedError
from reprkit.heads import Classifier, Head, MultiLabel, Regressor
from reprkit.running import Shards

Method = TypeVar("Method", bound=Callable[..., Any])


def _needs(*kinds: type[Head]) -> Callable[[Method], Method]:
    """Makes a method exist only with such a head, since scikit-learn asks `hasattr`."""

    def decorate(method: Method) -> Method:
        def bind(pipeline: "Predictor") -> Any:
            pipeline._require(kinds)
            return method.__get__(pipeline)

        return cast(Method, property(functools.wraps(method)(bind)))

    return decorate


class Predictor:
    """A base class of `Pipeline`."""

    head: Any
    fitted_on: dict[str, Any]
    decision_shards: Callable[..., Shards]
    _ready: Callable[[], Any]

    def fitted_head(self) -> Any:
        """The head, or an error that says why the pipeline cannot predict."""
        self._require((Head,))
        self._ready()
        return self.head

    @_needs(Head)
    def predict(self, documents: Any, *, client: Any = None) -> Array:
        """For each document its class, its list of classes or its number, in an array.

        A pipeline that was fitted on an indicator matrix gives one.
        """
        decisions = self._decisions(documents, client)
        if self._columns:
            return self._in_columns(self.head.chosen(decisions), 0).astype(int)
        predictions: Array = self.head.predictions(decisions)
        return predictions

    @_needs(Classifier, MultiLabel)
    def predict_proba(self, documents: Any, *, client: Any = None) -> Array:
        """The calibrated probability of each of `classes_`, for each document."""
        decisions = self._decisions(documents, client)
        return self._in_columns(self.head.probabilities(decisions), 0)

    @_needs(Classifier, MultiLabel)
    def decision_function(self, documents: Any, *, client: Any = None) -> Array:
        """The margin of each of `classes_`. Of two rival classes, the second's lead."""
        decisions = self._decisions(documents, client)
        if isinstance(self.head, MultiLabel):
            return self._in_columns(decisions - self.head.threshold_["value"], -np.inf)
        return decisions[:, 1] - decisions[:, 0] if decisions.shape[1] == 2 else decisions

    @_needs(Head)
    def score(self, documents: Any, y: Any) -> float:
        """Accuracy, or R² for a regressor. A set of classes counts if all of it is right."""
        from sklearn.metrics import r2_score

        decisions = self._decisions(documents, None)
        truth, guesses = (
            typed_labels(labels, self.head.target_type).labels
            for labels in (y, self.head.predictions(decisions).tolist())
        )
        pairs = [pair for pair in zip(truth, guesses, strict=True) if pair[0] is not None]
        if isinstance(self.head, Regressor):
            return float(r2_score(*zip(*pairs, strict=True)))
        return float(np.mean([label == guess for label, guess in pairs]))

    @property
    def classes_(self) -> Array:
        """The classes as the labels spelled them, in the order of `predict_proba`'s columns."""
        self._require((Classifier, MultiLabel))
        classes: Array = self.fitted_head().class_array
        return np.array(self._columns) if self._columns else classes

    @property
    def _columns(self) -> list[Any]:
        """Those of the indicator matrix that a multi-label head was fitted on, if it was."""
        return self.fitted_on.get("indicators", []) if isinstance(self.head, MultiLabel) else []

    def _in_columns(self, values: Array, missing: float) -> Array:
        """With a column also for each label of the indicator matrix that no document had."""
        if not self._columns:
            return values
        spread = np.full((len(values), len(self._columns)), missing, float)
        spread[:, list(map(self._columns.index, self.head.classes_))] = values
        return spread

    def _decisions(self, documents: Any, client: Any) -> Array:
        parts = [shard.batch.to_user() for shard in self.decision_shards(documents, client=client)]
        decisions: Array = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return decisions

    def _require(self, kinds: tuple[type[Head], ...]) -> None:
        if not isinstance(self.head, Head):
            raise NotFittedError(
                "This model has no head, so it encodes but cannot predict. Use the winner of a "
                "comparison on labelled texts, or end the config's steps in `classifier`, "
                "`multilabel` or `regressor` and fit it with labels."
            )
        if not isinstance(self.head, kinds):
            raise NotFittedError("A regressor has no classes or probabilities. Use predict.")
