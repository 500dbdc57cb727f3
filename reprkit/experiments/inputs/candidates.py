"""The representations to compare, and the task to compare them on, from what the user wrote."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reprkit.batches import Matrix
from reprkit.config import Combination, Config, build_graph, read_sweep, resolved
from reprkit.corpus import Corpus
from reprkit.discovery import registry
from reprkit.errors import ConfigError, suggest
from reprkit.experiments.tasks import Task
from reprkit.heads import split_head
from reprkit.located import is_null, show, where
from reprkit.steps import StepGraph, paths_in

DEFAULT_SET = "standard"
LARGE_SWEEP = 10


class Candidates(NamedTuple):
    graphs: dict[str, StepGraph]
    variables: dict[str, dict[str, Any]]
    """The values that its sweep gave each."""
    left_out: dict[str, str]
    """Why each of the others cannot be compared."""
    swept: set[str]
    """Those that belong to a large sweep."""
    files: list[Path]
    """The configs, and the files that they name."""
    notes: list[str]


def read_candidates(configs: Any, language: str | None = None, seed: int = 0) -> Candidates:
    """Every graph of the configs under a name of its own, made to end in a matrix.

    `language` and `seed` are for the steps that are given none.
    """
    listed = as_set(configs)
    found = Candidates({}, {}, {}, set(), list(listed.files), [])
    for config in listed.content["representations"]:
        sweep = list(_combinations(config, language, seed))
        for wanted, whole, variables in sweep:
            name, number = wanted, 1
            while name in found.variables:
                number += 1
                name = f"{wanted}#{number}"
            graph, head = split_head(whole)
            found.variables[name] = variables
            found.files.extend(paths_in([node.parameters for node in graph]))
            if head:
                found.notes.append(f"The task's head takes the place of {name}'s '{head.name}'.")
            if len(sweep) >= LARGE_SWEEP:
                found.swept.add(name)
            try:
                found.graphs[name] = build_graph(graph.entries(lambda node: node), Matrix)
            except ConfigError:
                found.left_out[name] = (
                    f"It gives {graph.output_type.__name__}, and a comparison needs one row for "
                    "each document. End it in a step that gives a Matrix; see `reprkit steps`."
                )
    return found


def as_set(configs: Any) -> Config:
    """One config that lists all of these under `representations`, or else the default ones."""
    return resolved({"representations": DEFAULT_SET if configs is None else configs})


def _combinations(config: Any, language: str | None, seed: int) -> Iterator[Combination]:
    if isinstance(config, Mapping):
        yield from read_sweep(config, language, seed)
    elif hasattr(config, "resolved_config"):
        yield Combination(config.name, config.graph, {})
    else:
        name = getattr(config, "__name__", type(config).__name__)
        yield from read_sweep({"name": name, "steps": [config]}, language, seed)


def read_task(given: Any) -> tuple[str, Task] | None:
    """A task is written as a step is: a name, or a map from one name to its parameters.

    None stands for the one that suits the corpus.
    """
    if is_null(given):
        return None
    if isinstance(given, Task):
        names = {task: name for name, task in registry().tasks.unambiguous().items()}
        return names.get(type(given), type(given).__name__.lower()), given
    name, parameters = given, None
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, parameters),) = given.items()
    if not isinstance(name, str) or not (is_null(parameters) or isinstance(parameters, Mapping)):
        raise ConfigError(
            f"a task is a name, or name: {{parameter: value}}, not {show(given)}.", where(given)
        )
    place, tasks = where(name), registry().tasks
    if name not in tasks:
        raise ConfigError(f"unknown task '{name}'. {suggest(name, tasks)}", place)
    try:
        return str(name), tasks[name](**parameters if isinstance(parameters, Mapping) else {})
    except ConfigError as error:
        raise ConfigError(f"{name}: {error.cause}", error.place or place) from None


def task_for(corpus: Corpus) -> str:
    """The name of the task that the corpus's target calls for."""
    if corpus.collection:
        return "retrieval"
    corpus.check_target()
    if corpus.target_type == "number":
        return "similarity" if corpus.is_pairs else "regression"
    return {"class": "classification", "classes": "multilabel", None: "neighbors"}[
        corpus.target_type
    ]
