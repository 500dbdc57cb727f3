"""Builds the steps that a config names, and connects them into a graph."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from reprkit.batches import Matrix, Texts
from reprkit.config.inherited import Inherited, Named, known_language, spelled_for, wants_language
from reprkit.discovery import registry
from reprkit.errors import ConfigError, PluginError, ReprkitError, suggest
from reprkit.estimators import tags_of
from reprkit.located import is_null, show, where
from reprkit.steps import (
    SOURCE,
    BatchType,
    Node,
    Step,
    StepGraph,
    Union,
    parameters_of,
    signature_of,
)
from reprkit.steps.parameters import read_parameters
from reprkit.steps.union import Weight


class _Link(NamedTuple):
    """A step of a chain, with the chains of its branches if it is a union."""

    node: Node
    branches: Mapping[str, list["_Link"]] = {}


class _Weighted:
    """The long form of a union's branch."""

    weight: Weight = 1.0


def build_graph(
    entries: Any, goal: BatchType | None = None, inherited: Inherited | None = None
) -> StepGraph:
    """The graph of a config's `steps`, with default bridges wherever they are needed.

    An entry may also be a `Step`, which needs no registry name, or a `Node` of another graph.
    With a `goal`, bridges are added until the graph gives that batch type.
    """
    chain = _chain(entries, "steps", Texts, goal, inherited or Inherited())
    return StepGraph(_connected(chain, SOURCE, ""))


def _connected(chain: list[_Link], before: str, prefix: str) -> Iterator[Node]:
    """The nodes with their keys and inputs. The second step of a name gets `_2`, and so on."""
    seen: Counter[str] = Counter()
    for node, branches in chain:
        seen[node.name] += 1
        key = prefix + node.name + (f"_{seen[node.name]}" if seen[node.name] > 1 else "")
        ends = dict.fromkeys(branches, before)
        for name, branch in branches.items():
            for inner in _connected(branch, before, f"{key}__{name}__"):
                ends[name] = inner.key
                yield inner
        yield replace(node, key=key, before=before, branches=ends)
        before = key


def _chain(
    entries: Any, place: str, arriving: BatchType, goal: BatchType | None, inherited: Inherited
) -> list[_Link]:
    if not isinstance(entries, list | tuple):
        raise ConfigError(
            f"steps must be a list, such as [lowercase, tokenize], not {show(entries)}.",
            where(entries) or place,
        )
    chain: list[_Link] = []
    inherited = inherited.within(_languages_named(entries, place))
    for entry, here in _placed(entries, place):
        name, parameters = _name_and_parameters(entry, here)
        if name == "union":
            chain += _union(parameters, here, arriving, inherited)
            arriving = Matrix
            continue
        is_object = isinstance(entry, Step | Node)
        node = _given(entry) if is_object else _inheriting(name, parameters, here, inherited)
        if node is None:
            continue
        bridges = _bridges(arriving, set(signature_of(type(node.step))))
        if bridges is None:
            raise ConfigError(_misplaced(node, arriving, chain), here)
        if bridges and _bridge_itself(chain, set(signature_of(type(node.step)))):
            bridges, arriving = [], Matrix
        if bridges and node.step.follows:
            bridges = _chain([node.step.follows], here, arriving, None, inherited)
        for link in (*bridges, _Link(node)):
            chain.append(link)
            arriving = link.node.step.gives(arriving) or arriving
    if goal:
        bridges = _bridges(arriving, {goal})
        if bridges is None:
            cause = f"this must end in a {goal.__name__}, but it gives {arriving.__name__}."
            raise ConfigError(cause, where(entries) or place)
        chain += [] if bridges and _bridge_itself(chain, {goal}) else bridges
    return chain


def _bridge_itself(chain: list[_Link], wanted: set[BatchType]) -> bool:
    """Have the last step give a wanted matrix itself, if it names the parameters for that."""
    if not chain or Matrix not in wanted:
        return False
    last = chain[-1].node
    if settings := getattr(last.template, "as_matrix", None):
        step = type(last.template)(**last.parameters | settings)
        chain[-1] = _Link(_named(step, last.name, last.trusted))
    return bool(settings)


def _placed(entries: Any, place: str) -> Iterator[tuple[Any, str]]:
    """Each step with its place. An inner list, as a variable may give, is spliced in."""
    for index, entry in enumerate(entries):
        here = where(entry) or f"{place}[{index}]"
        if isinstance(entry, list | tuple):
            yield from _placed(entry, here)
        elif not is_null(entry):
            yield entry, here


def _name_and_parameters(entry: Any, place: str) -> tuple[Any, Any]:
    if isinstance(entry, str | Step | Node):
        return entry, {}
    if hasattr(entry, "fit"):
        if hasattr(entry, "transform"):
            return "sklearn", {"transformer": entry}
        is_regressor = tags_of(entry() if isinstance(entry, type) else entry).regressor_tags
        return "regressor" if is_regressor else "classifier", {"model": entry}
    if callable(entry) and not isinstance(entry, type):
        return "function", {"function": entry}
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
        known = parameters_of(registry().steps[name]) if name in registry().steps else {}
        if len(required := [key for key in known if known[key].required]) == 1:
            return name, {required[0]: parameters}  # such as {column: title}
        shape = "{branch: [steps]}" if name == "union" else "{parameter: value}"
        raise ConfigError(f"write {name}: {shape}, not {show(parameters)}.", place)
    return name, parameters


def _languages_named(entries: Any, place: str) -> list[Named]:
    """Those that a chain's own steps name, or else the one on which its branches agree."""
    own: list[Named] = []
    inner: list[Named] = []
    for entry, here in _placed(entries, place) if isinstance(entries, list | tuple) else ():
        name, parameters = _name_and_parameters(entry, here)
        if name == "union":
            for key, branch in parameters.items():
                inner += _languages_named(_steps_and_settings(branch)[0], f"{here}.{key}")
        elif language := known_language(parameters.get("language")):
            own.append((name, language))
    return own or (inner if len({language for _, language in inner}) == 1 else [])


def _inheriting(
    name: Any, parameters: Mapping[Any, Any], place: str, inherited: Inherited
) -> Node | None:
    """The step with the chain's language and seed. None if it lacks the corpus's language."""
    chosen, step = inherited.chosen(name), registry().steps.get(name)
    if step and inherited.seed and "seed" in parameters_of(step):
        parameters = {"seed": inherited.seed, **parameters}
    language = chosen or inherited.fallback
    if not (language and step and wants_language(step, parameters)):
        return _node(name, parameters, place)
    try:
        return _node(name, {**parameters, "language": spelled_for(step, language)}, place)
    except ConfigError as error:
        node = _node(name, parameters, place)  # which raises if the fault lies elsewhere
        if chosen or any(taken is not made for taken, made in signature_of(step).items()):
            advice = f"It has {language} from its chain: give it its own language, or remove it."
            raise ConfigError(f"{error.cause} {advice}", error.place) from None
    inherited.leave_out(node.name)
    return None


def _node(name: Any, parameters: Mapping[Any, Any], place: str) -> Node:
    steps = registry().steps
    if name not in steps:
        raise ConfigError(
            f"unknown step '{name}'. {suggest(name, [*steps, 'union', 'include'])} "
            "`reprkit steps` lists the installed ones.",
            place,
        )
    make = steps[name]
    try:
        step: Step = make(**{k if isinstance(k, str) else str(k): v for k, v in parameters.items()})
    except ConfigError as error:
        raise ConfigError(f"{name}: {error.cause}", error.place or place) from None
    except (ReprkitError, ValueError) as error:
        raise ConfigError(f"{name}: {error}", place) from error
    return _named(step, str(name), steps.origin(name).is_built_in)


def _given(entry: Step | Node) -> Node:
    """A step that is given as an object, under its registry name if it has one."""
    if isinstance(entry, Node):
        return _named(entry.template, entry.name, entry.trusted)
    steps = registry().steps
    for name, step_class in steps.unambiguous().items():
        if step_class is type(entry):
            return _named(entry, name, steps.origin(name).is_built_in).unfitted()
    return _named(entry, type(entry).__name__, trusted=False).unfitted()


def _named(step: Step, name: str, trusted: bool) -> Node:
    if "_initialised" not in vars(step):
        raise PluginError(f"{type(step).__name__}.__init__ must call super().__init__.")
    return Node(name, step, step, trusted and not getattr(step, "runs_foreign_code", False))


def _steps_and_settings(branch: Any) -> tuple[Any, dict[Any, Any]]:
    if isinstance(branch, Mapping) and "steps" in branch:
        return branch["steps"], {key: value for key, value in branch.items() if key != "steps"}
    return branch, {}


def _union(
    branches: Mapping[Any, Any], place: str, arriving: BatchType, inherited: Inherited
) -> list[_Link]:
    if not branches:
        raise ConfigError("a union needs branches: union: {name: [steps], ...}.", place)
    chains, weights = {}, {}
    for name, branch in branches.items():
        entries, settings = _steps_and_settings(branch)
        weights[str(name)] = read_parameters(_Weighted, settings)["weight"]
        here = where(name) or f"{place}.{name}"
        chains[str(name)] = _chain(entries, here, arriving, Matrix, inherited)
    # Branches that all begin with the same stateless step, as a rule `tokenize`, share it.
    shared = []
    while all(chains.values()) and len(chains) > 1:
        first, *others = (chain[0] for chain in chains.values())
        differ = any(link.node.config() != first.node.config() for link in others)
        if differ or first.branches or first.node.step.learns:
            break
        shared.append(first)
        chains = {name: chain[1:] for name, chain in chains.items()}
    return [*shared, _Link(_named(Union(weights=weights), "union", trusted=True), chains)]


def _bridges(arriving: BatchType, wanted: set[BatchType]) -> list[_Link] | None:
    """The shortest series of default bridges to one of the wanted types."""
    if arriving in wanted:
        return []
    # Installing a plugin must not change what an existing config means, so built-ins come first.
    bridges = [offer for offer in registry().steps.offers() if offer.thing.bridge]
    bridges.sort(key=lambda offer: (not offer.origin.is_built_in, offer.name))
    routes: dict[BatchType, list[str]] = {arriving: []}
    queue = deque([arriving])
    while queue:
        reached = queue.popleft()
        if reached in wanted:
            return [_Link(_node(name, {}, "a default step")) for name in routes[reached]]
        for name, step, _ in bridges:
            gives = signature_of(step).get(reached)
            if gives and gives not in routes:
                routes[gives] = [*routes[reached], name]
                queue.append(gives)
    return None


def _misplaced(node: Node, arriving: BatchType, chain: list[_Link]) -> str:
    takes = signature_of(type(node.step)).keys()
    cause = f"'{node.name}' takes {' or '.join(taken.__name__ for taken in takes)}"
    if not chain:
        return f"{cause}, but it is given {arriving.__name__}."
    before = [link.node for link in chain]
    rivals = [other for other in before if takes & signature_of(type(other.step)).keys()]
    return (
        f"{cause}, but '{before[-1].name}' before it gives {arriving.__name__}. "
        f"Move it before '{(rivals or before)[-1].name}'."
    )
