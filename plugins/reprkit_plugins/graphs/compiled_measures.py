"""Measures that run on the arrays. Each gives a value per node, and uses the edges' weights.

networkx has most of them, but building its graphs alone takes far longer than these loops do.
"""

from typing import NamedTuple

import numpy as np

from reprkit import Graphs, kernel
from reprkit.arrays import Array, Floats, Ids, Ints, lengths_of, offsets_of

# As networkx sets them.
DAMPING, TOLERANCE, MOST_ROUNDS = 0.85, 1e-6, 100


class Adjacency(NamedTuple):
    """Each node's run of neighbours, and the weights of the edges to them."""

    offsets: Ints
    targets: Ids
    weights: Array


def in_degree(graphs: Graphs) -> Array:
    return _degree(graphs, inward=True, outward=not graphs.directed)


def out_degree(graphs: Graphs) -> Array:
    return _degree(graphs, inward=not graphs.directed, outward=True)


def degree(graphs: Graphs) -> Array:
    return _degree(graphs, inward=True, outward=True)


def pagerank(graphs: Graphs) -> Floats:
    ranks = np.empty(len(graphs.nodes))
    _pagerank(graphs.offsets, *successors(graphs), ranks, *np.empty((2, len(ranks))))
    return ranks


def core_number(graphs: Graphs) -> Array:
    """The largest k for which a node is in a subgraph whose degrees are all k or more.

    Edges count in both directions. Self-loops, which networkx refuses, do not count.
    """
    cores = _zeros(graphs)
    _peel(graphs.offsets, *both_ways(graphs), cores, *np.empty((2, len(cores)), np.int32))
    return cores


def core_rank(graphs: Graphs) -> Array:
    """The sum of the neighbours' core numbers (Tixier, Malliaros and Vazirgiannis 2016)."""
    return neighbor_sums(graphs, core_number(graphs))


def neighbor_sums(graphs: Graphs, values: Array) -> Array:
    """For each node, the sum of `values` over the distinct nodes that share an edge with it."""
    offsets, targets, _ = both_ways(graphs)
    sums = np.zeros_like(values)
    _sum_neighbors(offsets, targets, values, np.full(len(values), -1), sums)
    return sums


def successors(graphs: Graphs) -> Adjacency:
    """Where one step leads from each node."""
    if graphs.directed:
        return Adjacency(graphs.edge_offsets, graphs.targets, graphs.weights)
    return both_ways(graphs)


def both_ways(graphs: Graphs) -> Adjacency:
    """Each edge at both of its ends, but a self-loop once."""
    sources, targets = graphs.sources, graphs.targets
    arriving = np.bincount(targets[sources != targets], minlength=len(graphs.nodes))
    offsets = offsets_of(lengths_of(graphs.edge_offsets) + arriving)
    ends, weights = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], graphs.weights.dtype)
    _mirror(sources, targets, graphs.weights, offsets[:-1].copy(), ends, weights)
    return Adjacency(offsets, ends, weights)


def _zeros(graphs: Graphs) -> Array:
    """A number per node, whole if the weights are."""
    return np.zeros(len(graphs.nodes), np.result_type(graphs.weights, np.int64))


def _degree(graphs: Graphs, inward: bool, outward: bool) -> Array:
    degrees = _zeros(graphs)
    _add_weights(graphs.edge_offsets, graphs.targets, graphs.weights, inward, outward, degrees)
    return degrees


@kernel
def _add_weights(
    offsets: Ints, targets: Ids, weights: Array, inward: bool, outward: bool, degrees: Array
) -> None:
    for edge in range(len(targets) if inward else 0):
        degrees[np.uint64(targets[edge])] += weights[edge]
    for node in range(len(degrees) if outward else 0):
        for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            degrees[node] += weights[edge]


@kernel
def _mirror(
    sources: Ids, targets: Ids, weights: Array, cursors: Ints, ends: Ids, copies: Array
) -> None:
    for edge in range(len(sources)):
        here, there = sources[edge], targets[edge]
        for _ in range(1 + (here != there)):
            at = np.uint64(cursors[np.uint64(here)])
            ends[at], copies[at] = there, weights[edge]
            cursors[np.uint64(here)] += 1
            here, there = there, here


@kernel
def _sum_neighbors(offsets: Ints, targets: Ids, values: Array, seen: Ints, sums: Array) -> None:
    for node in range(len(sums)):
        for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            other = np.uint64(targets[edge])
            sums[node] += values[other] * (seen[other] != node)
            seen[other] = node


@kernel
def _pagerank(
    bounds: Ints, offsets: Ints, targets: Ids, weights: Array,
    ranks: Floats, shares: Floats, inflow: Floats,
) -> None:  # fmt: skip
    """Power iteration. A node with no way out spreads its rank over its whole graph."""
    for row in range(len(bounds) - 1):
        first, last = np.uint64(bounds[row]), np.uint64(bounds[row + 1])
        size = bounds[row + 1] - bounds[row]
        for node in range(first, last):
            total = 0.0
            for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + np.uint64(1)])):
                total += weights[edge]
            ranks[node], shares[node], inflow[node] = 1 / size, 1 / total if total else 0, 0
        for _ in range(MOST_ROUNDS):
            stranded = change = 0.0
            for node in range(first, last):
                stranded += ranks[node] * (shares[node] == 0)
                flow, end = ranks[node] * shares[node], offsets[node + np.uint64(1)]
                for edge in range(np.uint64(offsets[node]), np.uint64(end)):
                    inflow[np.uint64(targets[edge])] += flow * weights[edge]
            spread = (DAMPING * stranded + 1 - DAMPING) / size
            for node in range(first, last):
                rank = DAMPING * inflow[node] + spread
                change += abs(rank - ranks[node])
                ranks[node], inflow[node] = rank, 0
            if change <= size * TOLERANCE:
                break


@kernel
def _peel(
    bounds: Ints, offsets: Ints, targets: Ids, weights: Array, cores: Array, heap: Ids, places: Ids
) -> None:
    """Remove the node of least degree, again and again (Batagelj and Zaveršnik 2002).

    `cores` holds what is left of each degree, and is never lowered below the latest core number.
    """
    for row in range(len(bounds) - 1):
        size = 0
        for node in range(bounds[row], bounds[row + 1]):
            for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
                cores[node] += weights[edge] * (targets[edge] != node)
            _rise(heap, places, cores, node, size)
            size += 1
        while size:
            node, hole = heap[0], 0
            size -= 1
            while 2 * hole + 1 < size:
                child = 2 * hole + 1
                child += cores[heap[child + 1]] < cores[heap[child]] and child + 1 < size
                heap[hole], places[heap[child]] = heap[child], hole
                hole = child
            _rise(heap, places, cores, heap[size], hole)
            places[node] = -1
            for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
                other = targets[edge]
                if cores[other] > cores[node] and places[other] >= 0:
                    cores[other] = max(cores[other] - weights[edge], cores[node])
                    _rise(heap, places, cores, other, places[other])


@kernel(forceinline=True)
def _rise(heap: Ids, places: Ids, keys: Array, node: int, hole: int) -> None:
    """Put a node into a binary heap, at `hole` or above it."""
    while hole:
        parent = heap[np.uint64((hole - 1) >> 1)]
        if keys[np.uint64(parent)] <= keys[np.uint64(node)]:
            break
        heap[np.uint64(hole)], places[np.uint64(parent)] = parent, hole
        hole = (hole - 1) >> 1
    heap[np.uint64(hole)], places[np.uint64(node)] = node, hole
