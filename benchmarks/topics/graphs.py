"""The graph steps beside a plain networkx loop, from strings to the result."""

from dataclasses import replace
from functools import partial

import networkx as nx

from benchmarks import graph_accuracy
from benchmarks.corpora import ENGLISH, LABELLED_SIZES, MESSAGES, NEWS, SIZES, Sample, read_texts
from benchmarks.harness.agreement import same_columns, same_items, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.report import print_cells
from benchmarks.harness.sides import Call
from benchmarks.ours import FIRST_SEEN, GRAPHS, KEYWORDS, WORDS, Chain
from benchmarks.peers import graph_features as features
from benchmarks.peers import graphs

SMALLER = [NEWS._replace(limit=2000), MESSAGES]
close = partial(same_matrix, within=1e-9)


def networkx(function, agree=close):
    return Peer("networkx", Call(function), agree)


def keywords(sample):
    return list(map(graphs.keywords_of, sample.texts))


def step(name, peer, sizes=SIZES):
    return Race(name, Chain(*GRAPHS, {name: FIRST_SEEN}), [peer], SMALLER, sizes)


def centrality(measure):
    ours = Chain(*GRAPHS, {"centrality": {"measure": measure.__name__, **FIRST_SEEN}})
    peer = networkx(partial(features.centrality, measure))
    return Race(f"centrality, {measure.__name__}", ours, [peer], ENGLISH)


TW_IDF = networkx(features.tw_idf)
UNICODE_WORDS = ["lowercase", {"tokenize": {"sentences": False}}]

RACES = [
    Race("tw_idf", Chain(*GRAPHS, {"centrality": FIRST_SEEN}, "tw_idf"), [TW_IDF]),
    Race(
        "tw_idf, the default words",
        Chain(*UNICODE_WORDS, "graph_of_words", "centrality", "tw_idf"),
        [replace(TW_IDF, agree=None)],
    ),
    centrality(nx.pagerank),
    centrality(nx.core_number),
    step("edges", networkx(features.edges, same_columns)),
    step("shortest_paths", networkx(features.shortest_paths, same_columns)),
    step("tw_icw", networkx(features.tw_icw)),
    step("tw_icw_lw", networkx(features.tw_icw_lw), LABELLED_SIZES),
    Race("keywords", Chain(*KEYWORDS), [networkx(keywords, same_items)], SMALLER),
]


def print_tables(corpora):
    one_document(" ".join(read_texts(NEWS.file(corpora))))
    graph_accuracy.run(corpora)


def one_document(text):
    """Twice the text, or twice the window, may cost no more than about twice as much."""
    print("\n| One document | Window | Time | Rise of the peak |\n|---|--:|--:|--:|")
    for part, window in [(4, 3), (2, 3), (1, 3), (1, 6)]:
        sample = Sample([text[: len(text) // part]])
        chain = Chain(*WORDS, {"graph_of_words": {"window": window}}, "centrality", "tw_idf")
        seconds, peak, *_ = chain.measure(sample, runs=2)
        print_cells(f"{sample.megabytes:.1f} MB", window, f"{seconds:.2f} s", f"{peak:.0f} MB")
