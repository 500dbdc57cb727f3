"""Indexing by many ids."""

import numpy as np

from reprkit.arrays import Array, Ids
from reprkit.compiled.kernel import kernel


def gather(values: Array, ids: Ids) -> Array:
    """`values[ids]`, for which NumPy would first copy the ids to 64 bits."""
    gathered = np.empty(len(ids), values.dtype)
    if not _gather(values, ids, gathered):
        raise IndexError(f"an id lies outside the {len(values):,} values")
    return gathered


@kernel
def _gather(values: Array, ids: Ids, gathered: Array) -> bool:
    for at in range(len(ids)):
        if np.uint64(ids[at] + len(values)) >= np.uint64(2 * len(values)):
            return False
        gathered[at] = values[ids[at]]
    return True
