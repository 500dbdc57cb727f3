"""Rewrites parts of strings, with one call of a Python function for each distinct part."""

from collections.abc import Callable

import numpy as np

from reprkit.arrays import Bytes, Ids, Ints, lengths_of
from reprkit.compiled import LANES, kernel
from reprkit.strings.strings import Strings, copy_bytes
from reprkit.strings.table import StringTable


def rewrite(strings: Strings, starts: Ints, ends: Ints, function: Callable[[str], str]) -> Strings:
    """The strings with `function(part)` in place of each `strings.data[start:end]`.

    The caller vouches that the parts are in order, apart and not empty, each within one string.
    """
    if not len(starts):
        return strings
    table = StringTable()
    ids = table.add_spans(strings.data, starts, ends)
    others = Strings.of(map(function, table.strings))
    growth = lengths_of(others.offsets) - lengths_of(table.strings.offsets)
    data = np.empty(len(strings.data) + growth.take(ids).sum() + LANES, np.uint8)
    offsets = np.empty_like(strings.offsets)
    parts = starts, ends, ids, others.data, others.offsets
    _splice(strings.data, strings.offsets, *parts, data, offsets)
    return Strings(data[:-LANES], offsets)


@kernel
def _splice(
    data: Bytes, offsets: Ints, starts: Ints, ends: Ints, ids: Ids, others: Bytes, bounds: Ints,
    out: Bytes, out_offsets: Ints,
) -> None:  # fmt: skip
    part = written = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        while part < len(starts) and starts[part] < end:
            first, last = bounds[ids[part]], bounds[ids[part] + 1]
            written = copy_bytes(data, at, starts[part] - at, out, written, 0)
            written = copy_bytes(others, first, last - first, out, written, 0)
            at, part = ends[part], part + 1
        written = out_offsets[row + 1] = copy_bytes(data, at, end - at, out, written, 0)
