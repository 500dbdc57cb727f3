"""Plugins that are not installed: a class in a notebook, or a Python file."""

import contextlib
import copyreg
import functools
import hashlib
import importlib
import inspect
import os
import re
import sys
import traceback
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, overload

from reprkit.discovery.catalogs import Origin, registry, require_step
from reprkit.errors import PluginError
from reprkit.files import expanded
from reprkit.steps import Node, Step

StepClass = TypeVar("StepClass", bound=type[Step])

_PREFIX = "reprkit_file_"
_loaded: dict[Path, tuple[bytes, types.ModuleType]] = {}


@overload
def register(cls: StepClass, name: str | None = None) -> StepClass: ...
@overload
def register(
    cls: str | None = None, name: str | None = None
) -> Callable[[StepClass], StepClass]: ...
def register(cls: Any = None, name: str | None = None) -> Any:
    """Let configs name a step class: `WordShape` as `word_shape`, unless `name` says otherwise.

    It is also a decorator, bare or with a name. Running it again replaces the class.
    """
    if cls is None or isinstance(cls, str):
        return functools.partial(register, name=cls or name)
    name = name or snake_case(getattr(cls, "__name__", repr(cls)))
    require_step(name, cls)
    origin = _origin(cls.__module__)
    registry().steps.require_free(name, origin)
    registry().steps.add(name, cls, origin)
    # A worker process gets a notebook's class without the names that its annotations mention.
    for base in cls.__mro__:
        if base.__module__ == "__main__":
            base.__annotations__ = inspect.get_annotations(base, eval_str=True)
    cls.transform.__annotations__ = typing.get_type_hints(cls.transform)
    return cls


def load_plugin(path: str | os.PathLike[str]) -> types.ModuleType:
    """Run a Python file and add what its hooks offer. It runs again only if it has changed."""
    file = expanded(path).resolve()
    try:
        source = file.read_bytes()
    except OSError as error:
        raise PluginError(
            f"The plugin {path} cannot be read: {error.strerror}. Name a .py file. "
            "An installed plugin needs no mention."
        ) from None
    if file in _loaded and _loaded[file][0] == source:
        return _loaded[file][1]
    module = types.ModuleType(_PREFIX + hashlib.sha256(bytes(file)).hexdigest()[:12])
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    try:
        with _importing_from(file.parent):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        registry().add_plugin(module, _origin(module.__name__), exclusive=True)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(file)]
        raise PluginError(
            f"The plugin {path}{''.join(lines[-1:])} failed to load. "
            f"{type(error).__name__}: {error}"
        ) from error
    for name, value in vars(module).items():
        own = isinstance(value, type) and value.__module__ == module.__name__
        if own and issubclass(value, Step):
            copyreg.pickle(value, functools.partial(_reduce_step, file, name))
    _loaded[file] = source, module
    return module


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a plugin import the modules beside it, also if another's has the same name."""
    others = {file.parent for file in _loaded} - {folder}
    for name in (file.stem for file in folder.glob("*.py")):
        if Path(getattr(sys.modules.get(name), "__file__", None) or "/").parent in others:
            del sys.modules[name]
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:  # last, for imports inside its functions
            sys.path.append(str(folder))


def plugin_files() -> list[Path]:
    """Every file that has been loaded."""
    return list(_loaded)


def files_for(nodes: Iterable[Node]) -> list[Path]:
    """The files that a config of these steps must list under `plugins`."""
    modules = {type(node.step).__module__ for node in nodes}
    own = [file for file, (_, module) in _loaded.items() if module.__name__ in modules]
    return list(dict.fromkeys(own + files_with_measures()))


def files_with_measures() -> list[Path]:
    """The files that a step may need by name alone, so that no pickled class leads to them."""
    return [file for file, (_, module) in _loaded.items() if hasattr(module, "reprkit_measures")]


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|-", "_", name).lower()


def _origin(module: str) -> Origin:
    if module.startswith(_PREFIX):
        return Origin(str(sys.modules[module].__file__))
    return Origin("a notebook or script" if module == "__main__" else module)


def _reduce_step(file: Path, name: str, step: Step) -> tuple[Any, ...]:
    """Pickle a step by its file, which another process cannot find by importing."""
    return _blank_step, (file, name), step.__getstate__()


def _blank_step(file: Path, name: str) -> Any:
    return object.__new__(getattr(load_plugin(file), name))
