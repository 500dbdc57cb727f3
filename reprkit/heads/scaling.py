"""Puts a matrix in units of its own, so that one grid of settings suits any representation."""

from typing import Any, NamedTuple, Self

import numpy as np

from reprkit.arrays import Array, Ids, Ints, counter_for
from reprkit.batches import Matrix
from reprkit.compiled import kernel


class Rows(NamedTuple):
    """A scaled matrix, as CSR in float32. Each row starts with its dense columns, all of them."""

    data: Array
    indices: Ids
    offsets: Ints
    width: int
    dense: int = 0
    """How many columns are dense."""

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        offsets: Array = self.offsets.astype(counter_for(len(self.data)))
        return csr_array((self.data, self.indices, offsets), (self.height, self.width))


class Scaling(NamedTuple):
    """Centres the dense branches of a matrix, and gives each branch the length of its weight.

    A length is the root mean square over the training rows. The weights count only in proportion:
    a whole row has a length of 1.
    """

    ends: Ints
    """The column at which each branch ends."""
    factors: Array
    """What each branch is multiplied by."""
    slots: Ints
    """Where each branch starts among the dense columns, or -1 if it is sparse."""
    dense: Ids
    """The dense columns."""
    means: Array
    """Their means."""

    @classmethod
    def fit(cls, matrix: Matrix) -> Self:
        branches = getattr(matrix, "branches", ()) or [(matrix.width, 1.0, matrix.indices is None)]
        widths, weights, is_dense = map(np.array, zip(*branches, strict=True))
        ends, dense_widths = np.cumsum(widths), widths * is_dense
        slots = np.where(is_dense, np.cumsum(dense_widths) - dense_widths, -1)
        dense = np.flatnonzero(np.repeat(is_dense, widths)).astype(np.int32)
        squares, block = np.zeros(len(ends)), np.zeros((len(matrix), len(dense)))
        _measure(matrix.data, matrix.columns, matrix.offsets, ends, slots, squares, block)
        # From the first row, so that a constant column is left with exact zeros.
        means = block[0] + (block - block[0]).mean(axis=0)
        block -= means
        np.add.at(
            squares, np.searchsorted(ends, dense, "right"), np.einsum("ij,ij->j", block, block)
        )
        weights = weights * (squares > 0)
        lengths = np.sqrt(squares / len(matrix) * (weights @ weights))
        return cls(ends, weights / np.where(lengths > 0, lengths, 1), slots, dense, means)

    def apply(self, matrix: Matrix) -> Rows:
        room = len(matrix.data) + (0 if matrix.indices is None else len(matrix) * len(self.dense))
        data, indices = np.empty(room, np.float32), np.empty(room, np.int32)
        offsets = np.empty(len(matrix) + 1, np.int64)
        size = _scale(matrix.data, matrix.columns, matrix.offsets, *self, data, indices, offsets)
        return Rows(data[:size], indices[:size], offsets, matrix.width, len(self.dense))


@kernel
def _branch_end(columns: Ids, start: int, stop: int, end: int) -> int:
    """Where a row's columns below `end` stop. A union stores each row branch by branch."""
    while start < stop and columns[stop - 1] >= end:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if columns[middle] < end else (start, middle)
    return stop


@kernel
def _measure(
    values: Array, columns: Ids, starts: Ints, ends: Ints, slots: Ints, squares: Array, block: Array
) -> None:
    """Add up the squares of each sparse branch, and copy the dense ones into `block`."""
    for row in range(len(starts) - 1):
        start, first = starts[row], 0
        for branch in range(len(ends)):
            stop, total = _branch_end(columns, start, starts[row + 1], ends[branch]), 0.0
            for at in range(np.uint64(start), np.uint64(stop)):
                if slots[branch] < 0:
                    total += np.float64(values[at]) ** 2
                else:
                    block[row, slots[branch] + columns[at] - first] = values[at]
            squares[branch] += total
            start, first = stop, ends[branch]


@kernel
def _scale(
    values: Array, columns: Ids, starts: Ints, ends: Ints, factors: Array, slots: Ints, dense: Ids,
    means: Array, data: Array, indices: Ids, offsets: Ints,
) -> int:  # fmt: skip
    offsets[0] = 0
    for row in range(len(starts) - 1):
        start, first, size = starts[row], 0, np.uint64(offsets[row] + len(dense))
        for branch in range(len(ends)):
            stop = _branch_end(columns, start, starts[row + 1], ends[branch])
            factor, shift = factors[branch], slots[branch] - first
            if slots[branch] < 0:
                for at in range(np.uint64(start), np.uint64(stop)):
                    data[size], indices[size] = values[at] * factor, columns[at]
                    size += np.uint64(values[at] != 0)
            else:
                # Beside a sparse branch, a dense one may have lost its zeros.
                for slot in range(slots[branch], ends[branch] + shift):
                    data[offsets[row] + slot] = -means[slot] * factor
                    indices[offsets[row] + slot] = dense[slot]
                for at in range(np.uint64(start), np.uint64(stop)):
                    slot = columns[at] + shift
                    data[offsets[row] + slot] = (values[at] - means[slot]) * factor
            start, first = stop, ends[branch]
        offsets[row + 1] = size
    return int(offsets[-1])
