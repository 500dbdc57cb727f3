"""What every batch type can do."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self, TypeVar, overload

import numpy as np

from reprkit.arrays import Array
from reprkit.display import html_table
from reprkit.strings import Strings

Item = TypeVar("Item")


class Batch(Sequence[Item]):
    """A sequence with one item per document. Steps never change a batch; they make a new one."""

    lengths: Array
    """The size of each document: in tokens, or in bytes for texts."""

    names: Strings | None = None
    """The feature names, once the documents are encoded."""

    unknown_counts: Array | None = None
    """How many of each document's tokens are not in the vocabulary, if there is one."""

    @abstractmethod
    def item(self, row: int) -> Item:
        """One document, as a user sees it."""

    @abstractmethod
    def take(self, rows: Array) -> Self:
        """The documents at `rows`."""

    @classmethod
    @abstractmethod
    def concat(cls, batches: list[Self]) -> Self:
        """The documents of one or more batches. May empty the list, to free memory as it goes."""

    @abstractmethod
    def validation_error(self) -> str | None:
        """What is malformed, if anything. Asked of plugins' output, as kernels check no bounds."""

    def part(self, start: int, stop: int) -> Self:
        """Consecutive documents."""
        return self.take(np.arange(start, stop))

    def finished(self) -> Self:
        """The batch without what only later steps need."""
        return self

    def to_user(self) -> Any:
        """What a pipeline returns for this batch."""
        return self

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        return self.item(range(len(self))[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Batch) and list(self) == list(other)

    def _repr_html_(self) -> str:
        rows = [(row, str(self.item(row))[:500]) for row in range(min(len(self), 10))]
        return html_table(f"{type(self).__name__}, {len(self):,} documents", ["row", ""], rows)

    def __repr__(self) -> str:
        shown = [repr(self.item(row))[:200] for row in range(min(len(self), 3))]
        more = [f"and {len(self) - 3:,} more"] if len(self) > 3 else []
        return f"{type(self).__name__}([{', '.join(shown + more)}])"
