"""The SciPy sparse matrices that users get. Code that only computes builds a `csr_array`."""

import functools
import sys
from typing import Any

from reprkit.arrays import Array, counter_for


def csr(data: Array, indices: Array, offsets: Array, width: int) -> Any:
    """Sparse rows that share the memory of `data`. The arrays are not checked.

    They are a `csr_matrix`, as scikit-learn's are. They are a `csr_array` if scikit-learn's
    `sparse_interface` is set to "sparray", and from SciPy 2.0, which deprecates the other.
    """
    get_config: Any = getattr(sys.modules.get("sklearn"), "get_config", dict)
    # SciPy's constructor would check the arrays, which adds a quarter to encoding a sentence.
    empty = _empty(len(offsets) - 1, width, get_config().get("sparse_interface"))
    rows = object.__new__(type(empty))
    vars(rows).update(vars(empty))  # as copy.copy would, in a tenth of its time
    index = counter_for(len(data))
    rows.data, rows.indptr = data, offsets.astype(index)
    rows.indices = indices.astype(index, copy=False)
    return rows


@functools.lru_cache(4)
def _empty(height: int, width: int, interface: str | None) -> Any:
    import scipy.sparse

    as_array = interface == "sparray" or not scipy.__version__.startswith("1.")
    return (scipy.sparse.csr_array if as_array else scipy.sparse.csr_matrix)((height, width))
