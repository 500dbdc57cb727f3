"""What held-out decisions teach: how sure to be, and where to cut."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from reprkit.arrays import Array, Flags

_MOST_CELLS = 250_000  # plenty for two numbers


class Threshold(NamedTuple):
    """Turns margins into sets of labels."""

    value: float
    at_least_one: bool
    """Whether a document always gets its best label, as every training document had one."""

    @classmethod
    def tune(cls, margins: Array, truth: Flags) -> Self:
        """The one threshold for all labels that gives these documents the best micro-F1."""
        at_least_one = bool(truth.any(axis=1).all())
        forced = cls(np.inf, at_least_one).apply(margins)
        free = ~forced & np.isfinite(margins)
        levels, positives = margins[free], np.sort(margins[free & truth])
        if not len(positives):
            return cls(float(levels.max(initial=0)), at_least_one)
        # The best cut lies just below a true label, or above everything.
        levels.sort()
        cuts = np.append(positives, np.inf)
        below = np.searchsorted(levels, cuts)
        hits = (forced & truth).sum() + len(positives) - np.searchsorted(positives, cuts)
        best = below[np.argmax(hits / (forced.sum() + len(levels) - below + truth.sum()))]
        edges = np.concatenate([[levels[0] - 1.0], levels, levels[-1:]], dtype=float)
        return cls(float(edges[best : best + 2].mean()), at_least_one)

    def apply(self, margins: Array) -> Flags:
        """Whether each document gets each label."""
        chosen: Flags = margins > np.float64(self.value)
        if self.at_least_one:
            chosen[np.arange(len(margins)), margins.argmax(axis=1)] = True
        return chosen


class Softmax(NamedTuple):
    """Probabilities of classes, from how far each trails the best.

    It is temperature scaling of the gaps raised to a power, which suits margins, votes and the
    overconfident logarithms of naive Bayes alike, and never changes the order of the classes.
    """

    scale: float = 1.0
    power: float = 1.0

    @classmethod
    def fit(cls, decisions: Array, truth: Flags) -> Self:
        """Makes the best class's probability match how often it is right."""
        decisions, truth = _sampled(decisions, truth)
        right = _softened(truth[np.arange(len(truth)), decisions.argmax(axis=1)])
        gaps = decisions.max(axis=1, keepdims=True) - decisions
        usable = gaps[np.isfinite(gaps) & (gaps > 0)]
        if not len(usable):
            return cls()
        unit = float(np.median(usable))

        def at(point: Array) -> Any:
            power = float(np.clip(np.exp(point[1]), 0.1, 3))
            return cls(float(np.exp(point[0])) / unit**power, power)

        return cls(*at(_minimize(lambda p: at(p).apply(decisions).max(axis=1), right, [1, 0])))

    def apply(self, decisions: Array) -> Array:
        gaps = np.subtract(decisions.max(axis=1, keepdims=True), decisions, dtype=float)
        odds: Array = np.exp(-self.scale * gaps**self.power)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


class Sigmoid(NamedTuple):
    """The probability of each label, by Platt's scaling. All labels share it, as many are rare."""

    scale: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(cls, margins: Array, truth: Flags) -> Self:
        margins, truth = _sampled(margins, truth)
        known = np.isfinite(margins)
        margins, wanted = margins[known], _softened(truth[known])
        if not len(margins):
            return cls()

        def at(point: Array) -> Any:
            return cls(float(np.exp(point[0])), float(point[1]))

        return cls(*at(_minimize(lambda point: at(point).apply(margins), wanted, [0, 0])))

    def apply(self, margins: Array) -> Array:
        chances: Array = np.exp(-np.logaddexp(0, -self.scale * margins.astype(float) - self.shift))
        return chances


def _sampled(decisions: Array, truth: Flags) -> tuple[Array, Flags]:
    rows = np.random.default_rng(0).permutation(len(truth))
    rows = rows[: max(_MOST_CELLS // truth.shape[1], 2000)]
    return decisions[rows], truth[rows]


def _softened(outcomes: Flags) -> Array:
    """Platt's targets, which keep a few documents without a mistake from implying certainty."""
    yes, no = outcomes.sum(), (~outcomes).sum()
    wanted: Array = np.where(outcomes, (yes + 1) / (yes + 2), 1 / (no + 2))
    return wanted


def _minimize(chances: Callable[[Array], Array], wanted: Array, start: list[float]) -> Array:
    """The point with the lowest cross-entropy."""
    from scipy.optimize import minimize

    def loss(point: Array) -> float:
        p = np.clip(chances(point), 1e-12, 1 - 1e-12)
        return -float(np.sum(wanted * np.log(p) + (1 - wanted) * np.log1p(-p)))

    simplex = np.vstack([start, start + np.eye(2) / 2])
    options = {"initial_simplex": simplex, "xatol": 0.02, "fatol": 0.5}
    point: Array = minimize(
        loss, start, method="Nelder-Mead", options=options, bounds=[(-20, 20)] * 2
    ).x
    return point
