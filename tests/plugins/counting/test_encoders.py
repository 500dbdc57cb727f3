from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from reprkit import ConfigError, InputError, Pipeline


def pipeline(name, **parameters):
    return Pipeline({"steps": [{name: parameters}]})


def assert_equals_tfidf_vectorizer(texts):
    ours, peer = Pipeline("sklearn-tfidf"), TfidfVectorizer()
    assert abs(ours.fit_transform(texts) - peer.fit_transform(texts)).max() < 1e-12
    assert list(ours.get_feature_names_out()) == list(peer.get_feature_names_out())
    unseen = [text[::-1] + text[3:] for text in texts]
    assert abs(ours.transform(unseen) - peer.transform(unseen)).max() < 1e-12


def test_sklearn_tfidf_equals_scikit_learn(mixed_texts):
    assert_equals_tfidf_vectorizer(mixed_texts)


@given(st.lists(st.text() | st.text("aAİΣσ_1² .\0\u0307\u0301𐐀"), min_size=1))
def test_sklearn_tfidf_equals_scikit_learn_on_any_text(texts):
    assume(any(map(TfidfVectorizer().build_analyzer(), texts)))
    assert_equals_tfidf_vectorizer(texts)


@pytest.mark.parametrize(
    "limits", [{"min_df": 3}, {"min_df": 0.05}, {"max_df": 10}, {"min_df": 2, "max_df": 0.2}]
)
def test_pruning_equals_scikit_learn(mixed_texts, limits):
    documents = [text.split() for text in mixed_texts]
    ours, peer = (
        pipeline("count", order="alphabetical", **limits),
        CountVectorizer(analyzer=list, **limits),
    )
    assert (ours.fit_transform(documents) != peer.fit_transform(documents)).nnz == 0
    assert list(ours.get_feature_names_out()) == list(peer.get_feature_names_out())


@pytest.mark.parametrize("step", ["count", "integer", "one_hot"])
def test_orders_and_caps(mixed_texts, step):
    documents = [text.split() for text in mixed_texts]
    counts = Counter(word for document in documents for word in document)
    ranked = sorted(counts, key=lambda word: (-counts[word], word))

    def features(**parameters):
        return list(pipeline(step, **parameters).fit(documents).get_feature_names_out())

    assert features() == sorted(counts)
    assert features(order="first_seen") == list(counts)
    assert features(order="frequency") == ranked
    assert features(max_features=400) == sorted(ranked[:400])
    assert features(min_count=3) == sorted(word for word in counts if counts[word] >= 3)


def test_a_given_vocabulary_needs_no_fit_and_may_be_a_file(tmp_path):
    (tmp_path / "terms.txt").write_bytes(b"\xef\xbb\xbfyak\r\nfox \r\n\r\n")
    for vocabulary in ["yak", "fox"], tmp_path / "terms.txt":
        counts = pipeline("count", vocabulary=vocabulary).transform(["fox hen fox"])
        assert counts.toarray().tolist() == [[0, 2]]
    by_count = pipeline("count", vocabulary=["yak", "fox"], order="frequency").fit(["fox"])
    assert list(by_count.get_feature_names_out()) == ["fox", "yak"]


@pytest.mark.parametrize(
    ("layout", "ids"), [("words_first", [[0, 2, 3], [3, 3, 3]]), ("keras", [[2, 1, 0], [0, 0, 0]])]
)
def test_integer_pads_and_decodes(layout, ids):
    encoder = pipeline("integer", length=3, layout=layout).fit(["red fox"])
    encoded = encoder.transform(["fox yak", ""])
    assert np.asarray(encoded).tolist() == ids
    assert encoder.inverse_transform(encoded) == [["fox", "<unk>"], []]
    assert encoder.get_feature_names_out()[ids[0][0]] == "fox"
    with pytest.raises(InputError, match="ids"):
        encoder.inverse_transform([[9]])


@pytest.mark.parametrize("order", ["first_seen", "frequency"])
def test_a_given_term_matches_however_it_is_spelled(order):
    terms = ["don’t", "cafe\u0301", "\u095bरा"]
    text = " ".join([*terms, *terms[:2], "don't"])
    for step, row in ("count", [3, 2, 1]), ("centrality", [2, 2, 2]):
        encoder = pipeline(step, vocabulary=terms, order=order)
        assert encoder.fit_transform([text]).toarray().tolist() == [row]
        assert list(encoder.get_feature_names_out()) == terms
    assert pipeline("integer", vocabulary=terms).transform([text])[0].tolist() == [0, 1, 2, 0, 1, 0]
    assert pipeline("count", vocabulary=terms).transform([text.split()]).data.tolist() == [3, 2, 1]
    assert pipeline("count", vocabulary=terms, exact=True).transform([text]).nnz == 0


def test_one_hot_gives_an_unknown_word_zeros():
    (rows,) = pipeline("one_hot").fit(["red fox"]).transform(["yak fox"])
    assert rows.toarray().tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("parameters", "word"),
    [
        ({"min_df": 1.0}, "ambiguous"),
        ({"min_df": 5, "max_df": 2}, "above max_df"),
        ({"min_df": 2.5}, "min_df must be"),
        ({"vocabulary": ["a", "a"]}, "'a' more than once"),
        ({"vocabulary": []}, "empty"),
    ],
)
def test_mistakes_are_named(parameters, word):
    with pytest.raises(ConfigError, match=word):
        pipeline("count", **parameters)


def test_a_corpus_without_tokens_says_so():
    with pytest.raises(InputError, match="no token"):
        Pipeline("count").fit(["", "?!"])
