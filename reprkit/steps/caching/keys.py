"""Keys that change whenever a result could: with the document, the step's values, or its code."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import os
import secrets
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from typing import Any

from reprkit.batches import Batch, Texts, Tokens
from reprkit.errors import PluginError
from reprkit.steps.parameters import paths_in

_STARTED = time.time_ns()
_value_hashes: dict[int, tuple[list[Any], str]] = {}  # by the id of their owner


def document_keys(batch: Batch[Any], work: str, arguments: tuple[Any, ...]) -> list[bytes]:
    """A key for each document of a call."""
    if isinstance(batch, Texts):
        documents = [text.encode() for text in batch]
    elif isinstance(batch, Tokens):
        distances = (batch.distances[a:b].tolist() for a, b in pairwise(batch.offsets))
        documents = [repr(pair).encode() for pair in zip(batch, distances, strict=True)]
    else:
        raise PluginError(f"a cached method takes Texts or Tokens, not {type(batch).__name__}.")
    call = hashlib.sha256(repr((work, type(batch).__name__, arguments)).encode()).digest()
    return [hashlib.sha256(call + document).digest()[:16] for document in documents]


def work_key(owner: Any, method: Callable[..., Any], defined: int) -> str:
    """What an object's method does. `defined` is the time at which Python read the method."""
    built = functools.cached_property
    values = {
        name: value
        for name, value in sorted(vars(owner).copy().items())
        if not isinstance(getattr(type(owner), name, None), built)
    }
    # A network takes longer to hash than to run on a sentence. Only learning changes it in place.
    held, known = _value_hashes.get(id(owner), (None, ""))
    if held is None:
        weakref.finalize(owner, _value_hashes.pop, id(owner), None)
    same = held is not None and list(map(id, held)) == list(map(id, values.values()))
    if not same or getattr(owner, "learns", False):
        known = _hash_values(values)
        _value_hashes[id(owner)] = list(values.values()), known
    return known + _hash_code(owner.__class__, method, defined)


def _hash_values(values: dict[str, Any]) -> str:
    """Values that cannot be compared, such as a function, match those of no other object."""
    import joblib

    named = [path for value in values.values() if isinstance(value, str) for path in _named(value)]
    files = [_stamps(path) for path in paths_in(values) + named]
    if not any(map(callable, values.values())):
        with contextlib.suppress(Exception):  # pickling can fail in any way
            return str(joblib.hash((values, files), "sha1"))
    return secrets.token_hex()


def _named(text: str) -> list[Path]:
    """The file, folder or installed package of that name, such as a spaCy pipeline."""
    if any(map(str.isalnum, text)) and os.path.exists(text):  # noqa: PTH110 (Path may raise)
        return [Path(text)]
    file = _module_file(text) if text.isidentifier() else None
    return [file.parent] if file and file.stem == "__init__" else []


def _stamps(path: Path) -> list[tuple[str, int, int]]:
    """The size and time of a file, or of each file in a folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if file.is_file() and file.parent.name != "__pycache__"
    ]


@functools.cache
def _hash_code(cls: Any, method: Callable[..., Any], defined: int) -> str:
    """The source of a class, with what it imports from its own project, and the libraries.

    Code in a notebook or script, or in a file that has changed since it was imported, matches
    that of no other process.
    """
    modules = {base.__module__ for base in inspect.getmro(cls)}
    if "__main__" in modules or "<locals>" in cls.__qualname__ or not _module_file(cls.__module__):
        return secrets.token_hex()
    own = {module.partition(".")[0] for module in modules}
    found: dict[str, Any] = {"reprkit": metadata.version("reprkit")}
    while modules:
        package = (module := modules.pop()).partition(".")[0]
        if module in found or package == "reprkit" or package in sys.stdlib_module_names:
            continue
        root = _module_file(package)
        if root and package not in own and {"site-packages", "dist-packages"} & set(root.parts):
            found[package] = _stamps(root)  # installing any version writes this file again
        elif file := _module_file(module):
            if file.stat().st_mtime_ns > (defined if module == method.__module__ else _STARTED):
                return secrets.token_hex()
            found[module] = file.read_bytes()
            parent = module if file.stem == "__init__" else module.rpartition(".")[0]
            modules.update(_imports(found[module], parent) if file.suffix == ".py" else ())
    names = cls.__qualname__, method.__qualname__
    return hashlib.sha256(repr((names, sorted(found.items()))).encode()).hexdigest()


def _module_file(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    with contextlib.suppress(ImportError, ValueError):  # the name of a function, say
        file = file or getattr(importlib.util.find_spec(module), "origin", None)
    return Path(file) if file and Path(file).is_file() else None


def _imports(source: bytes, package: str) -> Iterator[str]:
    """Every name in a module's imports that may be a module, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level) if package or not level:
                base = importlib.util.resolve_name("." * level + (module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in names))
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if ast.unparse(function).endswith(("import_extra", "import_module")):
                    yield name
