"""How sure a score is, and whether two scores differ."""

from typing import NamedTuple

import numpy as np

from reprkit.arrays import Array

ALPHA = 0.05
_SHUFFLES = 10_000


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value against zero.

    The interval leaves out zero exactly when the p-value is below 0.05.
    """

    mean: float
    low: float
    high: float
    p: float

    def within(self, low: float, high: float) -> "Estimate":
        """With the interval cut to the values that are possible."""
        return self._replace(low=max(self.low, low), high=min(self.high, high))


def estimate(
    samples: Array,
    overlap: float = 0.0,
    grain: float = 0.0,
    mean: float | None = None,
    tests: float = 1,
    blocks: Array | None = None,
) -> Estimate:
    """A t-test whose variance is (1/k + overlap) s², after Nadeau and Bengio (2003).

    Args:
        samples: A score, or a paired difference, for each of k folds or queries.
        overlap: Held-out over training documents. Folds share most of what they learn from, so
            their scores vary less than independent ones would.
        grain: The smallest step of a score. Folds that happen to tie are taken to be as uncertain
            as folds that differ by one such step.
        mean: A pooled score, which takes the place of the samples' own mean.
        tests: How many such tests share the 5% of error (Bonferroni).
        blocks: The same for equal blocks of each fold's documents. A few folds say little about
            their own variance, so if they vary no more than their documents explain, these do.
    """
    from scipy.special import fdtri, stdtr, stdtrit

    count, mean = len(samples), float(np.mean(samples) if mean is None else mean)
    variance = float(np.var(samples, ddof=1)) if np.ptp(samples) > 1e-12 else grain**2 / count
    freedom = count - 1
    if blocks is not None:
        within, known = np.var(blocks, axis=1, ddof=1).mean() / blocks.shape[1], blocks.size - count
        if variance <= within * fdtri(freedom, known, 1 - ALPHA):
            variance, freedom = max(variance, within), known
    error = np.sqrt((1 / count + overlap) * variance)
    mean *= abs(mean) > 1e-12
    p = 2 * stdtr(freedom, -abs(mean) / error) if error else not mean
    margin = float(-stdtrit(freedom, ALPHA / 2 / tests) * error)
    return Estimate(mean, mean - margin, mean + margin, min(float(p * tests), 1.0))


class RankTest(NamedTuple):
    ranks: Array
    """The mean rank of each row, where 1 is the best."""
    p: float
    critical: float
    """Two mean ranks differ significantly if they are further apart than this."""


def friedman(scores: Array) -> RankTest:
    """Friedman's test of representations (rows) across corpora, with Nemenyi's for their pairs.

    Both come from shuffling each corpus's ranks, as the usual tables need many corpora.
    """
    if not len(scores):
        return RankTest(np.empty(0), 1.0, 0.0)
    random, ranks = np.random.default_rng(0), np.array([ranks_of(-own) for own in scores.T])
    means = ranks.mean(axis=0)
    shuffled = sum(random.permuted(np.tile(own, (_SHUFFLES, 1)), axis=1) for own in ranks)
    chance = np.divide(shuffled, len(ranks))
    as_uneven = np.count_nonzero(chance.var(axis=1) >= means.var() - 1e-9)
    critical = np.quantile(np.ptp(chance, axis=1), 1 - ALPHA, method="higher") + 1e-9
    return RankTest(means, (as_uneven + 1) / (_SHUFFLES + 1), float(critical))


def ranks_of(values: Array) -> Array:
    """From 1 for the lowest. Equal values share the mean of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(counts) - (counts - 1) / 2)[places]
    return ranks
