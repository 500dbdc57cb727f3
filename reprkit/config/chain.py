"""Builds the steps that a config names, and connects each to the one before."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from reprkit.batches import Matrix, Texts
from reprkit.discovery import registry
from reprkit.errors import ConfigError, ReprkitError, suggest
from reprkit.located import is_null, show, where
from reprkit.steps import Step, Union
from reprkit.steps.step import BatchType


def build_chain(
    entries: Any, place: str = "steps", arriving: BatchType = Texts, goal: BatchType | None = None
) -> list[Step]:
    """The steps of a config's list, with the default bridges put in where they are needed.

    An entry may also be a step that is already built, which needs no registry name.
    """
    if not isinstance(entries, list | tuple):
        raise ConfigError(
            f"steps must be a list, such as [lowercase, tokenize], not {show(entries)}.",
            where(entries) or place,
        )
    chain: list[Step] = []
    for entry, here in _placed(entries, place):
        name, parameters = _name_and_parameters(entry, here)
        if name == "union":
            steps = _union(parameters, here, arriving)
        else:
            step = _named(entry) if isinstance(entry, Step) else _step(name, parameters, here)
            bridges = _bridges(arriving, set(step.signature()))
            if bridges is None:
                raise ConfigError(_misfit(step, arriving, chain), here)
            if bridges and step.follows:
                bridges = build_chain([step.follows], here, arriving)
            steps = [*bridges, step]
        chain += steps
        arriving = output_type(steps, arriving)
    if goal:
        bridges = _bridges(arriving, {goal})
        if bridges is None:
            cause = f"this must end in a {goal.__name__}, but it gives {arriving.__name__}."
            raise ConfigError(cause, where(entries) or place)
        chain += bridges
    return chain


def output_type(chain: list[Step], arriving: BatchType = Texts) -> BatchType:
    """What comes out of a connected chain."""
    for step in chain:
        arriving = Matrix if isinstance(step, Union) else step.gives(arriving) or arriving
    return arriving


def _placed(entries: Any, place: str) -> Iterator[tuple[Any, str]]:
    """Each step with its place. An inner list, as a variable may give, is spliced in."""
    for index, entry in enumerate(entries):
        here = where(entry) or f"{place}[{index}]"
        if isinstance(entry, list | tuple):
            yield from _placed(entry, here)
        elif not is_null(entry):
            yield entry, here


def _name_and_parameters(entry: Any, place: str) -> tuple[Any, Any]:
    if isinstance(entry, Union):
        return "union", entry.branches
    if isinstance(entry, str | Step):
        return entry, {}
    if not isinstance(entry, Mapping) or len(entry) != 1:
        keys = f" with the keys {', '.join(map(str, entry))}" if isinstance(entry, Mapping) else ""
        raise ConfigError(
            f"a step is a name, or a map from one name to its parameters, not {show(entry)}{keys}. "
            "Indent the parameters under the name, or write name: {parameter: value}.",
            place,
        )
    ((name, parameters),) = entry.items()
    if is_null(parameters):
        return name, {}
    if not isinstance(parameters, Mapping):
        shape = "{branch: [steps]}" if name == "union" else "{parameter: value}"
        raise ConfigError(f"write {name}: {shape}, not {show(parameters)}.", place)
    return name, parameters


def _step(name: Any, parameters: Mapping[Any, Any], place: str) -> Step:
    steps = registry().steps
    if name not in steps:
        raise ConfigError(
            f"unknown step '{name}'. {suggest(name, [*steps, 'union'])} "
            "`reprkit steps` lists the installed ones.",
            place,
        )
    kind = steps[name]
    try:
        step: Step = kind(**{k if isinstance(k, str) else str(k): v for k, v in parameters.items()})
    except ConfigError as error:
        raise ConfigError(f"{name}: {error.cause}", error.place or place) from None
    except (ReprkitError, ValueError) as error:
        raise ConfigError(f"{name}: {error}", place) from error
    return step.named(str(name), trusted=steps.origin(name).is_built_in)


def _named(step: Step) -> Step:
    """A step given as an object, under its registry name if it has one."""
    steps = registry().steps
    for name, kind in steps.unambiguous().items():
        if kind is type(step):
            return step.named(name, trusted=steps.origin(name).is_built_in)
    return step


def _union(branches: Mapping[Any, Any], place: str, arriving: BatchType) -> list[Step]:
    if not branches:
        raise ConfigError("a union needs branches: union: {name: [steps], ...}.", place)
    chains = {
        str(name): build_chain(entries, where(name) or f"{place}.{name}", arriving, Matrix)
        for name, entries in branches.items()
    }
    # Branches that all begin with the same stateless step, as a rule `tokenize`, share it.
    shared = []
    while all(chains.values()) and len(chains) > 1:
        first, *others = (chain[0] for chain in chains.values())
        if first.learns or any(step.to_config() != first.to_config() for step in others):
            break
        shared.append(first)
        chains = {name: chain[1:] for name, chain in chains.items()}
    return [*shared, Union(chains)]


def _bridges(arriving: BatchType, wanted: set[BatchType]) -> list[Step] | None:
    """The shortest series of default bridges to one of the wanted types."""
    if arriving in wanted:
        return []
    # Installing a plugin must not change what an existing config means, so built-ins come first.
    bridges = [offer for offer in registry().steps.offers() if offer.thing.bridge]
    bridges.sort(key=lambda offer: (not offer.origin.is_built_in, offer.name))
    routes: dict[BatchType, list[str]] = {arriving: []}
    queue = deque([arriving])
    while queue:
        kind = queue.popleft()
        if kind in wanted:
            return [_step(name, {}, "a default step") for name in routes[kind]]
        for name, step, _ in bridges:
            gives = step.signature().get(kind)
            if gives and gives not in routes:
                routes[gives] = [*routes[kind], name]
                queue.append(gives)
    return None


def _misfit(step: Step, arriving: BatchType, before: list[Step]) -> str:
    takes = step.signature().keys()
    cause = f"'{step.name}' takes {' or '.join(kind.__name__ for kind in takes)}"
    if not before:
        return f"{cause}, but it is given {arriving.__name__}."
    rivals = [s for s in before if not isinstance(s, Union) and takes & s.signature().keys()]
    return (
        f"{cause}, but '{before[-1].name}' before it gives {arriving.__name__}. "
        f"Move it before '{(rivals or before)[-1].name}'."
    )
