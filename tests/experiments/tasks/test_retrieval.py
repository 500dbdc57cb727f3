import json
import random

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer

from reprkit import Corpus, compare, load

MEASURES = {"ndcg_at_10": "ndcg_cut_10", "map": "map", "recall_at_10": "recall_10"}


def text(rng, size):
    return " ".join(f"w{rng.randrange(60)}" for _ in range(size))


@pytest.fixture
def beir(tmp_path):
    """Some queries have a document's id, and some relevant documents are missing."""
    rng = random.Random(0)
    documents = {f"d{row}": text(rng, rng.randint(1, 12)) for row in range(80)}
    queries = {f"d{row}" if row % 4 == 0 else f"q{row}": text(rng, 3) for row in range(40)}
    (tmp_path / "beir/qrels").mkdir(parents=True)
    for name, rows in ("corpus", documents), ("queries", queries):
        lines = (json.dumps({"_id": id, "text": own}) for id, own in rows.items())
        (tmp_path / f"beir/{name}.jsonl").write_text("\n".join(lines))
    judged = {}
    for split, ids in ("dev", list(queries)[:20]), ("test", list(queries)[20:]):
        pool = [*documents, "lost1", "lost2"]
        judged[split] = {
            q: {d: rng.randint(0, 2) for d in rng.sample(pool, 20) if d != q} for q in ids
        }
        lines = [f"{q}\t{d}\t{g}" for q, own in judged[split].items() for d, g in own.items()]
        header = "query-id\tcorpus-id\tscore"
        (tmp_path / f"beir/qrels/{split}.tsv").write_text("\n".join([header, *lines]))
    return tmp_path / "beir", documents, queries, judged


@pytest.mark.parametrize("config", ["bm25", "binary", "lsa"])
def test_the_saved_winner_gets_the_tables_scores_from_trec_eval(beir, tmp_path, config):
    folder, documents, queries, judged = beir
    result = compare(folder, config, output=tmp_path / "out")
    index, ids = load(tmp_path / "out/winner.reprkit").index(list(documents.values())), [*documents]
    rows, scores = index.search(list(queries.values()), top=80)
    found = {
        query: {ids[r]: float(s) for r, s in zip(*own, strict=True) if r >= 0 and ids[r] != query}
        for query, *own in zip(queries, rows, scores, strict=True)
    }
    evaluator = pytrec_eval.RelevanceEvaluator(judged["test"], set(MEASURES.values()))
    by_query = evaluator.evaluate(found).values()
    expected = {ours: np.mean([q[theirs] for q in by_query]) for ours, theirs in MEASURES.items()}
    assert result.entries[0].test == pytest.approx(expected, abs=1e-6)
    assert "ranking comes from the dev judgements" in str(result)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "The worst queries" in page
    assert "reprkit search" in page


def test_similarity_is_the_spearman_of_cosines(tmp_path):
    rng = random.Random(0)
    first, second = ([text(rng, 15) for _ in range(100)] for _ in range(2))
    shared = [len({*a.split()} & {*b.split()}) + 0.5 for a, b in zip(first, second, strict=True)]
    splits = ["train"] * 70 + ["test"] * 30
    corpus = Corpus.of_columns({"sentence1": first, "sentence2": second}, [], shared, splits)
    result = compare(corpus, "sklearn-tfidf", task="similarity", output=tmp_path)
    tfidf = TfidfVectorizer().fit(first[:70] + second[:70])
    cosines = tfidf.transform(first[70:]).multiply(tfidf.transform(second[70:])).sum(axis=1)
    expected = spearmanr(np.ravel(cosines), shared[70:]).statistic
    assert result.entries[0].test["spearman"] == pytest.approx(expected)
    assert "The largest errors" in (tmp_path / "report.html").read_text("utf-8")
