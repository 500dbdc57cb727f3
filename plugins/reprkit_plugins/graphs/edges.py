"""Pairs of words as features: those that an edge joins, and those that a short path does."""

from typing import Annotated

import numpy as np

from reprkit import Graphs, Matrix, Range, Step, Tokens, hookimpl, kernel, require_memory
from reprkit.arrays import Array, Floats, Ids, Ints, lengths_of, offsets_of, sum_runs
from reprkit.strings import join_distinct, sort_order
from reprkit_plugins.counting.vocabulary import Vocabulary
from reprkit_plugins.graphs.columns import as_tokens, sum_columns
from reprkit_plugins.graphs.compiled_measures import Adjacency, successors
from reprkit_plugins.graphs.measures import MAX_WORK, refuse_work

_BYTES_PER_PATH = 100


class Edges(Vocabulary):
    """The weight of each edge, named `a>b`, or `a~b` in alphabetical order when undirected."""

    def terms_of(self, graphs: Graphs) -> Tokens:
        edges = _named_edges(graphs)
        offsets = offsets_of(graphs.pairs)[edges.offsets]
        return as_tokens(edges.types, np.repeat(edges.ids, graphs.pairs), offsets)

    def transform(self, graphs: Graphs) -> Matrix:
        edges = self.as_given(_named_edges(graphs))
        return sum_columns(edges, graphs.weights, self.look_up(edges), self.terms_, graphs.lengths)


class ShortestPaths(Vocabulary):
    """1 for each word, and 1 / d for each pair of words that lie d edges apart.

    After Nikolentzos et al. 2017. Pairs are named as by `edges`, and occur once in a document.
    """

    depth: Annotated[int, Range(1, 100)] = 2
    """The most edges in a path."""
    max_work: Annotated[int, Range(1)] = MAX_WORK
    """Refuse a graph whose search could take more operations."""

    def terms_of(self, graphs: Graphs) -> Tokens:
        return self._paths(graphs)[0]

    def transform(self, graphs: Graphs) -> Matrix:
        paths, values = self._paths(graphs)
        paths = self.as_given(paths)
        return sum_columns(paths, values, self.look_up(paths), self.terms_, graphs.lengths)

    def _paths(self, graphs: Graphs) -> tuple[Tokens, Floats]:
        steps, size = successors(graphs), len(graphs.nodes)
        room = self._most_paths(graphs, steps)
        require_memory(room * _BYTES_PER_PATH, "These paths", "Lower the depth or the window.")
        targets, depths = np.empty(room, np.int32), np.empty(room, np.int32)
        offsets = np.zeros(size + 1, np.int64)
        _search(
            steps.offsets, steps.targets, self.depth, np.full(size, -1), offsets, targets, depths
        )
        sources = np.repeat(np.arange(size, dtype=np.int32), lengths_of(offsets))
        targets, depths = targets[: len(sources)], depths[: len(sources)]
        keep = (targets >= sources) | graphs.directed
        targets[depths == 0] = -1
        bounds = offsets_of(keep)[offsets[graphs.offsets]]
        return _named(graphs, sources[keep], targets[keep], bounds), 1 / np.maximum(depths[keep], 1)

    def _most_paths(self, graphs: Graphs, steps: Adjacency) -> int:
        """A search from a node follows no more edges than it has walks, or than its graph has."""
        sizes = lengths_of(graphs.offsets)
        edges = np.repeat(lengths_of(steps.offsets[graphs.offsets]), sizes)
        walks = np.zeros(len(graphs.nodes), np.int64)
        for _ in range(self.depth):
            walks = np.minimum(sum_runs(1 + walks[steps.targets], steps.offsets), edges)
        work = sum_runs(walks, graphs.offsets)
        refuse_work(graphs, work, self.max_work, f"Paths of depth {self.depth}", "Lower the depth")
        return int(np.minimum(1 + walks, np.repeat(sizes, sizes)).sum())


def _named_edges(graphs: Graphs) -> Tokens:
    return _named(graphs, graphs.sources, graphs.targets, graphs.edge_bounds)


def _named(graphs: Graphs, sources: Ids, targets: Ids, offsets: Ints) -> Tokens:
    """Pairs of nodes as terms. With a target of -1, the term is the source's word."""
    alone = targets < 0
    words: Array = np.stack([graphs.nodes[sources], graphs.nodes[targets]], axis=1)
    if not graphs.directed:
        ranks = np.argsort(sort_order(graphs.types))
        swapped = (ranks[words[:, 0]] > ranks[words[:, 1]]) & ~alone
        words[swapped] = words[swapped, ::-1]
    words[alone, 1] = -1
    return as_tokens(*join_distinct(graphs.types, words, ">" if graphs.directed else "~"), offsets)


@kernel
def _search(
    bounds: Ints, steps: Ids, depth: int, seen: Ints, offsets: Ints, found: Ids, depths: Ids
) -> None:
    """Breadth first from every node. What it has found is also its queue."""
    size = 0
    for source in range(len(seen)):
        found[size], depths[size], seen[source] = source, 0, source
        head, size = size, size + 1
        while head < size and depths[head] < depth:
            for edge in range(np.uint64(bounds[found[head]]), np.uint64(bounds[found[head] + 1])):
                node = np.uint64(steps[edge])
                if seen[node] != source:
                    found[size], depths[size], seen[node] = node, depths[head] + 1, source
                    size += 1
            head += 1
        offsets[source + 1] = size


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"edges": Edges, "shortest_paths": ShortestPaths}
