"""The time that a step's work takes by its nature: without compiling, and without a cache."""

import threading
import time

from reprkit.compiled import compile_seconds


class _Spared(threading.local):
    seconds = 0.0


_spared = _Spared()


def clock() -> float:
    """Seconds from some moment, for differences within one thread."""
    return time.perf_counter() - compile_seconds() + _spared.seconds


def add_spared(seconds: float) -> None:
    """Count work that a cache has spared, or a slow step would look cheap on its second run."""
    _spared.seconds += seconds
