import functools
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from reprkit.batches import Batch, Texts
from reprkit.steps.caching import store
from reprkit.steps.caching.keys import document_keys, work_key
from reprkit.steps.clock import add_spared, clock

Method = TypeVar("Method", bound=Callable[..., Any])


def cached(method: Method) -> Method:
    """Decorate a slow `transform`, so that it gets only documents that it has never encoded.

    `method` takes `Texts` or `Tokens`, and perhaps plain values after them. Its results are kept
    on disk for all processes. They are used again only while those values, the step's parameters
    and state, the files that they name, its code and the libraries that it imports are the same.
    """
    defined = time.time_ns()

    @functools.wraps(method)
    def encode(self: Any, batch: Batch[Any], *arguments: Any) -> Any:
        if isinstance(batch, Texts):
            batch = Texts(batch.strings)  # its columns are no part of the key
        if not len(batch) or not store.size_limit():
            return method(self, batch, *arguments)
        keys = document_keys(batch, work_key(self, method, defined), arguments)
        rows = {key: row for row, key in enumerate(keys)}
        parts = store.read(list(rows))
        found = {key for part in parts for key in part.keys}
        add_spared(sum(part.seconds * len(part.keys) for part in parts))
        if missing := [key for key in rows if key not in found]:
            start = clock()
            new = method(self, batch.take(np.array([rows[key] for key in missing])), *arguments)
            if not isinstance(new, Batch) or new.validation_error() or len(new) != len(missing):
                return new  # for the runner to say what is wrong with it
            parts.append(store.Part(missing, new, (clock() - start) / len(missing)))
            store.write(parts[-1])
        return _in_order(parts, keys)

    return cast(Method, encode)


def _in_order(parts: list[store.Part], keys: list[bytes]) -> Batch[Any]:
    held = [key for part in parts for key in part.keys]
    whole = parts[0].batch.concat([part.batch for part in parts])
    if held == keys:
        return whole
    rows = {key: row for row, key in enumerate(held)}
    return whole.take(np.array([rows[key] for key in keys]))
