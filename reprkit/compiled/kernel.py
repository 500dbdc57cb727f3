"""Functions that numba compiles when they are first called, so that importing them is free."""

import contextlib
import functools
import logging
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast, overload

from reprkit.compiled import emitting

Function = TypeVar("Function", bound=Callable[..., Any])

_BUILT_IN = ("reprkit.", "reprkit_plugins.")
_building = threading.RLock()


class _Spent(threading.local):
    seconds = 0.0


_spent = _Spent()


class _Deferred:
    """Stands in for a numba function until Python calls it or another kernel names it."""

    def __init__(self, function: FunctionType, build: Callable[["_Deferred"], Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.build = build
        self.compiled: Any = None

    def built(self) -> Any:
        with _timed(), _building:
            self.compiled = self.compiled or self.build(self)
        return self.compiled

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        compiled = self.built()
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(compiled)

    def __call__(self, *arguments: Any) -> Any:
        return (self.compiled or self.built())(*arguments)

    def checksum(self) -> int:
        """Of this function's file, of the numbers that it names, and of every kernel it calls."""
        code = self.function.__code__
        parts: list[object] = [_checksum(code.co_filename)]
        for value in map(self.function.__globals__.get, code.co_names):
            if isinstance(value, _Deferred) and value is not self:
                parts.append(value.checksum())
            elif isinstance(value, Number):
                parts.append(value)
        return zlib.crc32(repr(parts).encode())


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with numba, release the GIL around it and cache it on disk.

    Kernels are serial: the runner calls them on shards, from threads. They check no bounds, and
    take positional arguments only. They fill arrays that are passed in, because counting
    references can cost more than the work; one that must make arrays says `allocates=True`.
    Other `options` go to `numba.njit`.
    """
    if function is None:
        return functools.partial(kernel, **options)
    return _Deferred(function, functools.partial(_compile, **options))


def intrinsic(definition: Function) -> Callable[..., Any]:
    """Like `numba.extending.intrinsic`, but without importing numba until it is used."""

    def build(deferred: _Deferred) -> Any:
        import numba.extending

        return numba.extending.intrinsic(deferred.function)

    return _Deferred(cast(FunctionType, definition), build)


def compile_seconds() -> float:
    """The seconds that this thread has spent so far on compiling kernels, or on loading them."""
    return _spent.seconds


@contextlib.contextmanager
def _timed() -> Iterator[None]:
    start = time.perf_counter() - compile_seconds()  # so that nested spans count once
    try:
        yield
    finally:
        _spent.seconds = time.perf_counter() - start


def _compile(deferred: _Deferred, allocates: bool = False, **options: Any) -> Any:
    import numba

    function = deferred.function
    defaults = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": allocates}
    jit = functools.partial(numba.njit, **defaults | options)
    try:
        # numba names a cache file after the function, and would not notice a changed import.
        stamp = deferred.checksum() ^ _checksum(__file__) ^ _checksum(emitting.__file__)
        checked = "checked" if numba.config.BOUNDSCHECK else ""
        function.__qualname__ = f"{function.__name__}_{stamp:x}{checked}"
        dispatcher = jit(function, cache=True)
    except (OSError, RuntimeError):  # no source file, or no folder to cache in
        dispatcher = jit(function)
    with contextlib.suppress(AttributeError):  # another numba caches as it sees fit
        dispatcher.compile = _timed()(dispatcher.compile)
        bare = not allocates and function.__module__.startswith(_BUILT_IN)
        dispatcher._cache = _Cache(dispatcher._cache, bare)
    return dispatcher


class _Cache:
    """Wraps numba's private cache, so that a damaged or unwritable file only costs a compilation.

    Before it reads its cache, numba imports all that compiling may need, down to BLAS. That takes
    most of a short run's time and memory, so a `bare` kernel skips it. Code that allocates would
    crash without it, even if a kernel merely calls such code. No built-in kernel does.
    """

    def __init__(self, cache: Any, bare: bool) -> None:
        self.cache = cache
        self.loaders = ["_load_overload", "load_overload"] if bare else ["load_overload"]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        for loader in self.loaders:
            with contextlib.suppress(Exception):  # unpickling a damaged file may raise anything
                if found := getattr(self.cache, loader)(*arguments):
                    return found
        _announce_compiling()
        return None

    def save_overload(self, *arguments: Any) -> None:
        for _ in range(2):
            with contextlib.suppress(Exception):
                self.cache.save_overload(*arguments)
                return
            # The index is damaged, or now names a file that was not written. Empty it.
            with contextlib.suppress(OSError):
                self.cache.flush()


@functools.cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


@functools.cache
def _announce_compiling() -> None:
    """Explain the pause, once."""
    logging.getLogger("reprkit").warning(
        "reprkit is compiling its loops for this machine. Later runs reuse them."
    )
