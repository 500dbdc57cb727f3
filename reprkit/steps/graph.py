"""A config's steps as one graph, in which a union is a node with several inputs."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from reprkit.batches import Batch, Texts, Tokens
from reprkit.steps.node import Node
from reprkit.steps.parameters import written_parameters
from reprkit.steps.step import BatchType, Step

SOURCE = ""
"""The key of the documents themselves, which the first node reads."""


class StepGraph:
    """Nodes in the order in which they run. The last one gives the graph's output.

    A node that is listed again under the same key takes the earlier one's place.
    """

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = {node.key: node for node in nodes}
        self.end = next(reversed(self.nodes), SOURCE)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes.values())

    def __getitem__(self, key: str) -> Node:
        return self.nodes[key]

    @property
    def learns(self) -> bool:
        return any(node.step.learns for node in self)

    @property
    def needs_labels(self) -> bool:
        return any(node.step.needs_labels for node in self)

    @property
    def output_type(self) -> BatchType:
        """What the graph makes of texts."""
        types: dict[str, BatchType] = {SOURCE: Texts}
        for node in self:
            arriving = types[node.inputs[0]]
            types[node.key] = node.step.gives(arriving) or arriving
        return types[self.end]

    def apply(self, batch: Batch[Any], queries: bool = False) -> Batch[Any]:
        """Take one batch of documents, or of `queries`, through the fitted steps."""
        if not len(batch):  # steps are spared that case
            blank = (
                Tokens.from_lists([[]]) if isinstance(batch, Tokens) else Texts.for_any_column([""])
            )
            return self.apply(blank, queries).part(0, 0)
        outputs = {SOURCE: batch}
        for node, inputs, last_read in self._whole_schedule:
            outputs[node.key] = node.apply(*map(outputs.__getitem__, inputs), queries=queries)
            for key in last_read:
                del outputs[key]
        return outputs[self.end]

    def encode(self, texts: list[str]) -> Batch[Any]:
        """Take a few texts through the fitted steps."""
        return self.apply(Texts(texts))

    def schedule(self, known: Container[str] = ()) -> dict[str, set[str]]:
        """The nodes to run if some outputs are `known`, each with the outputs read after it."""
        schedule, needed = {}, {self.end}
        for key, node in reversed(self.nodes.items()):
            if key in needed and key not in known:
                schedule[key] = needed
                needed = needed - {key} | {*node.inputs}
        return dict(reversed(schedule.items()))

    def reads(self, known: Collection[str]) -> set[str]:
        """Those of the `known` outputs from which a run would start."""
        inputs = {key for ran in self.schedule(known) for key in self.nodes[ran].inputs}
        return {key for key in (self.end, *inputs) if key in known}

    def until(self, end: str) -> "StepGraph":
        """A node, with all that lead to it."""
        needed = {end}
        for key, node in reversed(self.nodes.items()):
            if key in needed:
                needed.update(node.inputs)
        return StepGraph(node for node in self if node.key in needed)

    def config(self, defaults: bool = True, folder: Path | None = None) -> list[Any]:
        """The `steps` of a config in `folder`, with or without the parameters' defaults."""
        # A step without a language would take that of the others when the config is read again.
        named = any("language" in written_parameters(node.template, False) for node in self)
        return self.entries(lambda node: node.config(defaults, folder, ["language"] * named))

    def entries(
        self, write: Callable[[Node], Any], replaced: Mapping[str, Any] = MappingProxyType({})
    ) -> list[Any]:
        """The steps, nested as in a config. Each is what `write` makes of it, unless `replaced`."""

        def chain(start: str, end: str) -> list[Any]:
            return [] if end == start else [*chain(start, self[end].before), entry(self[end])]

        def entry(node: Node) -> Any:
            if node.key in replaced:
                return replaced[node.key]
            if not node.branches:
                return write(node)
            branches: dict[str, Any] = {}
            for name, end in node.branches.items():
                steps, weight = chain(node.before, end), node.parameters["weights"][name]
                branches[name] = steps if weight == 1 else {"steps": steps, "weight": weight}
            return {node.name: branches}

        return chain(SOURCE, self.end)

    @cached_property
    def _whole_schedule(self) -> list[tuple[Node, tuple[str, ...], set[str]]]:
        """Each node with its inputs, and those of them that no later node reads."""
        nodes = ((self[key], later) for key, later in self.schedule().items())
        return [(node, node.inputs, {*node.inputs} - later) for node, later in nodes]


class Upstream:
    """The fitted steps that lead to another. Call it with texts, for what they make of them."""

    def __init__(self, node: Node, earlier: Iterable[Node]) -> None:
        self._graph = StepGraph(earlier).until(node.before)

    def __call__(self, texts: list[str]) -> Any:
        return self._graph.encode(texts)

    @property
    def steps(self) -> list[Step]:
        return [node.step for node in self._graph]
