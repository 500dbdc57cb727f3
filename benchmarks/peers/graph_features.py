"""Features from a networkx graph for each document, gathered by scikit-learn's DictVectorizer."""

from collections import defaultdict

import networkx as nx
import numpy as np
from sklearn.feature_extraction import DictVectorizer

from benchmarks.peers.graphs import graph_of, pairs_of
from benchmarks.peers.words import words_of


def centrality(measure, sample):
    return _matrix(measure(graph_of(words_of(text))) for text in sample.texts)


def edges(sample):
    counted = (pairs_of(words_of(text)) for text in sample.texts)
    return _matrix({f"{a}>{b}": count for (a, b), count in pairs.items()} for pairs in counted)


def shortest_paths(sample):
    def paths(graph):
        return {
            f"{source}>{target}" if length else source: 1 / (length or 1)
            for source, lengths in nx.all_pairs_shortest_path_length(graph, cutoff=2)
            for target, length in lengths.items()
        }

    return centrality(paths, sample)


def tw_idf(sample):
    documents = list(map(words_of, sample.texts))
    X = _matrix(dict(graph_of(words).in_degree) for words in documents)
    lengths = np.array(list(map(len, documents)))
    idf = np.log((len(documents) + 1) / np.bincount(X.indices))
    return X.multiply(idf).multiply(1 / (0.997 + 0.003 * lengths / lengths.mean())[:, None])


def tw_icw(sample):
    X, icw, _ = _icw(sample)
    return X.multiply(_log(icw))


def tw_icw_lw(sample):
    X, icw, label_graphs = _icw(sample)
    degrees = np.array([[degree for _, degree in graph.degree] for graph in label_graphs])
    largest = degrees.max(axis=0)
    others = (degrees.sum(axis=0) - largest) / (len(degrees) - 1)
    lw = np.where(largest > 0, largest / np.maximum(others, degrees[degrees > 0].min()), 1)
    return X.multiply(_log(icw * lw))


def _icw(sample):
    """The in-degrees, each word's ICW, and the labels' graphs, which are built only when read."""
    rows, by_label = [], defaultdict(set)
    for text, label in zip(sample.texts, sample.labels, strict=True):
        graph = graph_of(words_of(text))
        rows.append(dict(graph.in_degree))
        by_label[label].update(graph.edges)
    vectorizer = DictVectorizer(sort=False)
    X = vectorizer.fit_transform(rows)

    def united(edges):
        graph = nx.empty_graph(vectorizer.feature_names_, nx.DiGraph)
        graph.add_edges_from(edges)
        return graph

    own = np.array([degree for _, degree in united(set().union(*by_label.values())).in_degree])
    icw = np.divide(own.max(), own, out=np.zeros(len(own)), where=own > 0)
    return X, icw, map(united, by_label.values())


def _log(factors):
    return np.log(factors, out=np.zeros(len(factors)), where=factors > 0)


def _matrix(rows):
    """The columns are in order of first appearance. A word that is present stores its zero."""
    return DictVectorizer(sort=False).fit_transform(rows)
