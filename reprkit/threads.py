"""Mapping a function over threads, in order, without reading far ahead."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import TypeVar

from reprkit.errors import ConfigError

Item = TypeVar("Item")
Result = TypeVar("Result")

_PATIENCE = 1.0  # seconds


class _Worker(threading.local):
    stopped: threading.Event | None = None
    """In a worker thread, whether its caller has stopped waiting for results."""


class _Stopped(BaseException):
    """Ends work that nobody waits for. Like Ctrl-C, it passes `except Exception`."""


_worker = _Worker()


def thread_count(wanted: int | None = None) -> int:
    """`wanted`, else $REPRKIT_THREADS, else the usable cores. Inside a worker thread, one."""
    if _worker.stopped is not None:
        return 1
    setting = os.environ.get("REPRKIT_THREADS") if wanted is None else wanted
    if setting in (None, ""):
        import joblib

        return int(joblib.cpu_count())  # within the affinity, and a container's quota
    if not str(setting).isdecimal() or not int(str(setting)):
        raise ConfigError(f"The number of threads must be 1 or more, not {setting!r}.")
    return int(str(setting))


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Yield `function(item)` for each item. The calling thread reads while the others compute.

    When the caller stops, as on Ctrl-C, a worker ends at the next item of any `in_threads` that it
    is running itself. One that is still busy after a second is left to finish alone.
    """
    items = iter(items)
    first = deque(islice(items, 2))
    count = thread_count(threads) if len(first) == 2 else 1
    items = chain((first.popleft() for _ in range(len(first))), items)  # lets go of each in turn
    if count == 1:
        yield from map(function, map(_unless_stopped, items))
        return
    stopped = threading.Event()
    # A pool per call: one that outlived it would not survive a fork.
    pool = ThreadPoolExecutor(count, "reprkit", lambda: setattr(_worker, "stopped", stopped))
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) >= 2 * count:
                yield _next_result(running)
        while running:
            yield _next_result(running)
    finally:
        stopped.set()
        started = [future for future in running if not future.cancel()]
        pool.shutdown(wait=not wait(started, _PATIENCE).not_done)


def _unless_stopped(item: Item) -> Item:
    if _worker.stopped is not None and _worker.stopped.is_set():
        raise _Stopped
    return item


def _next_result(running: deque[Future[Result]]) -> Result:
    while not running[0].done():
        wait([running[0]], _PATIENCE / 4)  # on Windows, Ctrl-C does not end a wait
    return running.popleft().result()
