"""Small worked examples of each representation, as a textbook would give them."""

from math import log

import numpy as np
import pytest

from reprkit import Pipeline, ReprkitError

VERSE = "Roses are red, Violets are blue"
BIRD = "The blue bird was sitting on the tree"
ALICE = ["Alice loves pasta", "Alice loves fish. Alice and Bob are friends"]
REVIEWS = [
    "easily the best album of the year.",
    "the album is amazing.",
    "loved the clean production!",
]
SKY = ["the sky the sky the blue", "the sun", "the blue sea"]
PAIRS = {"ngrams": {"min": 2, "max": 2}}
SORTED = {"count": {"order": "alphabetical"}}
ENGLISH = {"stopwords": {"language": "en"}}


def encode(steps, texts, fit=None):
    """The feature names, and each document as nested lists.

    Textbooks number the words as they come, so that is the order unless a step names one.
    """
    pipeline = Pipeline({"steps": steps})
    unordered = [node.key for node in pipeline.graph if node.parameters.get("order", "") is None]
    learning = [key for key in unordered if pipeline.graph[key].step.learns]
    pipeline.set_params(**{f"{key}__order": "first_seen" for key in learning}).fit(fit or texts)
    encoded = pipeline.transform(texts)
    rows = encoded.toarray() if hasattr(encoded, "toarray") else encoded
    dense = [(row.toarray() if hasattr(row, "toarray") else row).tolist() for row in rows]
    return list(pipeline.get_feature_names_out()), dense


def digits(*rows):
    return [[int(digit) for digit in row] for row in rows]


def weights(steps, texts, fit=None):
    names, rows = encode(steps, texts, fit)
    return [{n: value for n, value in zip(names, row, strict=True) if value} for row in rows]


def test_integer():
    names = ["Roses", "are", "red", "Violets", "blue"]
    assert encode(["tokenize", "integer"], [VERSE]) == (names, digits("012314"))


def test_integer_keeps_unknown_words_apart_from_padding():
    texts, fit = ["hen yak", "red fox red hen fox"], ["red fox", "red hen"]
    assert encode([{"integer": {"length": 4}}], texts, fit)[1] == digits("2344", "0102")


def test_one_hot():
    assert encode(["one_hot"], [VERSE])[1] == [np.eye(5)[[0, 1, 2, 3, 1, 4]].tolist()]
    assert encode([{"one_hot": {"value": "count"}}], ["Alice"], ALICE)[1] == [digits("30000000")]


def test_one_hot_in_french():
    steps = ["lowercase", {"replace": {"pattern": r"\bl[’']", "by": "le "}}, "one_hot"]
    names, (rows,) = encode(steps, ["Le NLP est une branche de l’intelligence artificielle."])
    assert " ".join(names) == "le nlp est une branche de intelligence artificielle"
    assert rows == np.eye(8)[[0, 1, 2, 3, 4, 5, 0, 6, 7]].tolist()


def test_only_lowercasing_merges_capitals():
    assert encode(["one_hot"], [BIRD])[0] == BIRD.split()
    assert (
        " ".join(encode(["lowercase", "one_hot"], [BIRD])[0]) == "the blue bird was sitting on tree"
    )


@pytest.mark.parametrize(
    ("steps", "texts", "names", "rows"),
    [
        (["count"], ALICE, "Alice,loves,pasta,fish,and,Bob,are,friends", "11100000 21011111"),
        (["binary"], ALICE, "Alice,loves,pasta,fish,and,Bob,are,friends", "11100000 11011111"),
        (
            ["count"],
            REVIEWS,
            "easily,the,best,album,of,year,is,amazing,loved,clean,production",
            "12111100000 01010011000 01000000111",
        ),
        (
            [SORTED],
            REVIEWS,
            "album,amazing,best,clean,easily,is,loved,of,production,the,year",
            "10101001021 11000100010 00010010110",
        ),
        (
            [
                {
                    "count": {
                        "vocabulary": ["Tulip", "orchids", "Roses", "Violets", "are", "red", "blue"]
                    }
                }
            ],
            ["Roses are red. Violets are blue."],
            "Tulip,orchids,Roses,Violets,are,red,blue",
            "0011211",
        ),
        (
            ["lowercase", "count"],
            ["La vie est courte mais la vie peut paraître longue.", "La nuit est proche ."],
            "la,vie,est,courte,mais,peut,paraître,longue,nuit,proche",
            "2211111100 1010000011",
        ),
        (
            [PAIRS, SORTED],
            REVIEWS,
            "album is,album of,best album,clean production,easily the,is amazing,loved the,of the,"
            "the album,the best,the clean,the year",
            "011010010101 100001001000 000100100010",
        ),
        (
            [{"stopwords": {"language": "english"}}, PAIRS, SORTED],
            REVIEWS,
            "album amazing,album year,best album,clean production,easily best,loved clean",
            "011010 100000 000101",
        ),
        (
            [PAIRS, "count"],
            ["Roses are not black. Violets are blue."],
            "Roses are,are not,not black,Violets are,are blue",
            "11111",
        ),
        (
            [{"count": {"max_features": 3, "order": "alphabetical"}}],
            ["zz dd cc bb aa zz"],
            "aa,bb,zz",
            "112",
        ),
        (["count"], ["re\u0301sume\u0301 r\u00e9sum\u00e9"], "r\u00e9sum\u00e9", "2"),
    ],
)
def test_counts(steps, texts, names, rows):
    assert encode(steps, texts) == (names.split(","), digits(*rows.split()))


def test_frequency_divides_by_all_tokens():
    counts = np.array(encode(["count"], REVIEWS)[1])
    assert encode(["count", "frequency"], REVIEWS)[1] == (counts / [[7], [4], [4]]).tolist()
    assert encode(["frequency"], ["fox zebra yak emu", ""], ["red fox"])[1] == [[0, 0.25], [0, 0]]


def test_textbook_tfidf():
    rare, common = log(3), log(1.5)
    expected = [{"sky": 2 * rare, "blue": common}, {"sun": rare}, {"blue": common, "sea": rare}]
    assert weights([{"tfidf": {"dialect": "textbook"}}], SKY) == list(map(pytest.approx, expected))


def test_the_default_dialect_is_scikit_learns():
    (row,) = weights(["tfidf"], ["red hen"], ["red fox", "red hen", "red fox den"])
    assert row == pytest.approx({"red": 0.50854, "hen": 0.86104}, abs=1e-5)


@pytest.mark.parametrize(
    ("steps", "text", "tokens"),
    [
        (["tokenize"], "मुझे किताबें पसंद हैं", "मुझे|किताबें|पसंद|हैं"),
        (["tokenize"], "我喜欢喝绿茶", "我|喜欢|喝|绿茶"),
        (["lowercase", "tokenize"], "vitamin C, type 2", "vitamin|c|type|2"),
        (["tokenize"], "can't can’t won't", "can't|can't|won't"),
        (["tokenize"], "3.14 is great 👍", "3.14|is|great|👍"),
        ([{"lowercase": {"language": "tr"}}, "tokenize"], "İzmir ILIK ılık", "izmir|ılık|ılık"),
        (["strip_accents", {"tokenize": {"rule": "whitespace"}}], "café バス мой", "cafe|バス|мой"),
        ([ENGLISH], "the fire system is not good", "fire|system|not|good"),
        ([ENGLISH], "The fox", "fox"),
        ([ENGLISH, {"stem": {"language": "en"}}], "this was tasty because fresh", "tasti|fresh"),
        (
            [{"stopwords": {"words": ["with"], "gaps": True}}, PAIRS],
            "green tea with milk",
            "green tea",
        ),
    ],
)
def test_tokens(steps, text, tokens):
    assert Pipeline({"steps": steps}).fit_transform([text]) == [tokens.split("|")]


@pytest.mark.parametrize(
    ("step", "texts", "word"),
    [
        ({"count": {"max_df": 1}}, ["red fox", "red hen"], "max_df"),
        ({"count": {"min_df": 5}}, ["red fox", "red hen"], "min_df"),
        ("tfdif", ["red fox"], "tfidf"),
        ("count", ["red fox", None], "missing"),
    ],
)
def test_errors(step, texts, word):
    with pytest.raises(ReprkitError, match=word):
        encode([step], texts)
