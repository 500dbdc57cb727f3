"""Hashes that change whenever a result could: with a parameter, a file that it names, or code."""

import functools
import hashlib
import platform
import re
import secrets
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from reprkit.discovery import registry
from reprkit.steps import Node, Parameter, parameter_values, paths_in

_THIS_PROCESS = secrets.token_hex()


def digest(*things: Any) -> str:
    """A hash of plain values."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:32]


def fingerprint(name: str, thing: Any) -> str:
    """A hash of a step or a task: its config, the files that its parameters name, and its code."""
    parameters = parameter_values(thing)
    files = [_contents(path) for path in paths_in(parameters)]
    return digest(name, _told_apart(Parameter.write(parameters)), files, _code(thing.__class__))


def environment() -> str:
    """A hash of what any step may lean on: Python, the installed packages and reprkit's code."""
    # RECORD has a hash of each installed file, and so tells two builds of one version apart.
    records = sorted(record for _, record in _installed())
    return digest(sys.version, records, _code(Parameter))


def versions(nodes: Iterable[Node], task: str) -> dict[str, str]:
    """Of Python, of every library that is loaded, and of the plugins of these steps and task."""
    found = {"reprkit": metadata.version("reprkit")}
    for library, record in _installed():
        modules = set(re.findall(r"^\w+(?=/|\.py,|\.[\w-]+\.(?:so|pyd),)", record, re.MULTILINE))
        if not modules.isdisjoint(sys.modules.copy()):
            found.setdefault(library.name, library.version)
    used = [*((registry().steps, node.name) for node in nodes), (registry().tasks, task)]
    origins = [catalog.origin(name) for catalog, name in used if name in catalog]
    found |= {Path(package).name: version for package, version in origins}  # it may be a file
    return {"python": platform.python_version()} | dict(sorted(found.items()))


def _told_apart(value: Any) -> Any:
    """Two objects may print alike and behave differently, so each stands only for itself."""
    if isinstance(value, dict | list):
        return list(
            map(_told_apart, [*value, *value.values()] if isinstance(value, dict) else value)
        )
    return value if isinstance(value, str | int | float | None) else (_THIS_PROCESS, id(value))


def _installed() -> list[tuple[metadata.Distribution, str]]:
    return [(library, library.read_text("RECORD") or "") for library in metadata.distributions()]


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
