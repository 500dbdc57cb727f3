"""Metrics of predictions. They are short, and spare a comparison scikit-learn's slow import."""

import numpy as np

from reprkit.arrays import Array, Flags, Ints
from reprkit.experiments.statistics import ranks_of


def class_scores(truth: Ints, guesses: Ints) -> tuple[float, float]:
    """Accuracy and macro-F1."""
    mentions = np.bincount(np.concatenate([truth, guesses]))
    return _f1(np.bincount(truth[truth == guesses], minlength=len(mentions)), mentions)


def set_scores(truth: Flags, guesses: Flags) -> tuple[float, float]:
    """Micro-F1 and macro-F1, from a flag for each document and class."""
    return _f1((truth & guesses).sum(axis=0), truth.sum(axis=0) + guesses.sum(axis=0))


def pearson(first: Array, second: Array) -> float:
    """The correlation, or 0 if one side is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def spearman(first: Array, second: Array) -> float:
    return pearson(ranks_of(first), ranks_of(second))


def rmse(truth: Array, guesses: Array) -> float:
    return float(np.sqrt(np.mean((truth - guesses) ** 2)))


def _f1(hits: Ints, mentions: Ints) -> tuple[float, float]:
    """Over all classes together, and the mean over those that occur or are guessed."""
    if not (seen := mentions > 0).any():
        return 0.0, 0.0
    return float(2 * hits.sum() / mentions.sum()), float(np.mean(2 * hits[seen] / mentions[seen]))
