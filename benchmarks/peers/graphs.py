"""Graphs-of-words in a plain networkx loop."""

import math
from collections import Counter
from itertools import chain

import networkx as nx

from benchmarks.peers.words import words_of

WINDOW = 3


def pairs_of(words):
    """How often each word follows another within the window."""
    shifted = (zip(words, words[gap:], strict=False) for gap in range(1, WINDOW + 1))
    return Counter(pair for pair in chain.from_iterable(shifted) if pair[0] != pair[1])


def graph_of(words, kind=nx.DiGraph):
    """Without weights, for the measures that use none."""
    graph = kind()
    graph.add_nodes_from(words)
    graph.add_edges_from(pairs_of(words))
    return graph


def weighted_graph_of(texts):
    graph, weights = nx.DiGraph(), Counter()
    for words in map(words_of, texts):
        graph.add_nodes_from(words)
        weights.update(pairs_of(words))
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in weights.items())
    return graph


def keywords_of(text):
    """The third of the words whose neighbours have the highest core numbers."""
    counts = Counter(words := words_of(text))
    graph = graph_of(words, nx.Graph)
    core = nx.core_number(graph)
    ranks = {word: (sum(map(core.get, graph[word])), counts[word]) for word in graph}
    return sorted(graph, key=ranks.get, reverse=True)[: math.ceil(len(graph) / 3)]
