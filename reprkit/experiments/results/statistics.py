"""How sure a score is, and whether two scores differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reprkit.arrays import Array

ALPHA = 0.05


class Estimate(NamedTuple):
    """A mean, the half-width of its 95% interval, and the two-sided p-value against zero."""

    mean: float
    margin: float
    p: float


def estimate(
    samples: Array, overlap: float = 0.0, grain: float = 0.0, mean: float | None = None
) -> Estimate:
    """A t-test whose variance is (1/k + overlap) s², after Nadeau and Bengio (2003).

    `overlap` is held-out over training documents: folds share most of what they learn from, so
    their scores vary less than independent ones would. `grain` is the smallest step of a score;
    folds that happen to tie are taken to be as uncertain as folds that differ by one such step.
    `mean` is a pooled score, which takes the place of the samples' own mean.
    """
    from scipy.special import stdtr, stdtrit

    count, mean = len(samples), float(np.mean(samples) if mean is None else mean)
    variance = float(np.var(samples, ddof=1)) if np.ptp(samples) > 1e-12 else grain**2 / count
    error = np.sqrt((1 / count + overlap) * variance)
    p = 2 * stdtr(count - 1, -abs(mean) / error) if error else abs(mean) < 1e-12
    return Estimate(mean, float(stdtrit(count - 1, 1 - ALPHA / 2) * error), float(p))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, corrected for being several (Holm 1979)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def tune(scores: Array) -> tuple[int, Array]:
    """From scores by setting and sample: the best setting, and the one that each sample gets.

    That is the best on the other samples, so that no score is raised by picking its own setting.
    """
    totals = scores.sum(axis=1)
    return int(totals.round(9).argmax()), (totals[:, None] - scores).round(9).argmax(axis=0)
