"""Naive Bayes: multinomial for sparse columns, and Gaussian for dense ones."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from reprkit.arrays import Array, Flags, Ids
from reprkit.heads.linear import Linear, Merged
from reprkit.heads.scaling import Rows


class Bayes(NamedTuple):
    """Gives the log of each class's joint probability with a document."""

    groups: Ids
    weights: Array
    bias: Array
    means: Array
    """By class and dense column."""
    variances: Array
    """By value of the setting, class and dense column."""

    @classmethod
    def fit(cls, rows: Rows, targets: Flags, alphas: Sequence[float], seed: int) -> Self:
        """Sparse values count in units of their mean, so that `alpha` suits any matrix."""
        counts, dense = _split(rows)
        unit = float(counts.data.sum(dtype=float)) / max(len(counts.data), 1) or 1.0
        signs = 2 if counts.indices.max(initial=0) >= rows.width else 1
        outcomes = max(signs * (rows.width - rows.dense), 1)
        merged = Merged.of(counts)
        roots = merged.roots[:, None]
        sums = merged.rows.to_scipy().T @ targets.astype(np.float32) / (roots * unit)
        totals = (sums * roots**2).sum(axis=0, dtype=float)
        weights = np.empty((len(sums), len(alphas), targets.shape[1]), np.float32)
        for at, alpha in enumerate(alphas):
            weights[:, at] = np.log((sums + alpha) / (totals + alpha * outcomes)) / unit

        means = np.array([dense[inside].mean(axis=0) for inside in targets.T])
        spreads = np.array([dense[inside].var(axis=0) for inside in targets.T])
        floor = (dense.var(axis=0).max(initial=0) or 1.0) / 100
        variances = np.array([spreads + alpha * floor for alpha in alphas])
        squares = np.log(2 * np.pi * variances) + means**2 / variances
        bias = np.log(targets.mean(axis=0)) - 0.5 * squares.sum(axis=2)
        return cls(merged.groups, weights, bias.astype(np.float32), means, variances)

    def decide(self, rows: Rows) -> Array:
        counts, dense = _split(rows)
        # Not by BLAS, whose sums depend on the other rows and on its threads.
        linear = np.einsum("rd,vcd->vrc", dense, self.means / self.variances)
        square = np.einsum("rd,vcd->vrc", dense**2, 0.5 / self.variances)
        joint: Array = Linear(*self[:3]).decide(counts) + linear - square
        return joint


def _split(rows: Rows) -> tuple[Rows, Array]:
    """The sparse values, with columns of their own for the negative ones, and the dense values."""
    places = rows.offsets[:-1, None] + np.arange(rows.dense)
    data, indices = np.delete(rows.data, places), np.delete(rows.indices, places)
    indices[data < 0] += rows.width
    offsets = rows.offsets - rows.dense * np.arange(rows.height + 1)
    counts = Rows(np.abs(data), indices, offsets, 2 * rows.width)
    return counts, rows.data[places].astype(float)
