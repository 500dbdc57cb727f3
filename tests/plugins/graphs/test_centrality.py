import math
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import reprkit


def core_number(graph, weight):
    graph = graph.copy()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    if not weight:
        return nx.core_number(graph)
    cores, level = {}, 0
    while graph:
        word, degree = min(graph.degree(weight=weight), key=lambda pair: pair[1])
        cores[word] = level = max(level, degree)
        graph.remove_node(word)
    return cores


def core_rank(graph, weight):
    cores = core_number(graph, weight)
    return {word: sum(map(cores.get, {*nx.all_neighbors(graph, word)})) for word in graph}


MEASURES = {
    "in_degree": lambda g, weight: getattr(g, "in_degree", g.degree)(weight=weight),
    "out_degree": lambda g, weight: getattr(g, "out_degree", g.degree)(weight=weight),
    "degree": lambda g, weight: g.degree(weight=weight),
    "pagerank": nx.pagerank,
    "core_number": core_number,
    "core_rank": core_rank,
    "closeness": lambda g, weight: nx.closeness_centrality(g, distance=weight),
    "betweenness": nx.betweenness_centrality,
    "eigenvector": lambda g, weight: nx.eigenvector_centrality(g, 10**5, weight=weight),
    "clustering": nx.clustering,
}


@pytest.fixture
def add_measure(monkeypatch):
    measures = reprkit.registry().measures
    monkeypatch.setattr(measures, "_offers", dict(measures._offers))

    def add(function):
        plugin = type("Plugin", (), {})()
        plugin.reprkit_measures = reprkit.hookimpl(lambda: {"mine": function})
        reprkit.registry().add_plugin(plugin, SimpleNamespace(package="mine"))

    return add


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(
    ("weighted", "weight", "self_loops"),
    [
        (False, "count", False),
        (False, "count", True),
        (True, "count", True),
        (True, "inverse_distance", False),
    ],
)
def test_measures_equal_networkx(oracle, measure, directed, weighted, weight, self_loops):
    options = {"window": 2, "directed": directed, "weight": weight, "self_loops": self_loops}
    step = {"centrality": {"measure": measure, "weighted": weighted}}
    expected = [
        MEASURES[measure](graph, weight="weight" if weighted else None) if graph else {}
        for graph in oracle.graphs(**options)
    ]
    oracle.check_rows(oracle.rows({"graph_of_words": options}, step), expected)


@pytest.mark.parametrize("measure", MEASURES)
def test_edges_that_weigh_nothing_give_finite_values(measure):
    steps = [{"graph_of_words": {"weight": "tfidf"}}]
    steps.append({"centrality": {"measure": measure, "weighted": True}})
    pipeline = reprkit.Pipeline({"steps": steps}).fit(["a b c"])
    assert np.isfinite(pipeline.transform(["x y z. a", "x y z w a"]).toarray()).all()


def test_in_degree_is_the_default(oracle):
    found = oracle.rows({"graph_of_words": {"window": 2}}, "centrality", texts=["a b c a d"])
    assert found == [{"a": 2, "b": 1, "c": 2, "d": 2}]


def test_pruning_counts_tokens_and_drops_columns_but_not_nodes():
    pipeline = reprkit.Pipeline({"steps": [{"centrality": {"min_count": 3}}]})
    assert pipeline.fit_transform(["x y a a a", "x"]).toarray().tolist() == [[2], [0]]
    (shard,) = pipeline.stream(["x x a new"])
    assert (shard.batch.unknown_counts.tolist(), shard.batch.lengths.tolist()) == ([3], [4])


def test_a_word_without_in_edges_counts_toward_df(oracle):
    steps = {"graph_of_words": {"window": 1}}, "centrality", {"tw_idf": {"b": 0}}
    expected = [{"den": math.log(3)}, {"fox": math.log(1.5)}]
    assert oracle.rows(*steps, texts=["fox den", "hen fox"]) == [
        pytest.approx(row) for row in expected
    ]


@pytest.mark.parametrize("b", [0.003, 1])
def test_tw_idf_follows_its_formula(oracle, b):
    graphs = oracle.graphs()
    lengths = np.array([sum(dict(graph.nodes("count")).values()) for graph in graphs])
    expected = [
        {
            word: tw
            / (1 - b + b * length)
            * math.log((len(graphs) + 1) / sum(word in g for g in graphs))
            for word, tw in graph.in_degree
        }
        for graph, length in zip(graphs, lengths / lengths.mean(), strict=True)
    ]
    oracle.check_rows(oracle.rows("centrality", {"tw_idf": {"b": b}}), expected)


def test_a_plugin_adds_a_measure(oracle, add_measure):
    add_measure(nx.harmonic_centrality)
    found = oracle.rows({"centrality": {"measure": "mine"}})
    oracle.check_rows(found, map(nx.harmonic_centrality, oracle.graphs()))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda graph: 1 / 0, "'mine' failed.*ZeroDivisionError"),
        (lambda graph: 3, "must return a dict"),
        (lambda graph: {"b": math.nan}, "gives nan for the word 'b'"),
    ],
)
def test_a_faulty_measure_is_named(add_measure, function, message, oracle):
    add_measure(function)
    with pytest.raises(reprkit.PluginError, match=message):
        oracle.rows({"centrality": {"measure": "mine"}}, texts=["a b"])


def test_a_misspelt_measure_gets_a_hint(oracle):
    with pytest.raises(reprkit.ConfigError, match="Did you mean 'pagerank'"):
        oracle.rows({"centrality": {"measure": "page_rank"}}, texts=["a"])


@pytest.mark.parametrize(
    "step",
    [
        *({"centrality": {"measure": m}} for m in ["closeness", "betweenness", "clustering"]),
        "shortest_paths",
    ],
)
def test_hours_of_work_are_refused_with_the_limit(step):
    hub = " ".join(f"the w{number}" for number in range(40_000))
    pipeline = reprkit.Pipeline({"steps": [step]})
    with pytest.raises(reprkit.InputError, match=r"40,001 words.*max_work: 1,000,000,000"):
        pipeline.fit(["a b", hub])
    with pytest.raises(reprkit.InputError, match="max_work"):
        pipeline.fit(["a b"]).transform([hub])
