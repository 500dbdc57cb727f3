"""Mapping a function over threads, in order, without reading far ahead."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from reprkit.errors import ConfigError

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()


def thread_count(wanted: int | None = None) -> int:
    """`wanted`, else $REPRKIT_THREADS, else the usable cores. Inside a worker thread, one."""
    if getattr(_worker, "busy", False):
        return 1
    setting = os.environ.get("REPRKIT_THREADS") if wanted is None else wanted
    if setting in (None, ""):
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if not str(setting).isdecimal() or not int(str(setting)):
        raise ConfigError(f"The number of threads must be 1 or more, not {setting!r}.")
    return int(str(setting))


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Yield `function(item)` for each item. The calling thread reads while the others compute."""
    items = iter(items)
    first = deque(islice(items, 2))
    count = thread_count(threads) if len(first) == 2 else 1
    items = chain((first.popleft() for _ in range(len(first))), items)  # lets go of each in turn
    if count == 1:
        yield from map(function, items)
        return
    # A pool per call: one that outlived it would not survive a fork.
    pool = ThreadPoolExecutor(count, "reprkit", lambda: setattr(_worker, "busy", True))
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) >= 2 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
