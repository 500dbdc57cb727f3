"""Documents as rows of numbers."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from reprkit.arrays import (
    Array,
    Ids,
    Ints,
    are_below,
    are_offsets,
    cleared,
    concat_offsets,
    lengths_of,
    offsets_of,
    take_runs,
)
from reprkit.batches.batch import Batch
from reprkit.batches.sparse import csr
from reprkit.compiled import kernel
from reprkit.errors import InputError
from reprkit.memory import release_memory
from reprkit.strings import Strings, StringTable
from reprkit.threads import in_threads

_LARGE = 5_000_000  # values
_SMALL = 500_000  # values, which one thread copies sooner than several


class Branch(NamedTuple):
    """Consecutive columns that come from one branch of a union."""

    width: int
    weight: float
    """What the branch should count for beside the others, once their units are alike."""
    dense: bool


@dataclass(eq=False, repr=False)
class Matrix(Batch[Array]):
    """A row per document, sparse (CSR) or dense. A stored zero is a term that is present."""

    data: Array
    """The stored values, row after row."""
    indices: Ids | None
    """Each value's column, in any order within a row. None for a dense matrix."""
    offsets: Ints
    """Where each row starts in `data`, and where the last one ends."""
    names: Strings = dataclasses.field()
    lengths: Array
    """The number of tokens in each document, known or not."""
    unknown_counts: Array | None = None
    branches: tuple[Branch, ...] = ()
    """Where the columns come from, if a union put them side by side."""

    @classmethod
    def of(
        cls, values: Any, names: Iterable[str] | None = None, lengths: Array | None = None
    ) -> Self:
        """From a scipy sparse matrix, or from a dense array or nested lists.

        Without `names`, the columns are numbered from 0.
        """
        names = _numbered(np.shape(values)[-1]) if names is None else Strings.of(names)
        if hasattr(values, "tocsr"):
            values = values.tocsr(copy=True)
            values.sum_duplicates()
            data, indices = values.data, values.indices.astype(np.int32)
            offsets = values.indptr.astype(np.int64)
        else:
            values = np.asarray(values) if len(values) else np.zeros((0, len(names)))
            data, indices = values.ravel(), None
            offsets = np.arange(len(values) + 1) * len(names)
        if values.shape[1:] != (len(names),):
            raise ValueError(f"values of shape {values.shape} do not fit {len(names)} names")
        if data.dtype not in (np.int64, np.float32):
            data = data.astype(np.float64, copy=False)
        return cls(
            data, indices, offsets, names, lengths_of(offsets) if lengths is None else lengths
        )

    @classmethod
    def from_dicts(
        cls, rows: Iterable[Mapping[str, float]], names: Iterable[str], lengths: Array | None = None
    ) -> Self:
        """From a dict per document of name to value. Keys that are not in `names` are left out."""
        rows, names = list(rows), Strings.of(names)
        table = StringTable(names)
        if len(table) != len(names):
            raise ValueError("the feature names are not distinct")
        indices = table.find(Strings.of(chain.from_iterable(rows)))
        data = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float64)
        offsets = offsets_of([len(row) for row in rows])
        lengths = lengths_of(offsets) if lengths is None else lengths
        return cls(data, indices, offsets, names, lengths).keep_values(indices >= 0)

    @classmethod
    def side_by_side(cls, matrices: Sequence["Matrix"], names: Strings) -> Self:
        """The columns of several matrices. The result is dense only if they all are."""
        lengths = np.sum([matrix.lengths for matrix in matrices], axis=0)
        counts = [matrix.unknown_counts for matrix in matrices if matrix.unknown_counts is not None]
        unknown = np.sum(counts, axis=0) if counts else None
        offsets = np.sum([matrix.offsets for matrix in matrices], axis=0)
        data = np.empty(offsets[-1], np.result_type(*[matrix.data for matrix in matrices]))
        indices = np.empty(offsets[-1], np.int32)
        ends, shift = offsets[:-1].copy(), 0
        for matrix in matrices:
            _append_rows(matrix.data, matrix.columns, matrix.offsets, shift, data, indices, ends)
            shift += matrix.width
        dense = all(matrix.indices is None for matrix in matrices)
        return cls(data, None if dense else indices, offsets, names, lengths, unknown)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def columns(self) -> Ids:
        """The column of each stored value, also when the matrix is dense."""
        if self.indices is None:
            return np.tile(np.arange(self.width, dtype=np.int32), len(self))
        return self.indices

    @property
    def values(self) -> Any:
        """A scipy CSR matrix or a NumPy array that shares this batch's memory."""
        if self.indices is None:
            return self.data.reshape(len(self), self.width)
        return csr(self.data, self.indices, self.offsets, self.width)

    def document_frequencies(self, dtype: type = np.int64) -> Array:
        """How many rows store a value in each column."""
        counts = cleared(self.width, dtype)
        _count_columns(self.columns, counts)
        return counts

    def with_data(self, data: Array) -> Self:
        """The same matrix with other values in the same places."""
        about = self.names, self.lengths, self.unknown_counts, self.branches
        return type(self)(data, self.indices, self.offsets, *about)

    def per_value(self, per_row: Array) -> Array:
        """Repeat a number per document so that it lines up with `data`."""
        return np.repeat(per_row, lengths_of(self.offsets))

    def keep_values(self, keep: Array) -> Self:
        """Store only the values whose flag is true."""
        offsets = offsets_of(keep)[self.offsets]
        return dataclasses.replace(
            self, data=self.data[keep], indices=self.columns[keep], offsets=offsets
        )

    def finished(self) -> Self:
        if self.indices is None or np.count_nonzero(self.data) == len(self.data):
            return self
        return self.keep_values(self.data != 0)

    def to_user(self) -> Any:
        return self.values

    def item(self, row: int) -> Array:
        one = self.take(np.array([row]))
        dense = np.zeros(self.width, self.data.dtype)
        dense[one.columns] = one.data
        return dense

    def take(self, rows: Array) -> Self:
        places, offsets = take_runs(self.offsets, rows)
        indices = None if self.indices is None else self.indices[places]
        unknown = None if self.unknown_counts is None else self.unknown_counts[rows]
        about = self.names, self.lengths[rows], unknown, self.branches
        return type(self)(self.data[places], indices, offsets, *about)

    @classmethod
    def concat(cls, batches: list[Self]) -> Self:
        if len(batches) == 1:
            return batches[0]
        names, branches = batches[0].names, batches[0].branches
        if any(batch.names != names for batch in batches):
            raise InputError("Matrices with different feature names cannot be stacked.")
        offsets = concat_offsets([batch.offsets for batch in batches])
        lengths = np.concatenate([batch.lengths for batch in batches])
        counts = [batch.unknown_counts for batch in batches if batch.unknown_counts is not None]
        unknown = np.concatenate(counts) if len(counts) == len(batches) else None
        data = np.empty(offsets[-1], np.result_type(*{batch.data.dtype for batch in batches}))
        dense = all(batch.indices is None for batch in batches)
        indices = None if dense else np.empty(offsets[-1], np.int32)
        starts = offsets_of([len(batch.data) for batch in batches])

        def place(job: tuple[int, Matrix]) -> None:
            start, batch = job
            data[start : start + len(batch.data)] = batch.data
            if indices is not None:
                indices[start : start + len(batch.data)] = batch.columns

        def jobs() -> Iterator[tuple[int, Matrix]]:
            for start in starts[:-1]:
                if len(data) > _LARGE:
                    release_memory()  # or the result would come on top of what its parts took
                yield start, batches.pop(0)

        list(in_threads(place, jobs(), None if len(data) > _SMALL else 1))
        return cls(data, indices, offsets, names, lengths, unknown, branches)

    def validation_error(self) -> str | None:
        if not all(isinstance(a, np.ndarray) for a in (self.data, self.offsets, self.lengths)):
            return "its data, offsets and lengths must be arrays; Matrix.of takes other forms"
        if self.data.ndim != 1 or self.data.dtype not in (np.int64, np.float32, np.float64):
            return "its data is not a flat array of int64, float32 or float64"
        if not np.isfinite(self.data).all():
            return "it holds NaN or infinity"
        if not isinstance(self.names, Strings):
            return "its names are not Strings"
        if self.offsets.dtype != np.int64 or not are_offsets(self.offsets, len(self.data)):
            return "its offsets do not run from 0 to the number of values"
        if self.lengths.shape != (len(self),):
            return "it needs one length for each row"
        if self.indices is None:
            full = (lengths_of(self.offsets) == self.width).all()
            return None if full else "a dense row does not have a value for each name"
        if np.shape(self.indices) != self.data.shape or np.result_type(self.indices) != np.int32:
            return "it needs an int32 index for each value"
        return None if are_below(self.indices, self.width) else "an index lies outside its names"

    def __getstate__(self) -> tuple[dict[str, Any], Any]:
        # Counts go to disk, and to other machines, in as few bytes as hold them.
        data = self.data
        if data.dtype == np.int64 and data.min(initial=0) >= 0:
            data = data.astype(np.min_scalar_type(data.max(initial=0)))
        return vars(self) | {"data": data}, self.data.dtype

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        vars(self).update(state[0])
        self.data = self.data.astype(state[1], copy=False)

    def __len__(self) -> int:
        return len(self.offsets) - 1


@functools.lru_cache(8)
def _numbered(count: int) -> Strings:
    return Strings.of(map(str, range(count)))


@kernel
def _count_columns(columns: Ids, counts: Array) -> None:
    for at in range(len(columns)):
        counts[np.uint64(columns[at])] += 1


@kernel
def _append_rows(
    data: Array, columns: Ids, offsets: Ints, shift: int, out: Array, indices: Ids, ends: Ints
) -> None:
    for row in range(len(ends)):
        for at in range(offsets[row], offsets[row + 1]):
            out[ends[row]], indices[ends[row]] = data[at], columns[at] + shift
            ends[row] += 1
