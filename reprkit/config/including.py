"""Puts the configs that one names in their place: under `include`, and `representations`."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from reprkit.config.inherited import known_language
from reprkit.config.source import Config, ConfigSource, load_config
from reprkit.config.sweep import labelled, variable_name
from reprkit.config.yaml_files import MOST_DEPTH
from reprkit.errors import ConfigError
from reprkit.located import is_null, like, listed, show, where

MOST_INCLUDES = 1000


def resolved(source: ConfigSource) -> Config:
    """The same config, standing alone. Its `representations` are one flat list of configs."""
    return _resolved(load_config(source), ())


def _resolved(config: Config, within: tuple[Config, ...]) -> Config:
    if "steps" in config.content:
        return _Includer(config).run()
    if is_null(given := config.content.get("representations")):
        return config
    files, members = list(config.files), []
    for member in _flattened(given):
        if not isinstance(member, str | os.PathLike | Mapping):  # such as a Pipeline
            members.append(member)
            continue
        inner = _resolved(_load_within(member, (*within, config)), (*within, config))
        files += inner.files
        if "representations" not in inner.content:
            members.append(like(inner.content, {"name": inner.name, **inner.content}))
            continue
        for key in inner.content.keys() - {"representations"}:
            raise ConfigError(
                f"'{key}' belongs in an experiment. Start it with `reprkit run`, or keep only "
                "`representations`.",
                where(key) or inner.place,
            )
        members += inner.content["representations"]
    content = like(config.content, {**config.content, "representations": members})
    return replace(config, content=content, files=tuple(files))


def _flattened(given: Any) -> Iterator[Any]:
    if not isinstance(given, list | tuple):
        yield given
    elif not given:
        raise ConfigError("name at least one representation.", where(given))
    else:
        yield from (inner for member in given for inner in _flattened(member))


def _load_within(source: Any, within: tuple[Config, ...]) -> Config:
    config = load_config(source)
    for at, outer in enumerate(within):
        if config.files and outer.files and config.files[0].samefile(outer.files[0]):
            cycle = " > ".join(one.files[0].name for one in (*within[at:], config) if one.files)
            raise ConfigError(f"{config.name} includes itself: {cycle}.", where(source))
    return config


class _Includer:
    """Follows the places where a step can stand, as elsewhere `include` may be a parameter."""

    def __init__(self, config: Config) -> None:
        self.config, self.files = config, list(config.files)
        self.content = like(config.content, config.content)
        self.followed: set[str] = set()  # the variables that stand for steps

    def run(self) -> Config:
        self.content["steps"] = self.steps(self.content["steps"], (self.config,), 0)
        return replace(self.config, content=self.content, files=tuple(self.files))

    def steps(self, entry: Any, within: tuple[Config, ...], depth: int) -> Any:
        def inner(entries: Any) -> Any:
            if isinstance(entries, Mapping):
                return like(
                    entries, {key: self.steps(entries[key], within, depth + 1) for key in entries}
                )
            return like(entries, [self.steps(one, within, depth + 1) for one in entries])

        if depth > MOST_DEPTH:
            return entry  # for the sweep to refuse
        if isinstance(entry, list | tuple):
            return inner(entry)
        matrix, name = self.content.get("matrix"), variable_name(entry)
        if name and isinstance(matrix, Mapping) and name not in self.followed:
            self.followed.add(name)
            if isinstance(matrix.get(name), list | tuple | Mapping):
                given = labelled(matrix[name])  # the labels stay as short as they were
                if (values := inner(given)) != given:
                    self.content["matrix"] = like(matrix, {**self.content["matrix"], name: values})
        if not isinstance(entry, Mapping):
            return entry
        if "steps" in entry and entry.keys() <= {"steps", "weight"}:  # a branch
            return like(entry, {**entry, "steps": self.steps(entry["steps"], within, depth + 1)})
        if entry.keys() == {"union"} and isinstance(entry["union"], Mapping):
            return like(entry, {key: inner(entry[key]) for key in entry})
        if entry.keys() == {"include"} and not variable_name(entry["include"]):
            other = self.include(entry["include"], within)
            return self.steps(other.content["steps"], (*within, other), depth + 1)
        return entry

    def include(self, source: Any, within: tuple[Config, ...]) -> Config:
        """Load a config, and take over its plugins and its language."""
        place = where(source) or self.config.place
        if not isinstance(source, str | os.PathLike):
            raise ConfigError(f"include takes a bundled name or a path, not {show(source)}.", place)
        other = _load_within(source, within)
        self.files += other.files
        if len(self.files) > MOST_INCLUDES:
            raise ConfigError(f"a config may include others {MOST_INCLUDES:,} times.", place)
        if "steps" not in other.content or not is_null(other.content.get("matrix")):
            raise ConfigError(
                f"{other.name} is not one chain of steps. Include one that is.", place
            )
        if plugins := listed(other.content.get("plugins")):
            self.content["plugins"] = [*listed(self.content.get("plugins")), *plugins]
        if not is_null(language := other.content.get("language")):
            own = self.content.get("language")
            if not is_null(own) and known_language(own) != known_language(language):
                raise ConfigError(f"{other.name} is for {language}, and this for {own}.", place)
            self.content["language"] = language
        return other
