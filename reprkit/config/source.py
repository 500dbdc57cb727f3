"""Finds a config by name, path or content."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, TypeAlias

from reprkit.config.yaml_files import read_yaml
from reprkit.discovery import load_plugin
from reprkit.errors import ConfigError, PluginError, suggest
from reprkit.files import expanded
from reprkit.located import Scalar, show, where
from reprkit.steps import Parameter

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Config:
    """The content of a config or an experiment. As a path, it stands for where that came from."""

    name: str
    place: str
    """For error messages."""
    content: Mapping[str, Any]
    files: tuple[Path, ...] = ()
    """Those that it was read from, its own first."""

    def __fspath__(self) -> str:
        return str(self.files[0]) if self.files else self.name

    def __str__(self) -> str:
        return self.name


@functools.cache
def bundled_configs() -> dict[str, Path]:
    """The YAML files that come with reprkit, by name."""
    folder = Path(str(resources.files("reprkit_configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def load_config(source: ConfigSource) -> Config:
    """Read a config. A path that a YAML file names starts at that file's folder."""
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        return Config("custom", where(source) or "config", source)
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(
            f"A config is a bundled name, a YAML path or a dict, not {show(source)}. "
            "Write a list of steps as {'steps': [...]}.",
            where(source),
        )
    bundled = bundled_configs()
    if isinstance(source, str) and source in bundled:
        return _load_bundled(source)
    path = source.as_path() if isinstance(source, Scalar) else expanded(source)  # "" becomes "."
    if not source or not os.path.exists(path):  # noqa: PTH110 (`Path` raises if overlong)
        cause = f"'{source}' is neither a file nor a bundled config. {suggest(source, bundled)}"
        raise ConfigError(cause, where(source))
    content = read_yaml(path)
    if not isinstance(content, Mapping):
        cause = f"a config is a map, such as `steps: [lowercase, tokenize]`, not {show(content)}."
        raise ConfigError(cause, where(content) or f"{path}:1")
    return Config(path.stem, where(content) or str(path), content, (path,))


@functools.cache
def _load_bundled(name: str) -> Config:
    return load_config(bundled_configs()[name])


def load_plugins(config: Config) -> None:
    """Run the Python files that a config lists under `plugins`."""
    if (listed := config.content.get("plugins")) is None:
        return
    paths = Parameter(dict, "plugins", list[Path] | Path | None, None).read(listed, config.place)
    for path in [paths] if isinstance(paths, Path) else paths or []:
        try:
            load_plugin(path)
        except PluginError as error:
            raise PluginError(f"{where(listed) or config.place}: {error}") from error
