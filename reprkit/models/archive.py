"""Writes and reads the zip file. docs/models.md describes the format."""

import functools
import io
import json
import os
import zipfile
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.config import build_chain
from reprkit.discovery import registry
from reprkit.errors import ConfigError, ModelError, ReprkitError
from reprkit.files import atomic_write, expanded
from reprkit.memory import require_memory
from reprkit.models import probe
from reprkit.models.state import pack, unpack, unsaveable
from reprkit.steps import Step, Union, walk

FORMAT = 1
_LIBRARIES = ("reprkit", "icu4py", "PyStemmer", "regex")
_MOST_INFLATION = 50  # reprkit does not compress, but a user's tools may repack a model


def save(path: str | os.PathLike[str], name: str, steps: Sequence[Step]) -> None:
    arrays: dict[str, Array] = {}

    def store(array: Array) -> str:
        arrays[member := f"arrays/{len(arrays)}.npy"] = array
        return member

    for step in walk(steps):
        _check_parameters(step)
    manifest = {
        "format": FORMAT,
        "name": name,
        "config": {"steps": [step.to_config() for step in steps]},
        "plugins": {step.name: _origin(step) for step in walk(steps)},
        "libraries": _library_versions(),
        "probe": (marks := probe.record(steps)),
        "state": [_packed_state(step, steps, marks, store) for step in walk(steps)],
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("manifest.json"), json.dumps(manifest, indent=1))
        for member, array in arrays.items():
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)


def load(path: str | os.PathLike[str], check: bool) -> tuple[str, list[Step]]:
    """A model's name and its fitted steps."""
    try:
        file = expanded(path).open("rb")
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(archive, os.fstat(file.fileno()).st_size, path)
            manifest = json.loads(archive.read("manifest.json"))
            steps = _steps(manifest, path)
            for step, state in zip(walk(steps), manifest["state"], strict=True):
                step.restore(unpack(state, lambda member: _array(archive.read(member))))
        if check:
            probe.verify(steps, manifest["probe"], path)
        return str(manifest["name"]), steps
    except ReprkitError:
        raise
    except Exception as error:  # damage can surface as nearly any exception
        raise ModelError(
            f"{path} is damaged, or is not a reprkit model ({type(error).__name__}: {error}). "
            "Restore it from a copy, or fit it again."
        ) from error


def _steps(manifest: dict[str, Any], path: object) -> list[Step]:
    if manifest["format"] > FORMAT:
        raise ModelError(
            f"{path} has the newer format version {manifest['format']}, and this reprkit reads up "
            f"to {FORMAT}. Upgrade reprkit."
        )
    for name, origin in manifest["plugins"].items():
        if name not in registry().steps:
            raise ModelError(
                f"{path} needs the step '{name}' from {' '.join(origin.values()).strip()}, "
                "which is not loaded. Install or register that plugin first."
            )
    try:
        return build_chain(manifest["config"]["steps"])
    except ConfigError as error:
        raise ModelError(f"{path} does not fit the installed steps: {error}") from None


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


def _origin(step: Step) -> dict[str, str]:
    if step.name not in registry().steps:
        raise ModelError(
            f"A model names its steps, and {step.name} has no registry name. "
            "Register it as a plugin before building the pipeline."
        )
    return registry().steps.origin(step.name)._asdict()


def _check_parameters(step: Step) -> None:
    for name, value in step.parameters.items():
        parameter = step.schema()[name]
        try:
            parameter.read(json.loads(json.dumps(parameter.write(value))))
        except (TypeError, ReprkitError) as error:
            raise ModelError(
                f"Step '{step.name}' cannot be saved, for its parameter '{name}': {error}"
            ) from None


def _packed_state(step: Step, steps: Sequence[Step], marks: dict[str, Any], store: Any) -> Any:
    """What cannot be packed is left out if encoding does without it, as it only served to learn."""
    held = unsaveable(step.state)
    state = {name: value for name, value in step.state.items() if name not in held}
    doubtful = held or (step.learns and not registry().steps.origin(step.name).is_built_in)
    vital = any(name.endswith("_") or marks["steps"][-1] == probe.NO_OUTPUT for name in held)
    if vital or (doubtful and probe.first_change(_reloaded(steps, step, state), marks)):
        causes = [f"its state holds {kind}, in '{name}'" for name, kind in held.items()]
        raise ModelError(
            f"Step '{step.name}' cannot be saved: "
            f"{', and '.join(causes) or 'it keeps what it learns outside its state'}. "
            "State must be arrays, Strings, or plain values such as lists and dicts. "
            "Build anything else from those in a functools.cached_property."
        )
    return pack(state, store)


def _reloaded(steps: Sequence[Step], step: Step, state: dict[str, Any]) -> list[Step]:
    """The chain, in which one step has nothing but its parameters and this state."""

    def swapped(one: Step) -> Step:
        if isinstance(one, Union):
            return Union({key: _reloaded(part, step, state) for key, part in one.branches.items()})
        if one is step:
            one = step.unfitted()
            one.restore(state)
        return one

    return list(map(swapped, steps))


@functools.cache
def _library_versions() -> dict[str, str]:
    return {library: metadata.version(library) for library in _LIBRARIES}
