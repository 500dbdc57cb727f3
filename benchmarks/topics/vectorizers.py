"""From a list of strings to the matrix, beside scikit-learn and lenlp."""

from dataclasses import replace
from functools import partial

import reprkit
from benchmarks.corpora import (
    CHINESE,
    LANGUAGES,
    NEWS,
    REVIEWS,
    SPACED,
    read_texts,
)
from benchmarks.harness.agreement import same_columns, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Prepared
from benchmarks.ours import COUNTS, SPLIT, WORDS, Chain, in_its_language, stop_words
from benchmarks.peers import vectorizers as peers
from benchmarks.peers.words import prefix

PATTERN = r"\b\w+\b"
SENTENCE = ["The quick brown fox didn't jump over the lazy dog, or so they say."]


class Prefix(reprkit.Step):
    """A third party's step, in plain Python."""

    def transform(self, tokens: reprkit.Tokens) -> reprkit.Tokens:
        return tokens.map_types(prefix)


def scikit_learn(vectorizer, weighed=(), **options):
    side = Call(partial(peers.with_scikit_learn, vectorizer, **options))
    return Peer("scikit-learn", side, same_matrix, weighed)


def lenlp(vectorizer, **options):
    """It cuts words its own way, so only its time is compared."""
    return Peer("lenlp", Call(partial(peers.with_lenlp, vectorizer, **options)), None)


def ngram_peers(**options):
    return [
        scikit_learn("TfidfVectorizer", [NEWS], **options),
        lenlp("TfidfVectorizer", **options),
    ]


def one_sentence(name, chain, agree):
    """Both sides are fitted on 5,000 documents beforehand."""

    def transforming(fit):
        def prepare(sample):
            model = fit(sample, read_texts(NEWS.file(sample.corpora))[:5000])
            return lambda sample: model.transform(sample.texts)

        return Prepared(prepare)

    ours = transforming(lambda sample, texts: chain.pipeline(sample).fit(texts))
    theirs = transforming(lambda _, texts: peers.fitted_tfidf(texts))
    peer = Peer("scikit-learn", theirs, agree)
    work = f"{name}, transform of a sentence"
    return Race(work, ours, [peer], [NEWS], [1], lambda sample: sample.with_texts(SENTENCE))


DEFAULT, EXACT = Chain("lowercase", "tokenize", "count", "tfidf"), Chain(*COUNTS, "tfidf")
STEMS = [*WORDS, stop_words, in_its_language("stem")]
TFIDF = scikit_learn("TfidfVectorizer", [NEWS, REVIEWS])
LENLP_TFIDF, LENLP_COUNT = lenlp("TfidfVectorizer"), lenlp("CountVectorizer")

RACES = [
    Race("sklearn-tfidf", EXACT, [TFIDF, LENLP_TFIDF], [REVIEWS, *LANGUAGES]),
    # The default cuts words by other rules, so its matrix is another one.
    Race("tfidf", DEFAULT, [replace(TFIDF, agree=None), LENLP_TFIDF], [REVIEWS, *SPACED]),
    Race(
        "tfidf, ICU's words",
        Chain("lowercase", {"tokenize": {"rule": "unicode"}}, "count", "tfidf"),
        [Peer("scikit-learn with ICU", Call(peers.tfidf_by_icu), same_columns)],
        [CHINESE],
    ),
    Race(
        "tfidf, a token pattern",
        Chain(
            "lowercase", {"tokenize": {"pattern": PATTERN, "sentences": False}}, "count", "tfidf"
        ),
        [scikit_learn("TfidfVectorizer", token_pattern=PATTERN)],
        LANGUAGES,
    ),
    Race("count", Chain(*COUNTS), [scikit_learn("CountVectorizer"), LENLP_COUNT], LANGUAGES),
    Race(
        "binary",
        Chain(*COUNTS, "binary"),
        [scikit_learn("CountVectorizer", binary=True), LENLP_COUNT],
        LANGUAGES,
    ),
    Race(
        "frequency",
        Chain(*COUNTS, "frequency"),
        [scikit_learn("TfidfVectorizer", use_idf=False, norm="l1"), LENLP_COUNT],
        LANGUAGES,
    ),
    Race(
        "hashing",
        Chain(*WORDS, {"hashing": {"alternate_sign": True}}, "normalize"),
        [scikit_learn("HashingVectorizer")],
        LANGUAGES,
    ),
    Race(
        "1-2-grams",
        Chain(*WORDS, "ngrams", "count", "tfidf"),
        ngram_peers(ngram_range=(1, 2)),
        LANGUAGES,
    ),
    Race(
        "character 3-5-grams",
        Chain("lowercase", SPLIT, "char_ngrams", "count", "tfidf"),
        ngram_peers(analyzer="char_wb", ngram_range=(3, 5)),
        LANGUAGES,
    ),
    Race(
        "stop words, stems",
        Chain(*STEMS, "count", "tfidf"),
        [Peer("scikit-learn", Call(peers.tfidf_of_stems), same_matrix)],
        SPACED,
    ),
    Race(
        "stop words, stems, a plugin",
        Chain(*STEMS, lambda _: Prefix(), "count", "tfidf"),
        [Peer("scikit-learn", Call(peers.tfidf_of_prefixes), same_matrix)],
        SPACED,
    ),
    one_sentence("sklearn-tfidf", EXACT, same_matrix),
    one_sentence("tfidf", DEFAULT, None),
]
