"""What went into an output, in one line."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from reprkit.batches import Matrix
from reprkit.running import Shard


@dataclass
class Summary:
    """Counts of encoded documents. A cluster's workers each make one, and they add up."""

    documents: int = 0
    features: int | None = None
    tokens: int = 0
    unknown: int = 0
    empty: int = 0

    @classmethod
    def of(cls, shards: Iterable[Shard]) -> Self:
        """Read the shards only to add them up."""
        summary = cls()
        deque(summary.count(shards), maxlen=0)
        return summary

    def add(self, other: Self) -> None:
        self.documents += other.documents
        self.features = other.features
        self.tokens += other.tokens
        self.unknown += other.unknown
        self.empty += other.empty

    def count(self, shards: Iterable[Shard]) -> Iterator[Shard]:
        """Pass the shards on, adding them up."""
        for shard in shards:
            batch = shard.batch
            self.documents += len(batch)
            self.features = None if batch.names is None else len(batch.names)
            if (unknown := batch.unknown_counts) is not None:
                self.unknown += int(unknown.sum())
                self.tokens += int(batch.lengths.sum())
            filled = batch.lengths
            if isinstance(batch, Matrix):
                filled = batch.values.any(1) if batch.indices is None else np.diff(batch.offsets)
            self.empty += len(batch) - int(np.count_nonzero(filled))
            yield shard

    def __str__(self) -> str:
        parts = [_counted(self.documents, "document")]
        if self.features is not None:
            parts.append(_counted(self.features, "feature"))
        if self.tokens:
            parts.append(f"{self.unknown / self.tokens:.1%} unknown tokens")
        return ", ".join([*parts, _counted(self.empty, "empty row")])


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
