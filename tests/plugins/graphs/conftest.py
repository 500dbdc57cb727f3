import random
from collections import Counter
from itertools import combinations

import networkx as nx
import pytest

import reprkit


class Oracle:
    """Graphs built straight from the definitions. `gap` is a stop word that leaves a gap."""

    words = ["lowercase", "tokenize", {"stopwords": {"words": ["gap"], "gaps": True}}]  # noqa: RUF012

    def __init__(self):
        rng = random.Random(3)
        self.texts = ["", "solo", "gap", "a a a", "a. b. c"]
        for _ in range(30):
            letters = [*"abcdefghijklmnopqrst"[: rng.randint(2, 20)], "gap"]
            words = rng.choices(letters, k=rng.randrange(45))
            self.texts.append("".join(word + rng.choice([" "] * 9 + [". "]) for word in words))

    def pipeline(self, *steps, **options):
        return reprkit.Pipeline({"steps": [*self.words, *steps]}, **options)

    def rows(self, *steps, texts=None, labels=None):
        """Each document's features that are not zero, by name."""
        pipeline = self.pipeline(*steps, shard_size=300)
        X = pipeline.fit_transform(self.texts if texts is None else texts, labels)
        names = pipeline.get_feature_names_out()
        return [dict(zip(names[row.indices], row.data, strict=True)) for row in X]

    def graphs(self, **options):
        return [self.graph(text, **options) for text in self.texts]

    def graph(self, text, window=3, directed=True, weight="count", self_loops=False):
        graph = nx.DiGraph() if directed else nx.Graph()
        words = [word for word in text.replace(".", " ").split() if word != "gap"]
        for word, count in Counter(words).items():
            graph.add_node(word, count=count, position=words.index(word))
        for sentence in text.split("."):
            for (i, a), (j, b) in combinations(enumerate(sentence.split()), 2):
                if j - i <= window and "gap" not in (a, b) and (self_loops or a != b):
                    graph.add_edge(a, b)
                    graph[a][b].setdefault("distances", []).append(j - i)
        if weight == "tfidf":
            from sklearn.feature_extraction.text import TfidfVectorizer

            tfidf = TfidfVectorizer(token_pattern=r"\w+", stop_words=["gap"]).fit(self.texts)
            row = dict(zip(tfidf.get_feature_names_out(), tfidf.transform([text]).toarray()[0]))  # noqa: B905
        formula = {
            "count": lambda distances, ends: len(distances),
            "binary": lambda distances, ends: 1,
            "distance": lambda distances, ends: min(distances),
            "inverse_distance": lambda distances, ends: sum(1 / d for d in distances),
            "neighbors": lambda _, ends: sum(len({*nx.all_neighbors(graph, w)}) for w in ends),
            "tfidf": lambda _, ends: sum(row.get(word, 0) for word in ends),
        }[weight]
        for *ends, edge in graph.edges(data=True):
            edge["weight"] = formula(edge.pop("distances"), ends)
        return graph

    @staticmethod
    def union(graphs):
        whole = type(graphs[0])()
        for graph in graphs:
            whole.add_nodes_from(graph)
            for a, b, weight in graph.edges.data("weight"):
                before = whole.get_edge_data(a, b, {"weight": 0})["weight"]
                whole.add_edge(a, b, weight=before + weight)
        return whole

    @staticmethod
    def check_graph(found, expected):
        assert type(found) is type(expected)
        assert list(found.nodes(data=True)) == list(expected.nodes(data=True))
        assert found.size() == expected.size()
        for a, b, weight in expected.edges.data("weight"):
            assert found[a][b] == {"weight": pytest.approx(weight)}

    @staticmethod
    def check_rows(found, expected):
        for row, values in zip(found, expected, strict=True):
            assert row == pytest.approx({name: v for name, v in dict(values).items() if v})


@pytest.fixture(scope="session")
def oracle():
    return Oracle()
