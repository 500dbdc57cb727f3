"""Fits a graph: one pass over the shards for each step that learns."""

from collections.abc import Callable, Iterable, Set
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from reprkit.batches import Matrix, Texts
from reprkit.errors import InputError, ReprkitError
from reprkit.memory import require_memory
from reprkit.running.shards import Shard, Shards
from reprkit.steps import ANOTHER_PASS, SOURCE, Node, StepGraph, Upstream

Fitter: TypeAlias = Callable[[Node, Shards, Upstream], tuple[Node, Shards]]

_BYTES_PER_TOKEN, _BYTES_PER_VALUE = 6, 12


def fit_node(node: Node, shards: Shards, upstream: Upstream) -> tuple[Node, Shards]:
    """The node with a fitted instance, and the shards, which it has yet to transform."""
    node = node.prepared(upstream)
    if node.needs_whole_corpus:
        shards, whole = _gather(node, shards)
        labels = [whole.labels] if node.step.needs_labels else []
        while node.fit_with(node.step.learn, whole.batch, *labels) is ANOTHER_PASS:
            pass
    elif node.step.learns:
        shards, total = tally_pass(node, shards)
        while node.fit_with(node.step.learn, total) is ANOTHER_PASS:
            del total  # or it would stay in memory beside the next one
            shards, total = tally_pass(node, shards)
    return node, shards.last_pass()


def fit_graph(
    graph: StepGraph,
    shards: Shards,
    fit: Fitter = fit_node,
    known: Set[str] = frozenset(),
    keep: Set[str] = frozenset(),
) -> tuple[StepGraph, Shards]:
    """The fitted graph, and its output, which can be read once.

    `fit` fits one node. `known` are the keys of outputs that the shards hold already, and `keep`
    those that they should still hold afterwards.
    """
    fitted: list[Node] = []
    schedule = graph.schedule(known)
    shards = shards.map(_with_source)
    for node in graph:
        node, shards = fit(node, shards, Upstream(node, fitted))
        fitted.append(node)
        if node.key in schedule:
            shards = shards.map(partial(_run, StepGraph(fitted), schedule[node.key] | keep))
    return StepGraph(fitted), shards


def require_room(nodes: Iterable[Node], size: float) -> None:
    """Refuse a corpus of `size` bytes if a step needs all of it in memory, and it cannot fit."""
    for node in nodes:
        if node.needs_whole_corpus:
            require_memory(
                size,
                f"Step '{node.name}' needs the whole corpus at once, which",
                "Fit on a sample, then encode the whole corpus with the saved model.",
            )


def tally_pass(node: Node, shards: Shards) -> tuple[Shards, Any]:
    """The shards, kept, and the step's merged tally."""
    step = node.step

    def tally(shard: Shard) -> Any:
        if not step.needs_labels:
            return node.call(step.tally, shard.batch)
        if shard.labels is not None:
            return node.call(step.tally, shard.batch, shard.labels)
        try:  # another file of the corpus may have labels
            return node.call(step.tally, shard.batch, [None] * len(shard.batch))
        except ReprkitError:
            raise _no_labels(node) from None

    return _training_pass(node, shards, tally, partial(node.call, step.merge))


class _Total(NamedTuple):
    value: Any
    labelled: bool

    @property
    def overflowed(self) -> bool:
        return getattr(self.value, "overflowed", False)


def _training_pass(
    node: Node, shards: Shards, tally: Callable[[Shard], Any], merge: Callable[[Any, Any], Any]
) -> tuple[Shards, Any]:
    """Tally the node's input. This is the only way to it, and leaves out the held-out rows."""

    def tally_training(shard: Shard) -> _Total | None:
        batch, labels, held_out = shard.outputs[node.before], shard.labels, shard.held_out
        if not len(batch) or (held_out is not None and held_out.all()):
            return None
        if held_out is not None and held_out.any():
            rows = np.flatnonzero(~held_out)
            batch, labels = batch.take(rows), labels and [labels[row] for row in rows.tolist()]
        return _Total(tally(Shard(batch, labels)), labels is not None)

    def merge_totals(first: _Total | None, second: _Total | None) -> _Total | None:
        if first is None or second is None:
            return first or second
        return _Total(merge(first.value, second.value), first.labelled or second.labelled)

    shards, total = shards.tally(node.name, tally_training, merge_totals)
    if total is None:
        raise InputError(
            f"Step '{node.name}' has nothing to learn from: every row is a test row. "
            "Give --learn-from-all, or pass corpus.without_splits()."
        )
    if node.step.needs_labels and not total.labelled:
        raise _no_labels(node)
    return shards, total.value


def _gather(node: Node, shards: Shards) -> tuple[Shards, Shard]:
    """Stops once the shards could no longer be joined: a stream's size may not be known before."""

    def sized(shard: Shard) -> tuple[int, list[Shard]]:
        if isinstance(batch := shard.batch, Matrix):
            return _BYTES_PER_VALUE * len(batch.data), [shard]
        each = 1 if isinstance(batch, Texts) else _BYTES_PER_TOKEN
        return each * int(batch.lengths.sum()), [shard]

    def merge(total: tuple[int, list[Shard]], more: tuple[int, list[Shard]]) -> Any:
        size = total[0] + more[0]
        require_room([node], size)
        total[1].extend(more[1])
        return size, total[1]

    shards, (_, parts) = _training_pass(node, shards, sized, merge)
    return shards, Shard.concat(parts)


def _with_source(shard: Shard) -> Shard:
    return shard if shard.outputs else shard._replace(outputs={SOURCE: shard.batch})


def _run(graph: StepGraph, keep: Set[str], shard: Shard) -> Shard:
    """Take a shard through the graph's last node."""
    node = graph[graph.end]
    if len(shard.batch):
        outputs = node.run(shard.outputs, keep)
    else:  # such as an empty partition on a cluster
        outputs = {**shard.outputs, node.key: graph.until(node.key).apply(Texts([]))}
    return shard._replace(batch=outputs[node.key], outputs=outputs)


def _no_labels(node: Node) -> InputError:
    return InputError(
        f"Step '{node.name}' learns from labels, and there are none. "
        "Pass them to fit, or name their column with --label."
    )
