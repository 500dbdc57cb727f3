"""The representations to compare, and the task to compare them on, from what the user wrote."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reprkit.batches import Matrix
from reprkit.config import build_graph, bundled_configs, load_config, read_graphs
from reprkit.discovery import registry
from reprkit.errors import ConfigError, suggest
from reprkit.experiments.tasks import Task
from reprkit.files import expanded
from reprkit.located import Scalar, is_null, show, where
from reprkit.steps import StepGraph

DEFAULT_SET = "standard"


class Candidates(NamedTuple):
    graphs: dict[str, StepGraph]
    unfit: dict[str, str]
    """Why each of the others cannot be compared."""
    files: list[Path]
    """The configs that were read."""


def read_candidates(configs: Any) -> Candidates:
    """Every graph of the configs under a name of its own, extended to end in a matrix."""
    found = Candidates({}, {}, [])
    for wanted, graph in _graphs(DEFAULT_SET if configs is None else configs, (), found.files):
        name, number = wanted, 1
        while name in found.graphs or name in found.unfit:
            number += 1
            name = f"{wanted}#{number}"
        try:
            found.graphs[name] = build_graph(graph.entries(lambda node: node), Matrix)
        except ConfigError:
            found.unfit[name] = (
                f"It gives {graph.output_type.__name__}, and a comparison needs one row for each "
                "document. End it in a step that gives a Matrix; `reprkit steps` lists them."
            )
    return found


def _graphs(
    source: Any, within: tuple[str, ...], files: list[Path]
) -> Iterator[tuple[str, StepGraph]]:
    if isinstance(source, list | tuple):
        if not source:
            raise ConfigError("name at least one representation.", where(source))
        for item in source:
            yield from _graphs(item, within, files)
        return
    if hasattr(source, "resolved_config"):
        yield source.name, source.graph
        return
    config = _located(source)
    if isinstance(config, str | os.PathLike):
        files.append(Path(config))
    try:
        _, place, content = load_config(config)
    except ConfigError as error:
        raise ConfigError(error.cause, error.place or where(source)) from None
    if "representations" not in content:
        yield from read_graphs(config).items()
        return
    if place in within:
        raise ConfigError("this list of representations includes itself.", where(source) or place)
    for key in content.keys() - {"representations"}:
        raise ConfigError(
            f"'{key}' belongs in an experiment. Start it with `reprkit run`, or keep only "
            "`representations`.",
            where(key) or place,
        )
    yield from _graphs(content["representations"], (*within, place), files)


def _located(source: Any) -> Any:
    """A path in a YAML file starts at that file's folder."""
    if not isinstance(source, Scalar):
        return source
    return str(source) if source in bundled_configs() else source.folder / expanded(source)


def read_task(given: Any) -> tuple[str, Task]:
    """A task is written as a step is: a name, or a map from one name to its parameters."""
    if isinstance(given, Task):
        return type(given).__name__.lower(), given
    name, parameters = given, None
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, parameters),) = given.items()
    if not isinstance(name, str) or not (is_null(parameters) or isinstance(parameters, Mapping)):
        raise ConfigError(
            f"a task is a name, or name: {{parameter: value}}, not {show(given)}.", where(given)
        )
    tasks = registry().tasks
    if name not in tasks:
        raise ConfigError(f"unknown task '{name}'. {suggest(name, tasks)}", where(name))
    try:
        return str(name), tasks[name](**(parameters or {}))
    except ConfigError as error:
        raise ConfigError(f"{name}: {error.cause}", error.place or where(name)) from None
