"""One vector from each run of rows, without the copy of them all that NumPy's `reduceat` needs."""

from typing import Any

import numpy as np

from reprkit import kernel
from reprkit.arrays import Array, Floats, Ids, Ints, lengths_of
from reprkit_plugins.embeddings.rows import prefetch_row


def combine(
    values: Any, rows: Array, offsets: Ints, weights: Array | None = None, largest: bool = False
) -> Any:
    """The weighted mean, or the maximum, of `values[rows[a:b]]` between each two offsets.

    `weights` has a number for each row of `values`, and a zero leaves it out. A run with no rows
    left gives zeros. Sparse values give a sparse result.
    """
    weights = np.ones(values.shape[0]) if weights is None else weights
    if not isinstance(values, np.ndarray):
        return _combine_sparse(values, rows, offsets, weights, largest)
    values = np.ascontiguousarray(values, np.result_type(values, np.float32))
    result = np.zeros((len(offsets) - 1, values.shape[1]), values.dtype)
    sums = np.empty(values.shape[1])
    _combine(values, rows.astype(np.int32, copy=False), offsets, weights, largest, sums, result)
    return result


def _combine_sparse(values: Any, rows: Array, offsets: Ints, weights: Floats, largest: bool) -> Any:
    from scipy.sparse import csr_array

    runs, width = len(offsets) - 1, values.shape[1]
    kept = weights[rows] > 0
    run_of, rows = np.repeat(np.arange(runs), lengths_of(offsets))[kept], rows[kept]
    stored = values[rows].tocoo()
    cells, cell_of = np.unique(run_of[stored.row] * width + stored.col, return_inverse=True)
    if largest:
        full = np.bincount(cell_of) == np.bincount(run_of)[cells // width]
        data = np.where(full, -np.inf, 0)
        np.maximum.at(data, cell_of, stored.data)
    else:
        sums = np.bincount(cell_of, stored.data * weights[rows][stored.row])
        data = sums / np.bincount(run_of, weights[rows])[cells // width]
    return csr_array((data, np.divmod(cells, width)), (runs, width))


@kernel(fastmath={"contract", "nnan", "nsz"})
def _combine(
    values: Array, rows: Ids, offsets: Ints, weights: Floats, largest: bool, sums: Floats,
    result: Array,
) -> None:  # fmt: skip
    for run in range(len(result)):
        total = 0.0
        for column in range(len(sums)):
            sums[column] = -np.inf if largest else 0
        for at in range(np.uint64(offsets[run]), np.uint64(offsets[run + 1])):
            prefetch_row(values, rows[min(int(np.int64(at)) + 4, len(rows) - 1)])
            row = np.uint64(rows[at])
            weight = weights[row]
            total += weight
            if weight and largest:
                for column in range(len(sums)):
                    sums[column] = max(sums[column], values[row, column])
            elif weight:
                for column in range(len(sums)):
                    sums[column] += weight * values[row, column]
        if total:
            for column in range(len(sums)):
                result[run, column] = sums[column] / (1.0 if largest else total)
