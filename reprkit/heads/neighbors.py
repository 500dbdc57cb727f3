"""The k nearest neighbours, by cosine."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from reprkit.arrays import Array, Ids, Ints
from reprkit.heads.scaling import Rows
from reprkit.search import Ranker


@dataclass
class Neighbors:
    """Gives the mean target of a document's neighbours, or of all rows if it has none."""

    data: Array
    indices: Ids
    offsets: Ints
    width: int
    targets: Array
    sizes: list[int]

    @classmethod
    def fit(cls, rows: Rows, targets: Array, sizes: Sequence[float], seed: int) -> Self:
        return cls(*rows[:4], targets, [min(int(size), rows.height) for size in sizes])

    def decide(self, rows: Rows) -> Array:
        found, _ = self._ranker.top(rows.to_scipy(), max(self.sizes))
        means = np.empty((len(self.sizes), rows.height, self.targets.shape[1]))
        sums, votes = np.zeros(means.shape[1:]), np.zeros((rows.height, 1))
        for rank, neighbors in enumerate(found.T):
            # Just enough more for a nearer neighbour to break a tie.
            vote = (neighbors[:, None] >= 0) * (1 + 2.0 ** -(rank + 20))
            sums += vote * self.targets[neighbors]
            votes += vote
            if (here := np.equal(self.sizes, rank + 1)).any():
                means[here] = np.where(votes > 0, sums / np.maximum(votes, 1), self._prior)
        return means

    def _asdict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(Rows(self.data, self.indices, self.offsets, self.width).to_scipy())

    @cached_property
    def _prior(self) -> Array:
        prior: Array = self.targets.mean(axis=0)
        return prior
