"""Fits a graph piece by piece, to the same result as one fit on everything.

Each step that learns keeps its merged tally, and learns from it anew after every piece. The steps
behind a vocabulary tally all the terms by name, since any may pass the pruning later. A step says
where it fits through the optional members `tallies`, `preserves` and `unpruned`: see docs/scale.md.
"""

import copy
from dataclasses import replace
from typing import Any

from reprkit.errors import ConfigError
from reprkit.running.fitting import fit_graph, tally_pass
from reprkit.running.shards import Shards
from reprkit.steps import ANOTHER_PASS, BatchType, Node, Step, StepGraph, Tally, Upstream
from reprkit.strings import sort_order

_KEPT = "partial_fit_"  # a learner's saved state: what it had before learning, and its tally
_LEVELS = ["nothing", "presence", "values", "anything"]


def has_tallies(graph: StepGraph) -> bool:
    """Whether the steps have been through `add_piece`."""
    return any(_KEPT in node.state for node in graph)


def add_piece(graph: StepGraph, shards: Shards) -> StepGraph:
    """The graph with the piece added to its steps' tallies. They have yet to `relearn`."""
    resuming, vocabularies = has_tallies(graph), {key for key, _ in _pairs(graph)}
    learners = [node for node in graph if node.step.learns]
    feeding = {key for node in learners for key in graph.until(node.before).nodes}
    followers = {key for _, key in _pairs(graph)}
    nodes: list[Node] = []

    def add(node: Node, shards: Shards, upstream: Upstream) -> tuple[Node, Shards]:
        """Gives the node to run on the piece, for the learners behind it to tally."""
        idle = replace(node, step=_Idle(), trusted=True)
        if not node.step.learns:
            nodes.append(node if resuming else node.prepared(upstream))
            return nodes[-1] if node.key in feeding else idle, shards
        prepared, earlier = node.state[_KEPT] if resuming else (node.prepared(upstream).state, None)
        tallier = node.restored(copy.deepcopy(prepared))
        if unpruned := getattr(tallier.step, "unpruned", None):
            tallier.step = unpruned()
        shards, total = tally_pass(tallier, shards)
        # Only a vocabulary changes what the learners behind it tally.
        if leads := node.key in vocabularies:
            tallier.fit_with(tallier.step.learn, total)
        if resuming:
            total = tallier.call(tallier.step.merge, copy.deepcopy(earlier), total)
        if node.key in followers or getattr(node.step, "order", "first_seen") != "first_seen":
            total = _sorted(total)
        nodes.append(node.restored({_KEPT: (prepared, total)}))
        return tallier if leads else idle, shards.last_pass()

    fit_graph(graph, shards, add)
    return StepGraph(nodes)


def relearn(graph: StepGraph) -> StepGraph:
    """The graph with each step fitted on its tally."""
    followers = {key for _, key in _pairs(graph)}
    fitted: list[Node] = []
    for node in graph:
        if node.step.learns:
            prepared, tally = copy.deepcopy(kept := node.state[_KEPT])
            node = node.restored({_KEPT: kept} | prepared)
            if node.key in followers:
                tally = tally.aligned(Upstream(node, fitted)([""]).names)
            if node.fit_with(node.step.learn, tally) is ANOTHER_PASS:
                raise _refusal(f"'{node.name}' reads the corpus more than once")
        fitted.append(node)
    return StepGraph(fitted)


def _sorted(tally: Any) -> Any:
    """A tally is saved with the model, and its order would spell out the first documents."""
    if type(tally) is tuple:
        return tuple(map(_sorted, tally))
    if type(tally) is dict:
        return {key: _sorted(tally[key]) for key in sorted(tally, key=repr)}
    if not isinstance(tally, Tally):
        return tally
    order = sort_order(tally.terms)
    sums = {name: values[order] for name, values in _sorted(tally.sums).items()}
    return Tally(tally.terms.take(order), sums, **_sorted(tally.totals))


class _Idle(Step):
    """Stands in for a step whose work no tally depends on."""

    def gives(self, arriving: BatchType) -> BatchType:
        return arriving

    def transform(self, *batches: Any) -> Any:
        return batches[0]


def _pairs(graph: StepGraph) -> set[tuple[str, str]]:
    """The keys of each vocabulary and each learner behind it. Refuses what tallies cannot fit."""
    pairs = set()
    for node in graph:
        if node.needs_whole_corpus:
            raise _refusal(f"'{node.name}' needs the whole corpus at once")
    for node in filter(lambda node: node.step.learns, graph):
        needed = _LEVELS.index(getattr(node.step, "tallies", "anything"))
        for earlier in graph.until(node.before):
            learners = [one for one in graph.until(earlier.key) if one.step.learns]
            if not learners or earlier.branches:
                continue
            preserved = _LEVELS.index(getattr(earlier.step, "preserves", "nothing"))
            if not hasattr(learners[0].step, "unpruned") or preserved < needed:
                raise _refusal(
                    f"'{node.name}' learns from the output of '{earlier.name}', which later "
                    "pieces would change"
                )
            pairs.add((learners[0].key, node.key))
    return pairs


def _refusal(cause: str) -> ConfigError:
    return ConfigError(
        f"partial_fit cannot give what fit would: {cause}. "
        "Call fit instead: it streams a generator or reprkit.open_corpus(path)."
    )
