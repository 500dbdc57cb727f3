"""Turns tokens into nodes, and the pairs of tokens within a window into edges."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from reprkit import Graphs, InputError, Tokens, kernel, require_memory
from reprkit.arrays import Array, Floats, Ids, Ints, lengths_of, offsets_of

MOST_PAIRS = 2**31 - 1
WIDEST_WINDOW = Tokens.APART - 1


def link_words(
    tokens: Tokens,
    window: int,
    directed: bool = True,
    self_loops: bool = False,
    weight: Literal["count", "distance", "inverse_distance"] = "count",
) -> Graphs:
    """Each document's graph, with an edge from every token to the next `window` tokens."""
    size = len(tokens.ids)
    nodes, counts, positions, node_of, grouped = (np.empty(size, np.int32) for _ in range(5))
    offsets = np.empty_like(tokens.offsets)
    places, cursors = np.zeros(len(tokens.types), np.int64), np.empty(size, np.int32)
    node_count = _find_nodes(
        tokens.ids, tokens.offsets, places, cursors,
        nodes, offsets, counts, positions, node_of, grouped,
    )  # fmt: skip
    _shrink(node_count, nodes, counts, positions)

    room = _most_edges(tokens, window, lengths_of(offsets)) + 2  # `_link` writes to spare slots
    require_memory(room * (8 if weight == "count" else 16), "These graphs", "Lower the window.")
    targets, pairs = np.empty(room, np.int32), np.empty(room, np.int32)
    spans = np.empty(0 if weight == "count" else room)
    edge_offsets, places = np.zeros(node_count + 1, np.int64), np.zeros(node_count + 1, np.int64)
    shortest = weight == "distance"
    _link(
        node_of, grouped, tokens.offsets, tokens.distances,
        min(window, WIDEST_WINDOW), directed, self_loops, shortest,
        places, edge_offsets, targets, pairs, spans,
    )  # fmt: skip
    _shrink(edge_offsets[-1], targets, pairs, spans)
    weights: Array = pairs if weight == "count" else spans
    return Graphs(
        types=tokens.types,
        nodes=nodes,
        offsets=offsets,
        counts=counts,
        positions=positions,
        edge_offsets=edge_offsets,
        targets=targets,
        pairs=pairs,
        weights=weights.astype(np.int32) if shortest else weights,
        lengths=tokens.lengths,
        directed=directed,
        shortest=shortest,
    )


def cooccurrences(tokens: Tokens, window: int) -> Any:
    """A symmetric scipy CSR matrix, types by types: the sum of 1 / distance over all documents.

    Each pair of positions adds to (a, b) and to (b, a), so twice to the diagonal, as in GloVe.
    """
    from scipy.sparse import csr_array

    whole = replace(tokens, offsets=tokens.offsets[[0, -1]])  # windows stop where documents did
    graph = link_words(whole, window, self_loops=True, weight="inverse_distance")
    ends = graph.nodes[graph.sources], graph.nodes[graph.targets]
    forward = csr_array((graph.weights, ends), (len(tokens.types),) * 2)
    return forward + forward.T


def _most_edges(tokens: Tokens, window: int, nodes: Ints) -> int:
    starts = np.flatnonzero(tokens.distances == Tokens.APART)
    sentences = np.diff(starts, append=len(tokens.ids))
    reach = np.minimum(sentences - 1, window)
    before = offsets_of(sentences * reach - reach * (reach + 1) // 2)
    pairs = lengths_of(before[np.searchsorted(starts, tokens.offsets)])
    if pairs.max(initial=0) > MOST_PAIRS:
        raise InputError(
            f"With a window of {window:,}, a document has {pairs.max():,} pairs of words, and the "
            f"limit is {MOST_PAIRS:,}. Lower the window, or split the document."
        )
    return int(np.minimum(pairs, nodes * nodes).sum())


def _shrink(size: int, *arrays: Array) -> None:
    for array in arrays:
        array.resize(min(size, len(array)), refcheck=False)


@kernel
def _find_nodes(
    ids: Ids, bounds: Ints, places: Ints, cursors: Ids,
    nodes: Ids, offsets: Ints, counts: Ids, positions: Ids, node_of: Ids, grouped: Ids,
) -> int:  # fmt: skip
    """Also gives each token's node, and each document's positions grouped by node.

    `places` holds each type's latest node, plus one, so nothing is cleared between documents.
    """
    size = offsets[0] = 0
    for row in range(len(bounds) - 1):
        start, first = bounds[row], size
        for token in range(start, bounds[row + 1]):
            kind, spare = np.uint64(ids[np.uint64(token)]), np.uint64(size)
            nodes[spare], counts[spare], positions[spare] = kind, 0, token - start
            new = places[kind] <= first
            size += new
            places[kind] = place = max(places[kind], size * new)
            counts[np.uint64(place - 1)] += 1
            node_of[np.uint64(token)] = place - 1
        offsets[row + 1] = size

        taken = 0
        for node in range(first, size):
            cursors[np.uint64(node - first)] = taken
            taken += counts[np.uint64(node)]
        for token in range(start, bounds[row + 1]):
            local = np.uint64(node_of[np.uint64(token)] - first)
            grouped[np.uint64(start + cursors[local])] = token - start
            cursors[local] += 1
    return size


@kernel
def _link(
    node_of: Ids, grouped: Ids, bounds: Ints, distances: Array,
    window: int, directed: bool, self_loops: bool, shortest: bool,
    places: Ints, edge_offsets: Ints, targets: Ids, pairs: Ids, spans: Floats,
) -> None:  # fmt: skip
    """Visits one node's positions in a row, so `places` tells a repeated edge without a search.

    An undirected edge belongs to its earlier node, which looks both ways. A pair that makes no
    edge goes to a spare last slot, which is quicker than a branch.
    """
    nowhere = len(places) - 1
    places[nowhere] = len(targets)
    size = first = 0
    previous = -1
    for row in range(len(bounds) - 1):
        start, end = bounds[row], bounds[row + 1]
        for at in range(start, end):
            token = start + grouped[np.uint64(at)]
            source = node_of[np.uint64(token)]
            first = first if source == previous else size
            previous, lowest = source, 0 if directed else source
            for back in range(1 if directed else 2):
                banned = -1 if self_loops and not back else source
                other, distance = token, 0
                for _ in range(min(window, token - start if back else end - token - 1)):
                    other += 1 - 2 * back
                    distance += distances[np.uint64(other + back)]
                    if distance > window:
                        break
                    target = node_of[np.uint64(other)]
                    slot = np.uint64(target if (target >= lowest) & (target != banned) else nowhere)
                    targets[np.uint64(size)], pairs[np.uint64(size)] = target, 0
                    new = places[slot] <= first
                    size += new
                    places[slot] = place = max(places[slot], size * new)
                    edge = np.uint64(place - 1)
                    pairs[edge] += 1
                    if shortest:
                        spans[edge] = distance if new else min(spans[edge], distance)
                    elif len(spans):
                        spans[edge] = 1 / distance + (0 if new else spans[edge])
            edge_offsets[np.uint64(source + 1)] = size
