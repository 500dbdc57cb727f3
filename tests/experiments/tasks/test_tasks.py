import random

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, ndcg_score
from sklearn.neighbors import NearestNeighbors

from reprkit import Corpus, InputError
from reprkit.experiments import compare
from reprkit.experiments.tasks.neighbors import agreement
from reprkit.experiments.tasks.retrieval import _judge
from reprkit.experiments.tasks.similarity import nearest
from reprkit.heads.models import CLASSIFIERS

SIGNED = {"name": "signed", "steps": ["count", "nb_ratio"]}
DENSE = {"name": "dense", "steps": ["tfidf", {"svd": {"dim": 40}}]}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_takes_sparse_signed_and_dense_features(topics, classifier):
    labels = [None if label == "sea" else label for label in topics.labels]
    task = {"classification": {"classifier": classifier}}
    result = compare(topics, ["count", SIGNED, DENSE], labels=labels, task=task, folds=3)
    assert not result.failed
    assert result.entries[-1].cv["accuracy"].mean > 0.65


def test_the_scale_of_features_does_not_decide(topics):
    unit = {"steps": ["count", "frequency"]}  # every text has 14 words
    first, second = compare(topics, ["count", unit]).entries
    assert first.cv == second.cv


def test_clustering_finds_classes_that_lie_apart():
    texts = [f"{topic} {topic}s n{row}" for row in range(20) for topic in ("art", "law", "sea")]
    blind = {"name": "blind", "steps": [{"count": {"vocabulary": ["n1", "n2"]}}]}
    result = compare(texts, [blind, "count"], labels=list("als") * 20, task="clustering")
    assert [[score.mean for score in e.cv.values()] for e in result.entries] == [
        pytest.approx([1, 1]),
        pytest.approx([0, 0], abs=0.2),
    ]


def test_nearest_documents_are_scikit_learns():
    X = np.random.default_rng(0).random((60, 9))
    search = NearestNeighbors(n_neighbors=5, metric="cosine").fit(X[:40])
    assert (nearest(X[40:], X[:40], 5) == search.kneighbors(X[40:])[1]).all()
    assert nearest(np.array([[1.0, 0]]), np.eye(2), 5).tolist() == [[0, -1]]


def test_agreement_counts_shared_neighbours(topics):
    assert agreement(np.array([[1, 2, 3], [4, -1, -1]]), np.array([[3, 1, 7], [5, -1, -1]])) == 0.5
    result = compare(topics.texts, ["count", {"steps": ["count", "frequency"]}, "char-ngrams"])
    assert result.entries[-1].name == "char-ngrams"
    assert result.entries[0].costs["density"] == pytest.approx(13.4 / 190, rel=0.05)


def test_the_unknown_rate_is_that_of_held_out_documents():
    result = compare([f"known word here new{row}" for row in range(20)], "count")
    assert result.entries[0].costs["unknown_rate"] == 0.25


def test_ndcg_and_average_precision_are_scikit_learns():
    rng = np.random.default_rng(0)
    scores, grades = rng.random(40), rng.integers(0, 4, 40) * (rng.random(40) < 0.5)
    expected = ndcg_score([grades], [scores], k=10), average_precision_score(grades > 0, scores)
    relevant = [(row, grade) for row, grade in enumerate(grades) if grade]
    assert _judge(np.argsort(-scores), relevant) == pytest.approx(expected)


@pytest.fixture
def collection(tmp_path):
    """Documents of distinct lengths, so that none tie; queries; grades; and the task."""
    rng = random.Random(0)
    words, weights = [f"w{rank}" for rank in range(60)], [1 / (1 + rank) for rank in range(60)]
    texts = [" ".join(["all", *rng.choices(words, weights, k=5 + row)]) for row in range(50)]
    queries = [" ".join(["all", *rng.choices(words[:30], k=6)]) for _ in range(12)]
    grades = np.array([rng.choices([0, 1, 2], [5, 1, 1], k=50) for _ in queries])
    (tmp_path / "q.csv").write_text(
        "id,text\n" + "".join(f"q{n},{q}\n" for n, q in enumerate(queries))
    )
    lines = [f"q{query}\td{row}\t{grade}\n" for (query, row), grade in np.ndenumerate(grades)]
    (tmp_path / "j.tsv").write_text("query-id\tcorpus-id\tscore\nq0\tabsent\t1\n" + "".join(lines))
    files = {"queries": tmp_path / "q.csv", "judgements": tmp_path / "j.tsv"}
    return Corpus(texts, [f"d{row}" for row in range(50)]), queries, grades, files


def test_bm25_ranks_as_bm25s_and_tfidf_as_a_cosine(collection):
    corpus, queries, grades, files = collection
    index = bm25s.BM25(k1=1.2, b=0.75, dtype="float64")
    index.index([text.split() for text in corpus.texts], show_progress=False)
    tfidf = TfidfVectorizer().fit(corpus.texts)
    for config, scoring, scores in (
        ("bm25", "sum", [index.get_scores(query.split()) for query in queries]),
        ("tfidf", "cosine", (tfidf.transform(queries) @ tfidf.transform(corpus.texts).T).toarray()),
    ):
        result = compare(corpus, config, task={"retrieval": files | {"scoring": scoring}})
        assert result.entries[0].cv["ndcg_at_10"].mean == pytest.approx(
            ndcg_score(grades, scores, k=10)
        )
        assert result.notes == ["Judgements of unknown queries or documents (1) are left out."]


def test_retrieval_takes_unions_graphs_and_dense_vectors(collection):
    corpus, _, _, files = collection
    union = {"name": "union", "steps": [{"union": {"a": ["bm25"], "b": ["bm25"]}}]}
    result = compare(corpus, ["bm25", union, "tw-idf", DENSE], task={"retrieval": files})
    scores = {entry.name: entry.cv["map"].mean for entry in result.entries}
    assert len(scores) == 4
    assert scores["union"] == pytest.approx(scores["bm25"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("query_id\tdoc_id\trelevance\nq0\td1\thigh\n", "judgement 1 has the relevance 'high'"),
        ("query_id\tdoc_id\tstars\nq0\td1\t1\n", "name the columns"),
        ("query_id\tdoc_id\n0\t1\n1\t1\n", "fewer than two queries"),
    ],
)
def test_bad_judgements_get_a_message(collection, table, message):
    corpus, _, _, files = collection
    files["judgements"].write_text(table)
    with pytest.raises(InputError, match=message):
        compare(corpus, "bm25", task={"retrieval": files})


@pytest.mark.parametrize("dtype", ["bool", "uint8"])
@pytest.mark.parametrize(
    "task",
    ["clustering", "neighbors", *({"classification": {"classifier": c}} for c in CLASSIFIERS)],
)
def test_a_narrow_type_scores_as_its_values_do(topics, task, dtype):
    narrow, wide = (
        compare(topics, {"steps": ["count", "binary", *cast]}, task=task, folds=2).entries[0]
        for cast in ([{"cast": {"dtype": dtype}}], [])
    )
    assert (narrow.cv, narrow.example) == (wide.cv, wide.example)
