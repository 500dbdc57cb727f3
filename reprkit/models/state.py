"""A step's state as JSON and arrays. Only these types are ever built from a file."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.estimators import dump_estimator, load_estimator
from reprkit.steps import Tally
from reprkit.strings import Strings

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_FORMATS = "csr", "csc", "coo", "bsr", "dia", "dok", "lil"
_SPARSE = {f"{layout}_{interface}" for layout in _FORMATS for interface in ("matrix", "array")}
_FACTORIES = {kind.__name__: kind for kind in (int, float, bool, str, list, set, dict, Counter)}


def pack(value: Any, store: Callable[[Array], str]) -> Any:
    """JSON in which every object is `{kind: content}`. `store` keeps an array, and names it."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [pack(item, store) for item in value]
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"objects": pack(value.tolist(), store)}
        return {"array": store(value)}
    if isinstance(value, bytes):
        return {"bytes": pack(np.frombuffer(value, np.uint8), store)}
    if type(value).__name__ in _SPARSE and hasattr(value, "tocsr"):
        rows = value.tocsr()
        parts = [type(value).__name__, rows.shape, rows.data, rows.indices, rows.indptr]
        return {"sparse": pack(parts, store)}
    if isinstance(value, Strings):
        return {"strings": pack([value.data, value.offsets], store)}
    if isinstance(value, Tally):
        return {"tally": pack([value.terms, value.sums, value.totals], store)}
    if isinstance(value, defaultdict):
        factory = getattr(value.default_factory, "__name__", "None")
        if factory not in _FACTORIES or _FACTORIES[factory] is not value.default_factory:
            raise TypeError(f"a defaultdict of {factory}")
        return {"defaultdict": pack([factory, dict(value)], store)}
    if isinstance(value, Counter) or (
        isinstance(value, dict) and not hasattr(value, "__missing__")
    ):
        kind = "counter" if isinstance(value, Counter) else "dict"
        return {kind: pack([list(value), list(value.values())], store)}
    if type(value) in _COLLECTIONS.values():
        items = list(value) if isinstance(value, tuple) else sorted(value, key=repr)
        return {type(value).__name__: pack(items, store)}
    if type(value).__module__.startswith("sklearn."):
        return {"estimator": pack(dump_estimator(value), store)}
    raise TypeError(f"a {type(value).__name__}")


def unpack(packed: Any, fetch: Callable[[str], Array]) -> Any:
    """The reverse of `pack`."""
    if isinstance(packed, list):
        return [unpack(item, fetch) for item in packed]
    if not isinstance(packed, dict):
        return packed
    ((kind, content),) = packed.items()
    if kind == "array":
        return fetch(content)
    parts = unpack(content, fetch)
    if kind == "objects":
        return np.array(parts, object)
    if kind == "bytes":
        return parts.tobytes()
    if kind == "estimator":
        return load_estimator(parts)
    if kind == "sparse":
        return _sparse(*parts)
    if kind == "strings":
        if not (strings := Strings(*parts)).is_valid():
            raise ValueError("its strings are malformed")
        return strings
    if kind == "tally":
        return Tally(parts[0], parts[1], **parts[2])
    if kind == "defaultdict":
        return defaultdict(_FACTORIES[parts[0]], parts[1])
    if kind in ("dict", "counter"):
        mapping = dict(zip(*parts, strict=True))
        return Counter(mapping) if kind == "counter" else mapping
    return _COLLECTIONS[kind](parts)


def _sparse(name: str, shape: tuple[int, ...], *arrays: Array) -> Any:
    import scipy.sparse

    if name not in _SPARSE:
        raise ValueError(f"{name} is no sparse matrix")
    rows = scipy.sparse.csr_array(arrays, shape)
    rows.check_format()  # scipy's own loops check no bounds
    return getattr(scipy.sparse, name)(rows)
