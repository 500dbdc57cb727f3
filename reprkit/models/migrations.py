"""Rewrites the manifest of an older format, so that the model gives the numbers that it gave."""

from collections.abc import Iterator
from typing import Any

from reprkit.strings.patterns import without_backspace

FORMAT = 2

_FORMAT_1_BEHAVIOUR: dict[str, dict[str, Any]] = {"vectors": {"respell": False}}
"""By step, the values of newer parameters that make it do what it did in format 1."""


def migrate(manifest: dict[str, Any]) -> None:
    """Bring a manifest up to `FORMAT`, in place."""
    if manifest["format"] == 1:
        steps = _steps(manifest["config"]["steps"])
        for (name, parameters), state in zip(steps, manifest["state"], strict=True):
            if manifest["plugins"][name]["package"] == "reprkit":
                parameters.update(_FORMAT_1_BEHAVIOUR.get(name, {}))
                if isinstance(pattern := parameters.get("pattern"), str):
                    parameters["pattern"] = without_backspace(pattern)
            else:
                _add_state_names(*state["dict"])


def _steps(entries: list[Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name and the parameters of each step that has a state."""
    for at, entry in enumerate(entries):
        entries[at] = {entry: {}} if isinstance(entry, str) else entry
        ((name, content),) = entries[at].items()
        if name == "union":
            for branch in content.values():
                yield from _steps(branch)
        else:
            yield name, content


def _add_state_names(names: list[str], values: list[Any]) -> None:
    """A plugin's state could have any name. Now `counts` is also there as `counts_`."""
    for at in reversed(range(len(names))):
        renamed = f"{names[at].strip('_')}_"
        if renamed not in names:
            names.insert(at, renamed)
            values.insert(at, values[at])
