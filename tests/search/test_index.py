import pickle

import bm25s
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import reprkit
from reprkit import ConfigError, Corpus, InputError, Pipeline

TEXTS = ["the cat sat on the mat", "a dog barked", "", "the cat and the dog", "a dog barked"]
HYBRID = {"steps": [{"union": {"words": ["bm25"], "topics": ["tfidf", {"svd": {"dim": 3}}]}}]}
CONFIGS = ["bm25", "tfidf", "tw-idf", "hashing", "names", "lsa", HYBRID]


def scores_by_row(index, queries):
    rows, scores = index.search(queries, len(index))
    table = np.zeros((len(rows), len(index) + 1))
    np.put_along_axis(table, rows, scores, axis=1)
    return table[:, :-1]


@pytest.mark.parametrize("after", [[], ["cast"]])
def test_bm25_scores_as_bm25s_does_with_repeats_and_all(mixed_texts, after):
    peer = bm25s.BM25(k1=1.2)
    peer.index([text.split() for text in mixed_texts], show_progress=False)
    queries = [f"{text} the the" for text in mixed_texts[:20]]
    pipeline = Pipeline({"steps": [{"tokenize": {"rule": "whitespace"}}, "count", "bm25", *after]})
    expected = [peer.get_scores(query.split()) for query in queries]
    np.testing.assert_allclose(scores_by_row(pipeline.index(mixed_texts), queries), expected, 1e-5)


@pytest.mark.parametrize("config", ["count", "tfidf-textbook", "char-ngrams", "lsa"])
def test_other_representations_get_the_cosine(mixed_texts, config):
    pipeline = Pipeline(config, shard_size=500)
    index, X = pipeline.index(mixed_texts), pipeline.transform(mixed_texts)
    np.testing.assert_allclose(scores_by_row(index, mixed_texts), cosine_similarity(X), atol=1e-5)


@pytest.mark.parametrize("steps", [["tw_idf"], ["tfidf", {"search": "sum"}]])
def test_a_sum_adds_the_documents_weights_for_the_querys_words(steps):
    pipeline = Pipeline({"steps": steps})
    scores = scores_by_row(pipeline.index(TEXTS), ["dog cat dog"])[0]
    wanted = np.isin(pipeline.get_feature_names_out(), ["cat", "dog"])
    np.testing.assert_allclose(scores, pipeline.transform(TEXTS) @ wanted, 1e-6)


def test_each_branch_is_scored_in_its_own_way():
    queries = ["cat", "the dog"]
    halves = [
        scores_by_row(Pipeline({"steps": steps}).index(TEXTS), queries)
        for steps in HYBRID["steps"][0]["union"].values()
    ]
    expected = np.mean([half / half.max(axis=1, keepdims=True) for half in halves], axis=0)
    found = scores_by_row(Pipeline(HYBRID).index(TEXTS), queries)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_odd_requests_get_the_obvious_result(config):
    index = Pipeline(config).index(TEXTS)
    rows, scores = index.search(["", "zyzzyx", "barked"], top=8)
    assert rows.shape == scores.shape == (3, 8)
    assert (rows[:2] == -1).all()
    assert rows[2, :2].tolist() == [1, 4]
    assert 2 not in rows
    assert (scores[rows < 0] == 0).all()
    assert index.search([])[0].shape == (0, 10)
    np.testing.assert_array_equal(index.search("barked", 8)[0], rows[2:])


@pytest.mark.parametrize("top", [0, -1, 2.5, "3"])
def test_top_is_a_positive_whole_number(top):
    with pytest.raises(InputError, match="top must be"):
        Pipeline().index(TEXTS).search(["cat"], top)


def test_steps_that_give_no_rows_are_refused():
    with pytest.raises(ConfigError, match="one row of numbers"):
        Pipeline("integer").index(TEXTS)


def test_a_fitted_pipeline_is_not_fitted_again_and_a_later_fit_leaves_the_index():
    pipeline = Pipeline().fit(["cat"])
    index = pipeline.index(iter(TEXTS))
    pipeline.fit(["dog"])
    for one in index, pickle.loads(pickle.dumps(index)):
        assert one.search(["cat", "dog"], 2)[0].tolist() == [[0, 3], [-1, -1]]


def test_the_words_of_test_rows_can_be_found():
    corpus = Corpus(["cat", "dog"], splits=["train", "test"])
    assert Pipeline().index(corpus).search("dog", 1)[0].tolist() == [[1]]


def test_a_saved_model_keeps_its_scoring(tmp_path):
    pipeline = Pipeline({"steps": ["bm25", {"search": "cosine"}]})
    expected = scores_by_row(pipeline.index(TEXTS), TEXTS)
    pipeline.save(tmp_path / "model")
    found = scores_by_row(reprkit.load(tmp_path / "model").index(TEXTS), TEXTS)
    np.testing.assert_array_equal(found, expected)
    assert not np.allclose(scores_by_row(Pipeline("bm25").index(TEXTS), TEXTS), expected)


def test_a_plain_query_stands_for_every_column_and_a_table_brings_its_own():
    table = pd.DataFrame({"title": ["cat", "dog"], "body": ["dog", "cat"]})
    union = {name: [{"column": name}, "tfidf"] for name in table}
    index = Pipeline({"steps": [{"union": union}]}).index(table)
    assert index.search("dog", 2)[0].tolist() == [[0, 1]]
    assert index.search(table, 2)[0].tolist() == [[0, -1], [1, -1]]


def test_names_match_across_punctuation_case_accents_and_typos():
    pairs = {
        "IBM": "I.B.M.", "Walmart": "Wal-Mart", "Nestlé": "NESTLE", "McDonald’s": "McDonalds",
        "AT&T": "ATT", "Sony PS-LX350H": "sony pslx350h", "Volkswagen": "Volkswagon",
        "किला": "किला", "कुल": "कुल", "Газпром": "ГАЗПРОМ",
    }  # fmt: skip
    rows, _ = Pipeline("names").index(list(pairs)).search(list(pairs.values()), 1)
    assert rows.ravel().tolist() == list(range(len(pairs)))
