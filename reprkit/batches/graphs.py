"""Documents as graphs of their words, held in flat arrays until someone asks for one."""

import dataclasses
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from reprkit.arrays import (
    Array,
    Ids,
    Ints,
    are_below,
    are_offsets,
    concat_offsets,
    lengths_of,
    offsets_of,
    sum_runs,
    take_runs,
)
from reprkit.batches.batch import Batch
from reprkit.batches.tokens import error_in_types
from reprkit.errors import InputError
from reprkit.memory import require_memory
from reprkit.strings import Strings, StringTable

_NETWORKX_BYTES = 400  # per node or edge


@dataclass(eq=False, repr=False)
class Graphs(Batch[Any]):
    """A `networkx.DiGraph`, or `Graph`, per document. Each is built anew when it is asked for.

    Nodes are numbered through the whole batch, so the edges form one block-diagonal CSR matrix.
    """

    types: Strings
    """Distinct words, in any order. Some may be unused."""
    nodes: Ids
    """Each node's index in `types`."""
    offsets: Ints
    """Where each document starts in `nodes`, and where the last one ends."""
    counts: Array
    """How often each node's word occurs."""
    positions: Array
    """Where it first occurs among its document's tokens, from 0."""
    edge_offsets: Ints
    """Where each node's edges start in `targets`. An undirected edge is at one of its ends only."""
    targets: Ids
    """The node that each edge leads to."""
    pairs: Array
    """How many pairs of positions made each edge."""
    weights: Array
    lengths: Array
    """The number of tokens in each document: the sum of its `counts`."""
    directed: bool = True
    shortest: bool = False
    """Whether a weight is a smallest distance, so that merged edges keep the least, not the sum."""

    @classmethod
    def from_networkx(cls, graphs: Iterable[Any], directed: bool = True) -> Self:
        """From graphs whose nodes are strings. A missing `weight` or `count` is 1."""
        graphs = list(graphs)
        if any(graph.is_directed() != directed or graph.is_multigraph() for graph in graphs):
            kind = "DiGraph" if directed else "Graph"
            raise ValueError(f"with directed={directed}, each must be a {kind}")
        offsets = offsets_of([len(graph) for graph in graphs])
        nodes: list[Any] = []
        edges: list[Any] = []
        for graph in graphs:
            number = {word: len(nodes) + at for at, word in enumerate(graph)}
            about = enumerate(graph.nodes.values())
            nodes += [(node.get("count", 1), node.get("position", at)) for at, node in about]
            edges += [(number[a], number[b], w) for a, b, w in graph.edges.data("weight", 1)]
        counts, positions = np.array(nodes, np.int64).reshape(-1, 2).T.copy()
        sources, targets, weights = np.array(edges, np.float64).reshape(-1, 3).T.copy()
        table = StringTable()
        ids = table.add(Strings.of(chain.from_iterable(graphs)))
        return cls(
            types=table.strings,
            nodes=ids,
            offsets=offsets,
            counts=counts,
            positions=positions,
            edge_offsets=np.searchsorted(sources, np.arange(len(ids) + 1)),
            targets=targets.astype(np.int32),
            pairs=np.ones(len(edges), np.int32),
            weights=weights,
            lengths=sum_runs(counts, offsets),
            directed=directed,
        )

    @property
    def sources(self) -> Ids:
        """The node that each edge starts from."""
        return np.repeat(np.arange(len(self.nodes), dtype=np.int32), lengths_of(self.edge_offsets))

    @property
    def edge_bounds(self) -> Ints:
        """Where each document starts in `targets`, and where the last one ends."""
        return self.edge_offsets[self.offsets]

    def with_weights(self, weights: Array | int) -> Self:
        """The same edges with a weight each, or all with the same one."""
        if isinstance(weights, int):
            weights = np.broadcast_to(weights, self.targets.shape)
        return dataclasses.replace(self, weights=weights, shortest=False)

    def corpus_graph(self) -> Any:
        """The union of all the documents' graphs, as one networkx graph."""
        return self.merged()[0] if len(self) else self._blank()

    def label_graphs(self, labels: Iterable[Hashable]) -> dict[Any, Any]:
        """A networkx graph for each label: the union of its documents' graphs."""
        labels = list(labels)
        return dict(zip(dict.fromkeys(labels), self.merged(labels), strict=True))

    def merged(self, labels: Sequence[Hashable] | None = None) -> Self:
        """One graph for each label, in order of first appearance, or else one in all.

        Counts and weights add up, and positions run on from one document to the next.
        """
        labels = [None] * len(self) if labels is None else labels
        if len(labels) != len(self):
            raise InputError(f"There are {len(labels):,} labels for {len(self):,} graphs.")
        numbers: dict[Hashable, int] = {}
        groups = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)
        graphs = self.take(np.argsort(groups, kind="stable")) if len(numbers) > 1 else self
        groups.sort()
        bounds = np.searchsorted(groups, np.arange(len(numbers) + 1))
        sizes, before = lengths_of(graphs.offsets), offsets_of(graphs.lengths)

        # A word keeps its first node in each group.
        keys = np.repeat(groups, sizes) * len(self.types) + graphs.nodes
        _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
        kept = np.sort(firsts)
        renumbered = np.searchsorted(kept, firsts)[same]
        positions = graphs.positions + np.repeat(before[:-1] - before[bounds[groups]], sizes)

        a, b = renumbered[graphs.sources], renumbered[graphs.targets]
        if not self.directed:
            a, b = np.minimum(a, b), np.maximum(a, b)
        edges, edge_of = np.unique(a << 32 | b, return_inverse=True)  # both ends in one number
        return dataclasses.replace(
            self,
            nodes=graphs.nodes[kept],
            offsets=np.searchsorted(kept, graphs.offsets[bounds]),
            counts=_combined(graphs.counts, renumbered, len(kept)),
            positions=positions[kept],
            edge_offsets=np.searchsorted(edges >> 32, np.arange(len(kept) + 1)),
            targets=(edges & 0xFFFFFFFF).astype(np.int32),
            pairs=_combined(graphs.pairs, edge_of, len(edges)),
            weights=_combined(graphs.weights, edge_of, len(edges), least=self.shortest),
            lengths=lengths_of(before[bounds]),
        )

    def item(self, row: int) -> Any:
        first, last = self.offsets[row : row + 2]
        starts = self.edge_offsets[first : last + 1]
        edges = slice(starts[0], starts[-1])
        require_memory(
            _NETWORKX_BYTES * int(last - first + starts[-1] - starts[0]),
            f"A networkx graph of {starts[-1] - starts[0]:,} edges",
            "Lower the window, or drop stop words.",
        )
        words = np.array(self.types.take(self.nodes[first:last]).tolist(), object)
        counts, positions = self.counts[first:last].tolist(), self.positions[first:last].tolist()
        about = ({"count": c, "position": p} for c, p in zip(counts, positions, strict=True))
        ends = np.repeat(words, lengths_of(starts)), words[self.targets[edges] - first]
        graph = self._blank()
        graph.add_nodes_from(zip(words, about, strict=True))
        graph.add_weighted_edges_from(zip(*ends, self.weights[edges].tolist(), strict=True))
        return graph

    def take(self, rows: Array) -> Self:
        nodes, offsets = take_runs(self.offsets, rows)
        edges, edge_offsets = take_runs(self.edge_offsets, nodes)
        shifts = np.repeat(offsets[:-1] - self.offsets[:-1][rows], np.diff(edge_offsets[offsets]))
        return dataclasses.replace(
            self,
            nodes=self.nodes[nodes],
            offsets=offsets,
            counts=self.counts[nodes],
            positions=self.positions[nodes],
            edge_offsets=edge_offsets,
            targets=(self.targets[edges] + shifts).astype(np.int32),
            pairs=self.pairs[edges],
            weights=self.weights[edges],
            lengths=self.lengths[rows],
        )

    @classmethod
    def concat(cls, batches: list[Self]) -> Self:
        first = batches[0]
        if len(batches) == 1:
            return first
        if any(batch.directed != first.directed for batch in batches):
            raise InputError("Directed and undirected graphs cannot be in one batch.")
        table = StringTable()
        nodes = np.concatenate([table.add(batch.types).take(batch.nodes) for batch in batches])
        starts = offsets_of([len(batch.nodes) for batch in batches]).tolist()
        joined = {
            name: np.concatenate([getattr(batch, name) for batch in batches])
            for name in ("counts", "positions", "pairs", "weights", "lengths")
        }
        return cls(
            types=table.strings,
            nodes=nodes,
            offsets=concat_offsets([batch.offsets for batch in batches]),
            edge_offsets=concat_offsets([batch.edge_offsets for batch in batches]),
            targets=np.concatenate([b.targets + s for b, s in zip(batches, starts, strict=False)]),
            directed=first.directed,
            shortest=first.shortest,
            **joined,
        )

    def validation_error(self) -> str | None:
        narrow, wide, whole = ["int32"], ["int64"], ["int32", "int64"]
        dtypes = {
            "nodes": narrow, "offsets": wide, "counts": whole, "positions": whole,
            "edge_offsets": wide, "targets": narrow, "pairs": whole,
            "weights": [*whole, "float32", "float64"], "lengths": whole,
        }  # fmt: skip
        for name, allowed in dtypes.items():
            array = getattr(self, name)
            if not isinstance(array, np.ndarray) or array.ndim != 1 or array.dtype not in allowed:
                return f"its {name} are not a flat array of {' or '.join(allowed)}"
        return error_in_types(self.types) or self._fault_of_nodes() or self._fault_of_edges()

    def _fault_of_nodes(self) -> str | None:
        if not are_below(self.nodes, len(self.types)):
            return "a node lies outside its types"
        if not are_offsets(self.offsets, len(self.nodes)):
            return "its offsets do not run from 0 to the number of nodes"
        size = len(self.nodes)
        if not size == len(self.counts) == len(self.positions) or (self.counts < 1).any():
            return "it needs a positive count and a position for each node"
        if not np.array_equal(self.lengths, sum_runs(self.counts, self.offsets)):
            return "a document's length is not the sum of its counts"
        return None

    def _fault_of_edges(self) -> str | None:
        size, offsets = len(self.targets), self.edge_offsets
        if len(offsets) != len(self.nodes) + 1 or not are_offsets(offsets, size):
            return "its edge_offsets do not give each node a run of edges"
        if not size == len(self.pairs) == len(self.weights) or (self.pairs < 1).any():
            return "it needs a weight and a positive number of pairs for each edge"
        if not np.isfinite(self.weights).all():
            return "a weight is NaN or infinity"
        rows = np.repeat(np.arange(len(self)), lengths_of(self.edge_bounds))
        inside = (self.offsets[rows] <= self.targets) & (self.targets < self.offsets[rows + 1])
        return None if inside.all() else "an edge leaves its document"

    def _blank(self) -> Any:
        import networkx as nx

        return nx.DiGraph() if self.directed else nx.Graph()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __eq__(self, other: object) -> bool:
        from networkx.utils import graphs_equal

        comparable = isinstance(other, list | Graphs) and len(other) == len(self)
        return comparable and all(map(graphs_equal, self, other))  # type: ignore[call-overload]

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return (
            f"Graphs({len(self):,} {kind}, {len(self.nodes):,} nodes, {len(self.targets):,} edges)"
        )


def _combined(values: Array, places: Array, size: int, least: bool = False) -> Array:
    """The sum, or the least, of the values that go to each place."""
    values = values.astype(np.result_type(values, np.int64))
    combined = np.full(size, values.max(initial=0) if least else 0, values.dtype)
    (np.minimum if least else np.add).at(combined, places, values)
    return combined
