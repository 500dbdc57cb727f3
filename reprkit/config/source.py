"""Finds a config by name, path or content, and checks all of it."""

import functools
import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, TypeAlias

from reprkit.config.chain import build_graph
from reprkit.config.language import Languages
from reprkit.config.sweep import expand
from reprkit.config.yaml_reader import read_yaml
from reprkit.discovery import load_plugin
from reprkit.errors import ConfigError, PluginError, suggest
from reprkit.files import expanded
from reprkit.languages import language_name
from reprkit.located import is_null, show, where
from reprkit.steps import Parameter, StepGraph

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
_KEYS = ("name", "language", "plugins", "steps", "matrix")


@functools.cache
def bundled_configs() -> dict[str, Path]:
    """The YAML files that come with reprkit, by name."""
    folder = Path(str(resources.files("reprkit_configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def load_config(source: ConfigSource) -> tuple[str, str, Mapping[str, Any]]:
    """A config's name, its place for error messages, and its content."""
    if isinstance(source, Mapping):
        return "custom", where(source) or "config", source
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(
            f"A config is a bundled name, a YAML path or a dict, not {show(source)}. "
            "Write a list of steps as {'steps': [...]}."
        )
    bundled = bundled_configs()
    if isinstance(source, str) and source in bundled:
        return _load_bundled(source)
    path = expanded(source)  # which reads "" as "."
    if not source or not os.path.exists(path):  # noqa: PTH110 (`Path` raises if overlong)
        raise ConfigError(
            f"'{source}' is neither a file nor a bundled config. {suggest(source, bundled)}"
        )
    content = read_yaml(path)
    if not isinstance(content, Mapping):
        cause = f"a config is a map, such as `steps: [lowercase, tokenize]`, not {show(content)}."
        raise ConfigError(cause, where(content) or f"{path}:1")
    return path.stem, where(content) or str(path), content


@functools.cache
def _load_bundled(name: str) -> tuple[str, str, Mapping[str, Any]]:
    return load_config(bundled_configs()[name])


def read_graphs(source: ConfigSource, language: str | None = None) -> dict[str, StepGraph]:
    """The graph of each combination of a config, by name. Without `matrix` there is one.

    `language` is that of the corpus, for a config that names none. A step that has nothing for it
    is left out.
    """
    name, place, content = load_config(source)
    for key in content:
        if key not in _KEYS:
            raise ConfigError(f"unknown key '{key}'. {suggest(key, _KEYS)}", where(key) or place)
    if "steps" not in content:
        raise ConfigError("there is no `steps`. Add one, such as `steps: [tokenize]`.", place)
    load_plugins(content, place)
    if not is_null(content.get("name")):
        name = str(content["name"])
    languages = Languages(_language(content, place), fallback=language and language_name(language))
    graphs = {}
    for label, steps in expand(content["steps"], content.get("matrix"), place):
        if not (graph := build_graph(steps, languages=languages)).nodes:
            raise ConfigError("`steps` is empty. Name at least one.", where(steps) or place)
        graphs[f"{name}[{label}]" if label else name] = graph
    return graphs


def _language(content: Mapping[str, Any], place: str) -> str | None:
    given = content.get("language")
    language = Parameter(dict, "language", str | None, None).read(given, place)
    try:
        return language_name(language) if language else None
    except ConfigError as error:
        raise ConfigError(error.cause, where(given) or place) from None


def load_plugins(content: Mapping[str, Any], place: str) -> None:
    """Run the Python files that a config lists under `plugins`."""
    if (listed := content.get("plugins")) is None:
        return
    paths = Parameter(dict, "plugins", list[Path] | Path | None, None).read(listed, place)
    for path in [paths] if isinstance(paths, Path) else paths or []:
        try:
            load_plugin(path)
        except PluginError as error:
            raise PluginError(f"{where(listed) or place}: {error}") from error
