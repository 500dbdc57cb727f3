import random

import pytest

from reprkit import ConfigError, Pipeline


def sentences(seed):
    """Some of the words hold a delimiter, and so read like a phrase."""
    rng = random.Random(seed)
    words = [*"abcdefghijklmnopé我", "a_b", "b_c", "_", "c_", "a→→b"]
    pieces = [[word] for word in words] + [rng.choices(words, k=n) for n in [2] * 8 + [3] * 4]
    return [
        [word for piece in rng.choices(pieces, k=rng.randrange(9)) for word in piece]
        for _ in range(300)
    ]


@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.3},
        {"threshold": 0.2, "min_count": 1, "delimiter": " "},
        {"threshold": 0.3, "delimiter": "→→"},
        {"threshold": 0.3, "scoring": "npmi"},
        {"threshold": -0.2, "scoring": "npmi", "min_count": 3},
    ],
)
def test_equals_gensim(options, rounds, gensim):
    corpus, new = sentences(0), sentences(0)[:50] + sentences(1)
    pipeline = Pipeline({"steps": [{"phrases": options}] * rounds}, shard_size=300)
    ours = list(pipeline.fit_transform(corpus)), list(pipeline.transform(new))
    for _ in range(rounds):
        model = gensim.models.Phrases(corpus, **options)
        corpus, new = ([model[sentence] for sentence in part] for part in (corpus, new))
    assert corpus != sentences(0)
    assert ours == (corpus, new)


def test_a_phrase_stops_at_sentence_ends_gaps_and_documents():
    stopwords = {"stopwords": {"words": ["the"], "gaps": True}}
    steps = ["tokenize", stopwords, {"phrases": {"scoring": "npmi", "min_count": 2}}]
    pipeline = Pipeline({"steps": steps}).fit(["new york", "new york", "so. far", "so the far"] * 2)
    texts = ["new york so far", "new. york", "new the york", "new", "york"]
    expected = [["new_york", "so", "far"], ["new", "york"], ["new", "york"], ["new"], ["york"]]
    assert pipeline.transform(texts) == expected


def test_the_joined_token_keeps_its_place_in_the_sentence():
    steps = [{"phrases": {"scoring": "npmi", "min_count": 2}}, {"ngrams": {"min": 2}}]
    pipeline = Pipeline({"steps": steps}).fit(["new york"] * 2)
    assert pipeline.transform(["go. new york now"]) == [["new_york now"]]


@pytest.mark.parametrize("corpus", [[""], ["a", "b"], ["a b c"]])
def test_a_corpus_without_phrases(corpus):
    assert Pipeline({"steps": ["phrases"]}).fit(corpus).transform(["a b", ""]) == [["a", "b"], []]


@pytest.mark.parametrize(
    "options", [{"threshold": -1}, {"scoring": "npmi", "threshold": 10}, {"delimiter": ""}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(ConfigError, match=r"threshold must|delimiter is empty"):
        Pipeline({"steps": [{"phrases": options}]})
