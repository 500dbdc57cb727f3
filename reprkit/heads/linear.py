"""What linear models share: merging identical columns, and the margins of fitted weights."""

from typing import NamedTuple

import numpy as np

from reprkit.arrays import Array, Ids, Ints, cleared
from reprkit.compiled import kernel
from reprkit.heads.scaling import Rows

_ODD = np.uint64(0x9E3779B97F4A7C15)


class Linear(NamedTuple):
    """Fitted weights. Columns that were identical in training share theirs."""

    groups: Ids
    """Each column's place in `weights`."""
    weights: Array
    """By group, value of the setting, and output."""
    bias: Array
    """By value and output."""

    def decide(self, rows: Rows) -> Array:
        margins = np.empty((rows.height, self.bias.size), self.bias.dtype)
        weights = self.weights.reshape(len(self.weights), self.bias.size)
        _multiply(*rows[:3], self.groups, weights, self.bias.ravel(), margins)
        return margins.reshape(rows.height, *self.bias.shape).swapaxes(0, 1)


class Merged(NamedTuple):
    """A matrix in which each group of m identical columns is one, times the root of m.

    Products between rows stay the same, and so does any model with an L2 penalty. Most columns of
    a text matrix go: a document's own words, a quoted passage, the pieces of a rare word.
    """

    rows: Rows
    groups: Ids
    roots: Array

    @classmethod
    def of(cls, rows: Rows) -> "Merged":
        """Takes over the memory of `rows`."""
        hashes = cleared(rows.width, np.uint64)
        _hash_columns(rows.data.view(np.uint32), rows.indices, rows.offsets, hashes)
        groups, sizes = np.empty(rows.width, np.int32), cleared(rows.width, np.float32)
        table = np.full(2 << rows.width.bit_length(), -1, np.int32)
        kept = np.empty(rows.width, np.int32)
        width = _group(hashes, table, groups, kept, sizes)
        roots = np.sqrt(sizes[:width])
        size = _keep_columns(rows.data, rows.indices, rows.offsets, kept, roots)
        return cls(Rows(rows.data[:size], rows.indices[:size], rows.offsets, width), groups, roots)

    def linear(self, weights: Array, bias: Array) -> Linear:
        """The model for the original columns, from one for the merged ones."""
        weights /= self.roots[:, None, None]
        return Linear(self.groups, weights, bias)


@kernel
def _hash_columns(bits: Array, indices: Ids, offsets: Ints, hashes: Array) -> None:
    for row in range(len(offsets) - 1):
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            column = np.uint64(indices[at])
            mixed = (hashes[column] ^ (np.uint64(row) << np.uint64(32) | bits[at])) * _ODD
            hashes[column] = mixed ^ mixed >> np.uint64(29)


@kernel
def _group(hashes: Array, table: Ids, groups: Ids, kept: Ids, sizes: Array) -> int:
    """Number the distinct hashes. `kept` has the number for a group's first column, else -1."""
    count, mask = 0, len(table) - 1
    for column in range(len(hashes)):
        slot = np.int64(hashes[column] >> np.uint64(32)) & mask
        while table[slot] >= 0 and hashes[table[slot]] != hashes[column]:
            slot = (slot + 1) & mask
        if table[slot] < 0:
            table[slot], groups[column], kept[column] = column, count, count
            count += 1
        else:
            groups[column], kept[column] = groups[table[slot]], -1
        sizes[groups[column]] += 1
    return count


@kernel
def _keep_columns(data: Array, indices: Ids, offsets: Ints, kept: Ids, roots: Array) -> int:
    size = first = np.uint64(0)
    for row in range(1, len(offsets)):
        for at in range(first, np.uint64(offsets[row])):
            group = kept[np.uint64(indices[at])]
            data[size], indices[size] = data[at], group
            size += np.uint64(group >= 0)
        first, offsets[row] = np.uint64(offsets[row]), size
    for at in range(size):
        data[at] *= roots[np.uint64(indices[at])]
    return int(size)


@kernel
def _multiply(
    data: Array, indices: Ids, offsets: Ints, groups: Ids, weights: Array, bias: Array, out: Array
) -> None:
    for row in range(len(out)):
        for output in range(len(bias)):
            out[row, output] = bias[output]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            group, value = np.uint64(groups[np.uint64(indices[at])]), data[at]
            for output in range(len(bias)):
                out[row, output] += value * weights[group, output]
