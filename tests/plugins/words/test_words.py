import random
from itertools import combinations

import pytest
import Stemmer
from sklearn.feature_extraction.text import CountVectorizer

from reprkit import ConfigError, Pipeline

WHITESPACE = {"tokenize": {"rule": "whitespace", "sentences": False}}


def tokens(steps, *texts):
    return list(Pipeline({"steps": steps}).transform(list(texts)))


@pytest.mark.parametrize(
    ("language", "name"), [("en", "english"), ("ru", "russian"), ("porter",) * 2]
)
def test_stem_equals_snowball(language, name):
    words = ["generously", "running", "книгами", "ties"]
    expected = Stemmer.Stemmer(name).stemWords(words)
    assert tokens([{"stem": {"language": language}}], " ".join(words)) == [expected]


def test_lemmatize():
    assert tokens(["lemmatize"], "mice were running") == [["mouse", "be", "run"]]
    assert tokens([{"lemmatize": {"language": "French"}}], "chevaux") == [["cheval"]]


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(("low", "high", "skip"), [(1, 2, 0), (2, 4, 0), (1, 3, 2), (3, 3, 1)])
def test_ngrams_equal_their_definition(low, high, skip, gaps):
    rng = random.Random(2)
    texts = [" ".join(rng.choices("abcxx.", k=rng.randrange(15))) for _ in range(200)]

    def expected(text):
        for sentence in text.split("."):
            words = [word for word in sentence.split() if gaps or word != "x"]
            places = [place for place, word in enumerate(words) if word != "x"]
            for size in range(low, high + 1):
                for chosen in combinations(places, size):
                    if chosen[-1] - chosen[0] < size + skip:
                        yield " ".join(words[place] for place in chosen)

    steps = [
        {"stopwords": {"words": ["x"], "gaps": gaps}},
        {"ngrams": {"min": low, "max": high, "skip": skip}},
    ]
    assert [sorted(grams) for grams in tokens(steps, *texts)] == [
        sorted(expected(t)) for t in texts
    ]


def test_ngrams_that_read_alike_are_one_feature():
    pipeline = Pipeline({"steps": ["ngrams", "count"]})
    counts = pipeline.fit_transform([["new york", "new", "york"]]).toarray()[0]
    assert dict(zip(pipeline.get_feature_names_out(), counts, strict=True))["new york"] == 2


@pytest.mark.parametrize("sizes", [(1, 1), (1, 3), (2, 5), (6, 7)])
@pytest.mark.parametrize(("step", "analyzer"), [("ngrams", "word"), ("char_ngrams", "char_wb")])
def test_ngrams_equal_scikit_learn(mixed_texts, step, analyzer, sizes):
    peer = CountVectorizer(
        analyzer=analyzer, ngram_range=sizes, lowercase=False, token_pattern=r"\S+"
    )
    ours = tokens([WHITESPACE, {step: {"min": sizes[0], "max": sizes[1]}}], *mixed_texts)
    assert ours == list(map(peer.build_analyzer(), mixed_texts))


@pytest.mark.parametrize(
    ("step", "word"),
    [
        ({"ngrams": {"max": 1000}}, "from 1 to 32"),
        ({"ngrams": {"max": 9, "skip": 9}}, "limit is 500"),
        ({"ngrams": {"min": 3}}, "above max"),
        ({"stem": {"language": "zh"}}, "chinese is not supported"),
        ({"stopwords": {"language": "klingon"}}, "unknown language"),
    ],
)
def test_mistakes_are_named(step, word):
    with pytest.raises(ConfigError, match=word):
        Pipeline({"steps": [step]})
