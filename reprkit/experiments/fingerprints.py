"""Hashes that change whenever a result could: with a parameter, a file that it names, or code."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import secrets
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from reprkit.arrays import Array
from reprkit.discovery import registry
from reprkit.models.state import pack
from reprkit.steps import Node, Parameter, Upstream, parameter_values, parameters_of, paths_in

_THIS_PROCESS = secrets.token_hex()
_LIBRARIES = ("reprkit", "numpy", "scipy", "scikit-learn", "numba", "icu4py", "PyStemmer")


def digest(*things: Any) -> str:
    """A hash of plain values."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:32]


def fingerprint(name: str, thing: Any) -> str:
    """A hash of a step or a task: its config, the files that its parameters name, and its code."""
    parameters = parameter_values(thing)
    files = [_contents(path) for path in paths_in(parameters)]
    return digest(name, Parameter.write(parameters), files, _code(thing.__class__))


def outside_reads(node: Node) -> str:
    """A hash of what a step reads in `prepare`, and of whatever its text parameters name."""
    fields = parameters_of(type(node.step))
    names = [name for name, field in fields.items() if field.annotation in (str, str | None)]
    paths = [path for name in names for path in _named_by(getattr(node.step, name) or "")]
    try:
        state = pack(node.prepared(Upstream(node, [])).state, _array_hash)
    except Exception:  # a trial reports a failure; a state that cannot be hashed matches no run
        return secrets.token_hex()
    return digest(state, list(map(_contents, paths)))


def environment() -> str:
    """A hash of what a step may lean on: the installed packages, and the measures of plugins."""
    installed = (path for folder in sys.path for path in Path(folder).glob("*.dist-info"))
    # RECORD has a hash of each installed file, and so tells two builds of one version apart.
    packages = {digest(path.name, _contents(path / "RECORD")) for path in installed}
    measures = registry().measures
    added = [name for name in measures.unambiguous() if measures.origin(name).package != "reprkit"]
    return digest(sorted(packages), versions(), [_code(measures[name]) for name in added])


@functools.cache
def versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    return {"python": python} | {library: metadata.version(library) for library in _LIBRARIES}


def _named_by(text: str) -> list[Path]:
    """The file, folder or installed package of that name, such as a spaCy pipeline."""
    paths = []
    # A separator such as "/" or "." is no path.
    if any(map(str.isalnum, text)) and os.path.exists(text):  # noqa: PTH110
        paths.append(Path(text))
    # Without a dot in the name, finding a package imports nothing.
    with contextlib.suppress(ValueError):  # a module that has no spec, such as __main__
        if text.isidentifier() and (found := importlib.util.find_spec(text)):
            paths += map(Path, found.submodule_search_locations or ())
    return paths


def _array_hash(array: Array) -> str:
    return digest(array.dtype, array.shape, hashlib.sha256(array.ravel().view("u1").data).digest())


def _contents(path: Path, pattern: str = "*") -> list[str]:
    hashes = []
    for file in sorted(path.rglob(pattern)) if path.is_dir() else [path]:
        if file.parent.name == "__pycache__":  # a first import writes it
            continue
        try:
            with file.open("rb") as content:
                hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
        except OSError:  # the step reports a missing file, in its own words
            continue
    return hashes


@functools.cache
def _code(definition: Any) -> Any:
    """The source of its whole package. What a notebook or script defines matches no other run."""
    package = definition.__module__.partition(".")[0]
    name = getattr(definition, "__qualname__", "<locals>")
    file = getattr(sys.modules.get(package), "__file__", None)
    if not file or package == "__main__" or "<locals>" in name:
        return _THIS_PROCESS, id(definition)
    return name, _contents(Path(file.removesuffix("__init__.py")), "*.py")
