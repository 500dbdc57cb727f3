"""The three heads: for a class, a set of classes, and a number."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar, Literal

import numpy as np

from reprkit.arrays import Array, Flags
from reprkit.errors import InputError
from reprkit.heads.calibration import Sigmoid, Softmax, Threshold
from reprkit.heads.head import Head, HeldOut
from reprkit.heads.models import CLASSIFIERS, MULTI_LABEL, REGRESSORS, Model

_SETS = (frozenset, set, list, tuple)


class Classifier(Head):
    """Predict one class for each document, with calibrated probabilities."""

    models: ClassVar[Mapping[str, Model]] = CLASSIFIERS
    target_type = "class"

    model: Literal["svm", "logistic", "naive_bayes", "knn"] | dict[str, Any] = "svm"
    """Their settings are `C`, `C`, `alpha` and `k`. Or a scikit-learn estimator: `{class: ...}`."""

    def classes(self, labels: Sequence[Any]) -> list[Any]:
        if any(issubclass(kind, _SETS) for kind in set(map(type, labels))):
            raise InputError("A label is a set of classes. For these, use the head 'multilabel'.")
        return _ordered(labels)

    def targets(self, labels: Sequence[Any], classes: Sequence[Any]) -> Flags:
        places = {name: place for place, name in enumerate(classes)}
        codes = np.array([places.get(label, -1) for label in labels], int)
        flags: Flags = codes[:, None] == np.arange(len(classes))
        return flags

    def quality(self, decisions: Array, targets: Array) -> float:
        return float(targets[np.arange(len(targets)), decisions.argmax(axis=1)].mean())

    def calibrate(self, held_out: HeldOut) -> None:
        self.calibration_ = tuple(Softmax.fit(held_out.decisions, held_out.targets))

    def predictions(self, decisions: Array) -> Array:
        best: Array = self.class_array[decisions.argmax(axis=1)]
        return best

    def probabilities(self, decisions: Array) -> Array:
        """The probability of each class."""
        return Softmax(*self.calibration_).apply(decisions)

    def confidences(self, decisions: Array) -> Array:
        """The probability that each prediction is right."""
        best: Array = self.probabilities(decisions).max(axis=1)
        return best


class MultiLabel(Head):
    """Predict a set of classes for each document, with a threshold tuned on held-out margins."""

    models: ClassVar[Mapping[str, Model]] = MULTI_LABEL
    target_type = "classes"

    model: Literal["svm", "logistic", "knn"] | dict[str, Any] = "svm"
    """Their settings are `C`, `C` and `k`. Or a scikit-learn estimator: `{class: ...}`."""

    def classes(self, labels: Sequence[Any]) -> list[Any]:
        return _ordered(chain.from_iterable(map(_members, labels)))

    def targets(self, labels: Sequence[Any], classes: Sequence[Any]) -> Flags:
        places = {name: place for place, name in enumerate(classes)}
        flags = np.zeros((len(labels), len(classes)), bool)
        for row, label in enumerate(labels):
            flags[row, [places[name] for name in _members(label) if name in places]] = True
        return flags

    def quality(self, decisions: Array, targets: Array) -> float:
        chosen = Threshold.tune(decisions, targets).apply(decisions)
        return float(2 * (chosen & targets).sum() / max(chosen.sum() + targets.sum(), 1))

    def calibrate(self, held_out: HeldOut) -> None:
        self.threshold_ = Threshold.tune(held_out.decisions, held_out.targets)._asdict()
        self.calibration_ = tuple(Sigmoid.fit(held_out.decisions, held_out.targets))
        right = (self.chosen(held_out.decisions) == held_out.targets).all(axis=1, keepdims=True)
        self.set_calibration_ = tuple(Sigmoid.fit(self._set_odds(held_out.decisions), right))

    def chosen(self, decisions: Array) -> Flags:
        """Whether each row gets each class."""
        return Threshold(**self.threshold_).apply(decisions)

    def predictions(self, decisions: Array) -> Array:
        """A list of classes for each row."""
        chosen = self.chosen(decisions)
        return np.fromiter((self.class_array[row].tolist() for row in chosen), object, len(chosen))

    def probabilities(self, decisions: Array) -> Array:
        """The probability of each class on its own."""
        chances = Sigmoid(*self.calibration_).apply(decisions)
        possible: Array = np.minimum(chances / self._possible(chances), 1)
        return possible

    def confidences(self, decisions: Array) -> Array:
        """The probability that each whole set is right."""
        return Sigmoid(*self.set_calibration_).apply(self._set_odds(decisions)).ravel()

    def _set_odds(self, decisions: Array) -> Array:
        """The log odds of each predicted set, if its classes were independent."""
        chances = Sigmoid(*self.calibration_).apply(decisions)
        whole = np.where(self.chosen(decisions), chances, 1 - chances).prod(axis=1, keepdims=True)
        whole = np.clip(whole / self._possible(chances), 1e-9, 1 - 1e-9)
        odds: Array = np.log(whole / (1 - whole))
        return odds

    def _possible(self, chances: Array) -> Any:
        """The probability of the sets that can occur, which may exclude the empty one."""
        none = (1 - chances).prod(axis=1, keepdims=True) * self.threshold_["at_least_one"]
        return np.maximum(1 - none, 1e-12)


class Regressor(Head):
    """Predict a number for each document."""

    models: ClassVar[Mapping[str, Model]] = REGRESSORS
    target_type = "number"

    model: Literal["ridge", "knn"] | dict[str, Any] = "ridge"
    """Their settings are `alpha` and `k`. Or a scikit-learn estimator: `{class: ...}`."""

    def classes(self, labels: Sequence[Any]) -> list[Any]:
        return ["prediction"]

    def targets(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        return np.array([_number(label) for label in labels]).reshape(-1, 1)

    def quality(self, decisions: Array, targets: Array) -> float:
        return -float(np.mean((decisions - targets) ** 2))

    def predictions(self, decisions: Array) -> Array:
        return decisions[:, 0].astype(float)


def _ordered(labels: Iterable[Any]) -> list[Any]:
    """The distinct labels as plain values: numbers in order, then texts."""
    plain = {label.item() if isinstance(label, np.generic) else label for label in set(labels)}
    return sorted(plain, key=lambda label: (isinstance(label, str), label))


def _members(label: Any) -> Iterable[Any]:
    return label if isinstance(label, (*_SETS, np.ndarray)) else [label]


def _number(label: Any) -> float:
    try:
        if np.isfinite(number := float(label)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"A regressor predicts numbers, and the label {label!r} is not one. "
        "For classes, use the head 'classifier'."
    )
