import math
import pickle

import networkx as nx
import numpy as np
import pytest

import reprkit
from reprkit.testing import check_step


def name(graph, a, b):
    return f"{a}>{b}" if graph.is_directed() else "~".join(sorted([a, b]))


def encode(texts, *steps, labels=None):
    pipeline = reprkit.Pipeline({"steps": list(steps)})
    X = pipeline.fit_transform(texts, labels)
    return pipeline.get_feature_names_out().tolist(), X.toarray().tolist()


def test_direction_tells_word_orders_apart():
    texts = ["dog bites man", "man bites dog"]
    assert encode(texts, {"graph_of_words": {"window": 1}}, "edges") == (
        ["bites>dog", "bites>man", "dog>bites", "man>bites"],
        [[0, 1, 1, 0], [1, 0, 0, 1]],
    )
    undirected = {"graph_of_words": {"window": 1, "directed": False}}
    assert encode(texts, undirected, "edges") == (["bites~dog", "bites~man"], [[1, 1], [1, 1]])


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("weight", ["count", "binary", "inverse_distance"])
def test_edges_are_the_weights(oracle, directed, weight):
    options = {"directed": directed, "weight": weight, "self_loops": True}
    expected = [
        {name(graph, a, b): w for a, b, w in graph.edges.data("weight")}
        for graph in oracle.graphs(**options)
    ]
    oracle.check_rows(oracle.rows({"graph_of_words": options}, "edges"), expected)


def test_an_edge_occurs_once_for_each_pair_of_positions():
    steps = {"graph_of_words": {"window": 1, "weight": "binary"}}, {"edges": {"min_count": 2}}
    assert encode(["a b a b c"], *steps) == (["a>b"], [[1]])


def test_two_edges_with_one_name_share_a_stored_value():
    pipeline = reprkit.Pipeline({"steps": [{"graph_of_words": {"window": 1}}, "edges"]})
    assert pipeline.fit_transform([["a>b", "c", "a", "b>c"]]).data.tolist() == [2, 1]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("depth", [1, 2, 5])
def test_shortest_paths_equal_networkx(oracle, directed, depth):
    options = {"window": 1, "directed": directed, "self_loops": True}
    expected = [
        {
            name(graph, a, b) if d else a: 1 / max(d, 1)
            for a, reached in nx.all_pairs_shortest_path_length(graph, depth)
            for b, d in reached.items()
        }
        for graph in oracle.graphs(**options)
    ]
    found = oracle.rows({"graph_of_words": options}, {"shortest_paths": {"depth": depth}})
    oracle.check_rows(found, expected)


@pytest.mark.parametrize("step", ["tw_icw", "tw_icw_lw"])
@pytest.mark.parametrize("total", [max, sum])
@pytest.mark.parametrize(("directed", "weight"), [(True, None), (False, None), (False, "weight")])
def test_tw_icw_follows_its_formula(oracle, step, total, directed, weight):
    graphs = oracle.graphs(directed=directed)
    labels = [["x", "y", 0, None][row % 4] for row in range(len(graphs))]
    by_label = [dict(oracle.union(graphs[at::4]).degree(weight=weight)) for at in range(3)]
    smallest = min(degree for degrees in by_label for degree in degrees.values() if degree)

    def tw(graph):
        return dict((graph.in_degree if directed else graph.degree)(weight=weight))

    def lw(word):
        *others, largest = sorted(degrees.get(word, 0) for degrees in by_label)
        return largest / max(np.mean(others), smallest) if largest and step == "tw_icw_lw" else 1

    corpus = tw(oracle.union(graphs))
    top = total(corpus.values())
    expected = [
        {word: v * math.log(top / corpus[word] * lw(word)) for word, v in tw(graph).items() if v}
        for graph in graphs
    ]
    options = {"total": total.__name__, "weighted": bool(weight)}
    found = oracle.rows({"graph_of_words": {"directed": directed}}, {step: options}, labels=labels)
    oracle.check_rows(found, expected)


def test_tw_icw_of_a_given_word_that_the_corpus_lacks_is_zero():
    step = {"tw_icw": {"vocabulary": ["new", "b", "c"]}}
    pipeline = reprkit.Pipeline({"steps": [step]}).fit(["a b c"])
    assert pipeline.transform(["a new b"]).toarray().tolist() == [[0, 2 * math.log(2), 0]]


@pytest.mark.parametrize("labels", [None, ["x", "x"], [None, None]])
def test_tw_icw_lw_needs_two_labels(labels):
    with pytest.raises(reprkit.InputError, match="labels"):
        encode(["a b", "b c"], "tw_icw_lw", labels=labels)


def test_tallies_of_graphs_pickle_and_merge(oracle):
    graphs = oracle.pipeline("graph_of_words").transform(oracle.texts)
    whole, parts = (reprkit.registry().steps["tw_icw"]() for _ in range(2))
    whole.learn(whole.tally(graphs))
    first, second = (pickle.loads(pickle.dumps(parts.tally(g))) for g in (graphs[:9], graphs[9:]))
    parts.learn(parts.merge(first, second))
    assert parts.weights_.tolist() == whole.weights_.tolist()


def test_graph_features_chain_like_counts_and_survive_saving(mixed_texts, tmp_path):
    branches = {
        "rank": [{"centrality": {"measure": "pagerank"}}, {"tfidf": {"tf": "sublinear"}}],
        "core": [{"centrality": {"measure": "core_rank", "weighted": True}}, "tw_idf"],
        "edges": [{"edges": {"min_df": 2}}, "tfidf"],
        "paths": ["shortest_paths"],
        "icw": ["tw_icw"],
        "lw": ["tw_icw_lw"],
        "top": ["keywords", "count"],
    }
    graph = {"graph_of_words": {"weight": "tfidf", "directed": False}}
    config = {"steps": [graph, {"union": branches}, "normalize"]}
    labels = [row % 3 for row in range(len(mixed_texts))]
    pipeline = reprkit.Pipeline(config, threads=1)
    X = pipeline.fit_transform(mixed_texts, labels)
    assert X.min() >= 0
    sharded = reprkit.Pipeline(config, threads=2, shard_size=500)
    assert (sharded.fit_transform(iter(mixed_texts), labels) != X).nnz == 0
    pipeline.save(tmp_path / "model")
    assert (reprkit.load(tmp_path / "model").transform(mixed_texts) != X).nnz == 0


@pytest.mark.parametrize("steps", [["tw_icw"], ["centrality", {"tw_idf": {"b": 0}}]])
def test_a_weight_is_explained_as_a_product(steps):
    pipeline = reprkit.Pipeline({"steps": steps}).fit(["a b c"])
    before = reprkit.Texts(["a c b"])
    for step in list(pipeline.graph)[:-1]:
        before = step.apply(before)
    last = pipeline.steps[-1]
    assert last.explain(before, last.transform(before))[1]["b"].startswith("2 × 0.6931")


@pytest.mark.parametrize(
    "step",
    [
        {"graph_of_words": {"weight": "tfidf", "directed": False}},
        {"centrality": {"measure": "core_rank"}},
        *["tw_idf", "tw_icw", "tw_icw_lw", "edges", "shortest_paths", "keywords"],
    ],
)
def test_steps_conform(step):
    check_step(step)


@pytest.mark.parametrize(
    "steps", [["centrality", "tw_idf"], [{"tw_icw_lw": {"min_df": 2}}, "tfidf"]]
)
def test_fitting_in_pieces_with_a_save_between_equals_one_fit(oracle, steps, tmp_path):
    texts, labels = oracle.texts, ["x"] * 20 + ["y"] * (len(oracle.texts) - 20)
    pieces = oracle.pipeline(*steps).partial_fit(texts[:9], labels[:9])
    pieces.partial_fit(texts[9:25], labels[9:25]).save(tmp_path / "model")
    pieces = reprkit.load(tmp_path / "model").partial_fit(texts[25:], labels[25:])
    assert (
        pieces.transform(texts) != oracle.pipeline(*steps).fit_transform(texts, labels)
    ).nnz == 0
