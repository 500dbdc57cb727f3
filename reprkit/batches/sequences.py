"""Documents as a number or a vector for each token."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reprkit.arrays import Array, Flags, sum_runs, take_runs
from reprkit.batches.batch import Batch
from reprkit.batches.tokens import Tokens
from reprkit.memory import require_memory
from reprkit.strings import Strings, StringTable


@dataclass(eq=False, repr=False)
class Sequences(Batch[Any]):
    """An array of ids, or a tokens-by-width matrix, per document."""

    tokens: Tokens
    values: Any
    """A row for each of the tokens' types: a flat array, a 2-D array or a scipy CSR matrix."""
    names: Strings = dataclasses.field()
    """What the ids, or the columns, stand for."""
    known: Flags | None = None
    """Which rows of `values` belong to a known word. None if they all do."""
    per_token: bool = False
    """Whether `values` has a row for each token instead, as a contextual model gives."""
    length: int | None = None
    """The length to which each array of ids is cut or padded."""
    padding: int = 0

    @property
    def rows(self) -> Array:
        """Each token's row in `values`."""
        return np.arange(len(self.tokens.ids)) if self.per_token else self.tokens.ids

    @property
    def lengths(self) -> Array:  # type: ignore[override]
        return self.tokens.lengths

    @property
    def unknown_counts(self) -> Array | None:  # type: ignore[override]
        if self.known is None:
            return None
        return sum_runs(~self.known[self.rows], self.tokens.offsets)

    def item(self, row: int) -> Any:
        span = slice(*self.tokens.offsets[row : row + 2])
        values = self.values[span if self.per_token else self.tokens.ids[span]]
        if self.length is None:
            return values
        padded = np.full(self.length, self.padding, values.dtype)
        padded[: len(values)] = values[: self.length]
        return padded

    def take(self, rows: Array) -> Self:
        taken = dataclasses.replace(self, tokens=self.tokens.take(rows))
        return (
            taken._with_rows(take_runs(self.tokens.offsets, rows)[0]) if self.per_token else taken
        )

    @classmethod
    def concat(cls, batches: list[Self]) -> Self:
        first = batches[0]
        if len(batches) == 1:
            return first
        stack = np.concatenate
        if not isinstance(first.values, np.ndarray):
            from scipy.sparse import vstack as stack  # type: ignore[no-redef]
        flags = [batch.known for batch in batches if batch.known is not None]
        whole = dataclasses.replace(
            first,
            tokens=Tokens.concat([batch.tokens for batch in batches]),
            values=stack([batch.values for batch in batches]),
            known=np.concatenate(flags) if flags else None,
        )
        if first.per_token:
            return whole
        ids = StringTable().add(Strings.concat([batch.tokens.types for batch in batches]))
        return whole._with_rows(np.unique(ids, return_index=True)[1])

    def validation_error(self) -> str | None:
        if error := self.tokens.validation_error():
            return error
        rows = len(self.tokens.ids if self.per_token else self.tokens.types)
        shape = getattr(self.values, "shape", ())
        if not isinstance(self.names, Strings):
            return "its names are not Strings"
        if shape not in ((rows,), (rows, len(self.names))):
            return f"its values have the shape {shape}, not {rows} rows and a column per name"
        if self.known is not None and np.shape(self.known) != (rows,):
            return "it needs one flag in `known` for each row of values"
        return None

    def __len__(self) -> int:
        return len(self.tokens)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """All documents in one array, when they have the same length."""
        require_memory(16 * len(self) * (self.length or 0), "Padding these", "Lower length.")
        return np.array(list(self), dtype)

    def _with_rows(self, rows: Array) -> Self:
        known = None if self.known is None else self.known[rows]
        return dataclasses.replace(self, values=self.values[rows], known=known)
