"""Writes and reads the zip file. docs/models.md describes the format."""

import io
import json
import os
import zipfile
from importlib import metadata
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.config import build_graph
from reprkit.discovery import registry
from reprkit.errors import ConfigError, ModelError, ReprkitError
from reprkit.estimators import foreign_classes
from reprkit.files import atomic_write, expanded
from reprkit.memory import require_memory
from reprkit.models import probe
from reprkit.models.migrations import FORMAT, migrate
from reprkit.models.state import pack, unpack
from reprkit.steps import Node, StepGraph, parameters_of

_LIBRARIES = ("reprkit", "icu4py", "PyStemmer", "regex")
_MOST_INFLATION = 50  # reprkit does not compress, but a user's tools may repack a model


def save(
    path: str | os.PathLike[str], name: str, graph: StepGraph, fitted_on: dict[str, Any]
) -> None:
    arrays: dict[str, Array] = {}

    def store(array: Array) -> str:
        arrays[member := f"arrays/{len(arrays)}.npy"] = array
        return member

    nodes = _stateful(graph)
    for node in nodes:
        _check_parameters(node)
    libraries = [*_LIBRARIES, *(library for node in nodes for library in _libraries(node))]
    manifest = {
        "format": FORMAT,
        "name": name,
        "config": {"steps": graph.config()},
        "fitted_on": fitted_on,
        "plugins": {node.name: _origin(node) for node in nodes},
        "libraries": {library: metadata.version(library) for library in libraries},
        "probe": (marks := probe.record(graph)),
        "state": [_packed_state(node, graph, marks, store) for node in nodes],
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("manifest.json"), json.dumps(manifest, indent=1))
        for member, array in arrays.items():
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)


def load(path: str | os.PathLike[str], check: bool) -> tuple[str, StepGraph, dict[str, Any]]:
    """A model's name, its fitted steps, and its record of the corpus."""
    try:
        file = expanded(path).open("rb")
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(archive, os.fstat(file.fileno()).st_size, path)
            manifest = json.loads(archive.read("manifest.json"))
            graph = _graph(manifest, path)
            states = unpack(manifest["state"], lambda member: _array(archive.read(member)))
        pairs = zip(_stateful(graph), states, strict=True)
        graph = StepGraph([*graph, *(node.restored(state) for node, state in pairs)])
        if check:
            _check_libraries(graph, manifest["libraries"], path)
            probe.verify(graph, manifest["probe"], path)
        # Format 1 has no record, and read no titles.
        return str(manifest["name"]), graph, manifest.get("fitted_on", {"titles": False})
    except ReprkitError:
        raise
    except Exception as error:  # damage can surface as nearly any exception
        raise ModelError(
            f"{path} is damaged, or is not a reprkit model ({type(error).__name__}: {error}). "
            "Restore it from a copy, or fit it again."
        ) from error


def _stateful(graph: StepGraph) -> list[Node]:
    """A union has no state, and belongs to no plugin."""
    return [node for node in graph if not node.branches]


def _graph(manifest: dict[str, Any], path: object) -> StepGraph:
    if manifest["format"] > FORMAT:
        raise ModelError(
            f"{path} has the newer format version {manifest['format']}, and this reprkit reads up "
            f"to {FORMAT}. Upgrade reprkit."
        )
    migrate(manifest)
    for name, origin in manifest["plugins"].items():
        if name not in registry().steps:
            raise ModelError(
                f"{path} needs the step '{name}' from {' '.join(origin.values()).strip()}, "
                "which is not loaded. Install or register that plugin first."
            )
    try:
        graph = build_graph(manifest["config"]["steps"])
    except ConfigError as error:
        raise ModelError(f"{path} does not fit the installed steps: {error}") from None
    for name in (name for node in graph for name in _foreign_classes(node)):
        raise ModelError(f"{path} names {name}, from outside scikit-learn, as no real model does.")
    return graph


def _foreign_classes(node: Node) -> list[str]:
    """A plugin's parameter `class` may mean anything."""
    is_ours = node.name in registry().steps and registry().steps.origin(node.name).is_built_in
    return foreign_classes(node.parameters) if is_ours else []


def _check_size(archive: zipfile.ZipFile, size: int, path: object) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(_MOST_INFLATION * size, 1 << 24):
        raise ModelError(
            f"{path} would unpack from {size:,} to {unpacked:,} bytes, which no real model does."
        )
    require_memory(unpacked, f"Loading {path}", "Load it on a larger machine.")


def _array(content: bytes) -> Array:
    array: Array = np.load(io.BytesIO(content), allow_pickle=False)
    return array


def _origin(node: Node) -> dict[str, str]:
    if node.name not in registry().steps:
        raise ModelError(
            f"A model names its steps, and {node.name} has no registry name. "
            "Register it as a plugin before building the pipeline."
        )
    return registry().steps.origin(node.name)._asdict()


def _check_parameters(node: Node) -> None:
    for name in _foreign_classes(node):
        raise ModelError(
            f"Step '{node.name}' cannot be saved: {name} is from outside scikit-learn, and loading "
            "a model runs no other code. Wrap it in a plugin to save it."
        )
    for name, value in node.parameters.items():
        parameter = parameters_of(type(node.step))[name]
        try:
            parameter.read(json.loads(json.dumps(parameter.write(value))))
        except (TypeError, ReprkitError) as error:
            raise ModelError(
                f"Step '{node.name}' cannot be saved, for its parameter '{name}': {error}"
            ) from None


def _packed_state(node: Node, graph: StepGraph, marks: dict[str, Any], store: Any) -> Any:
    """A plugin's step must do with nothing but its parameters and this state what it does now."""
    try:
        packed = pack(node.state, store)
    except TypeError as error:
        raise _unsaveable(node, f"its state holds {error}") from None
    except ReprkitError as error:  # a library is missing
        raise ModelError(f"Step '{node.name}' cannot be saved. {error}") from None
    if node.step.learns and not node.trusted:
        reloaded = StepGraph([*graph, node.restored(node.state)])
        if probe.first_change(reloaded, marks):
            probe.refuse_randomness(graph, "")
            raise _unsaveable(node, "it keeps what it learns outside its state")
    return packed


def _unsaveable(node: Node, cause: str) -> ModelError:
    return ModelError(
        f"Step '{node.name}' cannot be saved: {cause}. State ends in _, and must be arrays, scipy "
        "matrices, Strings, bytes, scikit-learn estimators, or plain values. Build anything "
        "else from those in a functools.cached_property."
    )


def _libraries(node: Node) -> tuple[str, ...]:
    """The distributions whose release decides what the step does."""
    return getattr(node.step, "libraries", ())


def _check_libraries(graph: StepGraph, saved: dict[str, str], path: object) -> None:
    """A new stemmer may differ on a handful of words, which no probe would hold."""
    for node in graph:
        for library in saved.keys() & _libraries(node):
            if (installed := metadata.version(library)) != saved[library]:
                raise ModelError(
                    f"{path} was fitted with {library} {saved[library]}, and {installed} is "
                    f"installed, so step '{node.name}' may treat some words differently. Run "
                    f"`pip install {library}=={saved[library]}`, or fit the model again. "
                    "To accept the difference, pass check=False (--no-check)."
                )
