"""Checks a whole config, and builds the graph of each of its combinations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from reprkit.config.chain import build_graph
from reprkit.config.including import resolved
from reprkit.config.inherited import Inherited
from reprkit.config.source import Config, ConfigSource, load_plugins
from reprkit.config.sweep import expand
from reprkit.errors import ConfigError, suggest
from reprkit.languages import language_name
from reprkit.located import is_null, where
from reprkit.steps import Parameter, StepGraph

_KEYS = ("name", "language", "plugins", "steps", "matrix")


class Combination(NamedTuple):
    name: str
    graph: StepGraph
    variables: dict[str, Any]
    """The value, or its label, of each variable of the sweep that it uses."""


def read_graphs(source: ConfigSource, language: str | None = None) -> dict[str, StepGraph]:
    """The graph of each combination of a config, by name. Without `matrix` there is one."""
    return {one.name: one.graph for one in read_sweep(source, language)}


def read_sweep(
    source: ConfigSource, language: str | None = None, seed: int | None = None
) -> Iterator[Combination]:
    """Each combination of a config.

    Args:
        source: A bundled name, a YAML path or a dict.
        language: The corpus's, for a config that names none. A step that lacks it is left out.
        seed: For each step that takes one and is given none.
    """
    config = resolved(source)
    content, place = config.content, config.place
    for key in content:
        if key not in _KEYS:
            raise ConfigError(f"unknown key '{key}'. {suggest(key, _KEYS)}", where(key) or place)
    if "steps" not in content:
        raise ConfigError("there is no `steps`. Add one, such as `steps: [tokenize]`.", place)
    name = config.name if is_null(content.get("name")) else str(content["name"])
    inherited = Inherited(fallback=language and language_name(language), seed=seed)
    for label, variables, steps in expand(content["steps"], content.get("matrix"), place):
        # Again, as a variable may name what to include.
        one = resolved(replace(config, content={**content, "steps": steps, "matrix": None}))
        load_plugins(one)
        graph = build_graph(
            one.content["steps"], None, replace(inherited, configured=_language(one))
        )
        if not graph.nodes:
            raise ConfigError("`steps` is empty. Name at least one.", where(steps) or place)
        yield Combination(f"{name}[{label}]" if label else name, graph, variables)


def _language(config: Config) -> str | None:
    given = config.content.get("language")
    language = Parameter(dict, "language", str | None, None).read(given, config.place)
    try:
        return language_name(language) if language else None
    except ConfigError as error:
        raise ConfigError(error.cause, where(given) or config.place) from None
