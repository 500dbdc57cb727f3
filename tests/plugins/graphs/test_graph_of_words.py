from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import reprkit
from reprkit import Tokens
from reprkit_plugins.graphs.windows import cooccurrences

WEIGHTS = ["count", "binary", "distance", "inverse_distance", "neighbors", "tfidf"]


def graphs_of(texts, **options):
    return reprkit.Pipeline({"steps": [{"graph_of_words": options}]}).fit_transform(texts)


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("a b c d", {"window": 2}, "a b 1, a c 1, b c 1, b d 1, c d 1"),
        ("a b a b", {"window": 2}, "a b 2, b a 1"),
        ("Rain stopped. Trains ran.", {}, "Rain stopped 1, Trains ran 1"),
        ("a x b a b", {"window": 2, "weight": "distance"}, "a x 1, a b 1, x b 1, x a 2, b a 1"),
        ("a a a", {"directed": False, "self_loops": True}, "a a 3"),
    ],
)
def test_worked_examples(text, options, edges):
    found = graphs_of([text], **options)[0].edges.data("weight")
    assert ", ".join(" ".join(map(str, edge)) for edge in found) == edges


def test_a_lone_word_is_a_node_and_an_empty_text_an_empty_graph():
    assert [(list(g), g.size()) for g in graphs_of(["solo", ""])] == [(["solo"], 0), ([], 0)]


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("self_loops", [False, True])
@pytest.mark.parametrize("directed", [True, False])
def test_graphs_equal_those_built_in_networkx(oracle, directed, self_loops, weight):
    for window in [2] if weight == "tfidf" else [1, 3, 65534]:
        options = {"window": window, "directed": directed, "self_loops": self_loops}
        options["weight"] = weight
        pipeline = oracle.pipeline({"graph_of_words": options}, shard_size=200)
        graphs = pipeline.fit_transform(oracle.texts)
        assert graphs.validation_error() is None
        for found, expected in zip(graphs, oracle.graphs(**options), strict=True):
            oracle.check_graph(found, expected)


def test_only_tfidf_weights_are_learned_and_an_unknown_word_adds_nothing(oracle):
    assert oracle.pipeline("graph_of_words").transform(["a b"])[0].has_edge("a", "b")
    pipeline = oracle.pipeline({"graph_of_words": {"weight": "tfidf"}})
    with pytest.raises(reprkit.ReprkitError, match="not fitted"):
        pipeline.transform(["a b"])
    text = "a new newer b a"
    found = pipeline.fit(oracle.texts).transform([text])[0]
    oracle.check_graph(found, oracle.graph(text, weight="tfidf"))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("weight", ["count", "distance", "inverse_distance"])
def test_a_merged_graph_is_the_graph_of_the_joined_texts(oracle, weight, directed):
    options = {"weight": weight, "directed": directed, "self_loops": True}
    graphs = oracle.pipeline({"graph_of_words": options}).fit_transform(oracle.texts)
    oracle.check_graph(graphs.corpus_graph(), oracle.graph(". ".join(oracle.texts), **options))
    by_label = graphs.label_graphs("zxy"[row % 3] for row in range(len(graphs)))
    assert list(by_label) == ["z", "x", "y"]
    for start, found in enumerate(by_label.values()):
        oracle.check_graph(found, oracle.graph(". ".join(oracle.texts[start::3]), **options))


def test_cooccurrences_add_inverse_distances_both_ways(oracle):
    tokens = oracle.pipeline().transform(oracle.texts)
    expected = Counter()
    for sentence in ". ".join(oracle.texts).split("."):
        for (i, a), (j, b) in combinations(enumerate(sentence.split()), 2):
            if j - i <= 4 and "gap" not in (a, b):
                expected[a, b] += 1 / (j - i)
                expected[b, a] += 1 / (j - i)
    found = cooccurrences(tokens, 4).todok().items()
    named = {(tokens.types[a], tokens.types[b]): value for (a, b), value in found}
    assert named == pytest.approx(expected)


def test_memory_follows_tokens_times_window(peak_memory):
    def peak(size, window):
        tokens = Tokens.from_lists([map(str, np.arange(size) * 7919 % (size // 3 + 1))])
        step = reprkit.registry().steps["graph_of_words"](window=window)
        step.transform(tokens[:0])
        return peak_memory(step.transform, tokens) / (size * window)

    assert max(peak(20_000, 3), peak(200_000, 3), peak(200_000, 12)) < 30


def test_a_quadratic_window_on_a_long_document_is_refused():
    with pytest.raises(reprkit.InputError, match="limit is 2,147,483,647"):
        graphs_of(["a b " * 50_000], window=60_000)
