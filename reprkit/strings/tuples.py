"""Rows of numbers, such as the words of an n-gram, told apart by their own bytes."""

import numpy as np

from reprkit.arrays import Array, Ids
from reprkit.strings.strings import Strings
from reprkit.strings.table import StringTable

_BLOCK = 1 << 16  # rows at a time, which share one array of offsets
_MOST_RESERVED = 1 << 19


def distinct_rows(rows: Array) -> tuple[Array, Ids]:
    """The distinct rows of a table, in order of first appearance, and each row's index there."""
    table, ids = StringTable(), np.empty(len(rows), np.int32)
    table.reserve(min(len(rows) // 3 + 1, _MOST_RESERVED))  # about a third tend to differ
    bounds = rows.itemsize * rows.shape[1] * np.arange(min(len(rows), _BLOCK) + 1)
    for start in range(0, len(rows), _BLOCK):
        some = rows[start : start + _BLOCK]
        keys = Strings(some.ravel().view(np.uint8), bounds[: len(some) + 1])
        ids[start : start + _BLOCK] = table.add(keys)
    return table.strings.data.view(rows.dtype).reshape(-1, rows.shape[1]), ids


def join_distinct(strings: Strings, tuples: Array, separator: str) -> tuple[Strings, Ids]:
    """The distinct results of `strings.join(tuples)`, and each row's index among them."""
    distinct, ids = distinct_rows(tuples.astype(np.int32, copy=False))
    joined = strings.join(distinct, separator)
    if len(separator) == 1 and separator.encode() not in strings.data.tobytes():
        return joined, ids
    spellings = StringTable()  # "a b" + "c" reads as "a" + "b c"
    ids = spellings.add(joined).take(ids)
    return spellings.strings, ids
