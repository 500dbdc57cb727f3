"""Indexing by many ids."""

import numpy as np

from reprkit.arrays import Array, Ids
from reprkit.compiled.kernel import kernel


def gather(values: Array, ids: Ids) -> Array:
    """`values[ids]` for ids known to be in range. NumPy would first copy them to 64 bits."""
    gathered = np.empty(len(ids), values.dtype)
    _gather(values, ids, gathered)
    return gathered


@kernel
def _gather(values: Array, ids: Ids, gathered: Array) -> None:
    for at in range(len(ids)):
        gathered[at] = values[ids[at]]
