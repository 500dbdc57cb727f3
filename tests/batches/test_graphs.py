import dataclasses
import pickle

import networkx as nx
import numpy as np
import pytest

import reprkit
from reprkit import Graphs


@pytest.fixture(scope="module")
def graphs(mixed_texts):
    return reprkit.Pipeline("graph-of-words").transform(mixed_texts[:40])


def test_taking_and_joining_keep_each_graph(graphs):
    listed, rows = list(graphs), np.array([7, 0, 7, 39, 3])
    assert graphs.take(rows) == [listed[row] for row in rows]
    assert graphs[::-1] == listed[::-1] != graphs
    other = Graphs.from_networkx(listed[20:])
    joined = Graphs.concat([graphs[:20], graphs[:0], other])
    assert joined.validation_error() is None
    assert joined == graphs == pickle.loads(pickle.dumps(graphs))
    assert joined.lengths.tolist() == graphs.lengths.tolist()


def test_no_graphs_merge_into_an_empty_one(graphs):
    assert len(graphs[:0].corpus_graph()) == 0
    assert graphs[:0].label_graphs([]) == {}
    with pytest.raises(reprkit.InputError, match="1 labels for 40 graphs"):
        graphs.label_graphs(["x"])


def test_a_plugin_can_make_graphs_in_networkx():
    class Stars(reprkit.Step):
        def transform(self, tokens: reprkit.Tokens) -> Graphs:
            stars = (nx.Graph((words[0], word) for word in words[1:]) for words in tokens)
            return Graphs.from_networkx(stars, directed=False)

    X = reprkit.Pipeline({"steps": [Stars(), "centrality"]}).fit_transform(["a b c", "", "c a"])
    assert X.toarray().tolist() == [[2, 1, 1], [0, 0, 0], [1, 0, 1]]


def test_kinds_of_graph_do_not_mix(graphs):
    with pytest.raises(ValueError, match="must be a DiGraph"):
        Graphs.from_networkx([nx.Graph()])
    with pytest.raises(reprkit.InputError, match="undirected"):
        Graphs.concat([graphs, Graphs.from_networkx([nx.Graph()], directed=False)])


@pytest.mark.parametrize(
    ("field", "spoil", "message"),
    [
        ("nodes", lambda a: a.tolist(), "flat array"),
        ("targets", lambda a: a.astype(float), "flat array"),
        ("types", lambda types: types.take(np.zeros(len(types), int)), "distinct"),
        ("nodes", lambda a: a + 10**6, "outside its types"),
        ("offsets", lambda a: a[:-1], "offsets"),
        ("counts", lambda a: a * 0, "positive count"),
        ("lengths", lambda a: a + 1, "sum of its counts"),
        ("edge_offsets", lambda a: a[1:], "edge_offsets"),
        ("weights", lambda a: a[1:], "a weight"),
        ("weights", lambda a: a * np.inf, "infinity"),
        ("targets", lambda a: a * 0, "leaves its document"),
    ],
)
def test_faults_are_found(graphs, field, spoil, message):
    assert (
        message
        in dataclasses.replace(graphs, **{field: spoil(getattr(graphs, field))}).validation_error()
    )
