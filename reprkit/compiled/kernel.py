"""Functions that numba compiles when they are first called, so that importing them is free."""

import contextlib
import functools
import logging
import zlib
from collections.abc import Callable
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast, overload

from reprkit.compiled import emitting

Function = TypeVar("Function", bound=Callable[..., Any])

_BUILT_IN = ("reprkit.", "reprkit_plugins.")


class _Deferred:
    """Stands in for a numba function until Python calls it or another kernel names it."""

    def __init__(self, function: FunctionType, build: Callable[["_Deferred"], Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.build = build

    @functools.cached_property
    def compiled(self) -> Any:
        return self.build(self)

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        compiled = self.compiled
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(compiled)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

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


def _compile(deferred: _Deferred, allocates: bool = False, **options: Any) -> Any:
    import numba

    _announce_compiling()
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
        return jit(function)
    if not allocates and function.__module__.startswith(_BUILT_IN):
        _load_without_compiler(dispatcher)
    return dispatcher


def _load_without_compiler(dispatcher: Any) -> None:
    """Before it reads its cache, numba imports all that compiling may need, down to BLAS.

    That takes most of a short run's time and memory, and only code that allocates needs it.
    Such code crashes without it, even if a kernel merely calls it. No built-in kernel does.
    """
    with contextlib.suppress(AttributeError):  # another numba loads as it sees fit
        dispatcher._cache.load_overload = dispatcher._cache._load_overload


@functools.cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


@functools.cache
def _announce_compiling() -> None:
    """Explain the pause, once, when a kernel turns out not to be in the cache."""
    from numba.core import event

    said: list[bool] = []

    def on_start(_: object, compiling: Any) -> None:
        if not said and "nogil" in compiling.data["dispatcher"].targetoptions:
            said.append(True)
            logging.getLogger("reprkit").warning(
                "reprkit is compiling its loops for this machine. Later runs reuse them."
            )

    methods = {"on_start": on_start, "on_end": lambda *_: None}
    event.register("numba:compile", type("Announcer", (event.Listener,), methods)())
