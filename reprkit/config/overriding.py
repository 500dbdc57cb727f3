"""Changes values of a config or an experiment, by their dotted keys."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from reprkit.config.including import resolved
from reprkit.config.source import Config, ConfigSource, load_config
from reprkit.config.yaml_files import read_value
from reprkit.errors import ConfigError, suggest
from reprkit.located import Scalar, is_null, located

PLACE = "--set"
_OF_CONFIGS = "steps", "matrix", "language"  # in a plain list of configs, these go to each


def read_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From `key=value`, where the value is YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or key in overrides:
            raise ConfigError(f"write each key once, as key=value, not {assignment!r}.", PLACE)
        overrides[key.strip()] = read_value(value, f"{PLACE} {key}")
    return overrides


def overridden(source: ConfigSource, overrides: Mapping[str, Any]) -> Config:
    """A config that stands alone, with these values in place of its own.

    A key leads through maps by name, and through lists by name or by position from 0. One that
    starts with a step's name, as `tfidf.tf` does, changes every step of that name. A key that is
    new is added, for whatever reads the config to accept or refuse.
    """
    config = load_config(source)
    for key, value in sorted(overrides.items(), key=lambda pair: "." in pair[0]):
        config = resolved(config) if "." in key else config
        content, place = located(config.content), f"{PLACE} {key}"
        path = [Scalar.of(name, place) for name in key.split(".")]
        starts = [content]
        if path[0] in _OF_CONFIGS and content.keys() == {"representations"}:
            starts = content["representations"]
        elif len(path) > 1 and path[0] not in {*content, "matrix", "task"}:
            starts = [_opened(*spot) for spot in _entries(content) if _name(*spot) == path[0]]
            if not starts:
                known = {*content, *filter(None, (_name(*spot) for spot in _entries(content)))}
                raise ConfigError(f"there is no '{path[0]}'. {suggest(path[0], known)}", place)
        for start in starts:
            _assign(start, path, located(value))
        config = replace(config, content=content)
    return resolved(config)


def _assign(node: Any, path: list[Scalar], value: Any, in_corpora: bool = False) -> None:
    name, *rest = path
    key: Any = name
    if isinstance(node, list):
        names = [_name(node, at) or str(at) for at in range(len(node))]
        if name in names and not name.isdigit():
            for at in (at for at, own in enumerate(names) if own == name):
                entry = _opened(node, at)
                _assign(entry, path if name in entry else rest or path, value)
            return
        if not name.isdecimal() or (key := int(name)) >= len(node):
            raise ConfigError(f"there is no '{name}'. {suggest(name, names)}", name.place)
    elif rest and is_null(node.get(name)):
        node[name] = {}
    if rest:
        _assign(_opened(node, key, in_corpora or key == "corpus"), rest, value, key == "corpora")
    else:
        node[key] = value


def _opened(holder: Any, key: Any, is_corpus: bool = False) -> Any:
    """What is there, as something to assign into: a bare `tfidf` becomes `tfidf: {}`."""
    if not isinstance(holder[key], list | dict):
        holder[key] = {"path": holder[key]} if is_corpus else {holder[key]: {}}
    return holder[key]


def _name(holder: Any, key: Any) -> str | None:
    """What a list's entry is called: a step, a task, a config or a corpus."""
    entry = holder[key]
    if isinstance(entry, dict):
        entry = entry.get("name", next(iter(entry)) if len(entry) == 1 else None)
    return entry if isinstance(entry, str) else None


def _entries(node: Any, among_steps: bool = False) -> Iterator[tuple[Any, Any]]:
    """The holder and key of whatever may be a step, however deep."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        item = node[key]
        is_step = isinstance(node, list) or (isinstance(item, dict) and len(item) == 1)
        if among_steps and is_step:
            yield node, key
        if isinstance(item, list | dict):
            yield from _entries(item, among_steps or key in ("steps", "matrix"))
