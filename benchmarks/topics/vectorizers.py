"""From a list of strings to the matrix, beside scikit-learn and lenlp."""

from dataclasses import replace
from functools import partial

import reprkit
from benchmarks.corpora import (
    ALL,
    CHINESE,
    HINDI,
    LANGUAGES,
    MESSAGES,
    NEWS,
    REVIEWS,
    RUSSIAN,
    SPACED,
    read_texts,
)
from benchmarks.harness.agreement import same_columns, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Measure, Prepared, Side
from benchmarks.ours import COUNTS, SORTED, SPLIT, WORDS, Chain, in_its_language, stop_words
from benchmarks.peers import vectorizers as peers
from benchmarks.peers.words import prefix

FLOORS = {NEWS: 15, REVIEWS: 15, MESSAGES: 5, RUSSIAN: 5, HINDI: 5}
LENLP_FLOORS = {NEWS: 4, REVIEWS: 4}
NO_MORE_MEMORY, HALF_THE_MEMORY = {NEWS: 1, REVIEWS: 1}, {NEWS: 2}
PATTERN = r"\b\w+\b"
SENTENCE = ["The quick brown fox didn't jump over the lazy dog, or so they say."]


class Prefix(reprkit.Step):
    """A third party's step, in plain Python."""

    def transform(self, tokens: reprkit.Tokens) -> reprkit.Tokens:
        return tokens.map_types(prefix)


class ElevenTenths(Side):
    """Eleven times reprkit's own time on a tenth of the text, as the mean of all ten tenths."""

    def __init__(self, chain, tenth):
        self.chain, self.tenth = chain, tenth

    def measure(self, sample, runs):
        tenths = [self.tenth(sample, number) for number in range(10)]
        in_turn = Call(lambda _: [self.chain.result(tenth).nnz for tenth in tenths])
        return Measure(1.1 * in_turn.measure(sample, runs=2).seconds)


def scikit_learn(vectorizer, memory_floors=None, **options):
    side = Call(partial(peers.with_scikit_learn, vectorizer, **options))
    return Peer("scikit-learn", side, same_matrix, FLOORS, memory_floors=memory_floors or {})


def lenlp(vectorizer, **options):
    """It cuts words its own way, so only its time is compared."""
    return Peer("lenlp", Call(partial(peers.with_lenlp, vectorizer, **options)), None, LENLP_FLOORS)


def ngram_peers(**options):
    return [
        scikit_learn("TfidfVectorizer", HALF_THE_MEMORY, **options),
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
    peer = Peer("scikit-learn", theirs, agree, usual_floor=4)
    work = f"{name}, transform of a sentence"
    return Race(work, ours, [peer], [NEWS], [1], lambda sample: sample.with_texts(SENTENCE))


def ten_times(what, tenth, **options):
    peer = Peer("11 x a tenth", ElevenTenths(DEFAULT, tenth), None)
    return Race(f"tfidf, ten times the {what}", DEFAULT, [peer], [REVIEWS], [ALL], **options)


def every_tenth(sample, number):
    return sample.with_texts(sample.texts[number::10])


def as_one_document(sample):
    return sample.with_texts([" ".join(sample.texts)])


def tenth_of_text(sample, number):
    (text,) = sample.texts
    return sample.with_texts([text[len(text) * number // 10 : len(text) * (number + 1) // 10]])


DEFAULT, EXACT = Chain("lowercase", "tokenize", "count", "tfidf"), Chain(*COUNTS, "tfidf")
STEMS = [*WORDS, stop_words, in_its_language("stem")]
TFIDF = scikit_learn("TfidfVectorizer", NO_MORE_MEMORY)
LENLP_TFIDF, LENLP_COUNT = lenlp("TfidfVectorizer"), lenlp("CountVectorizer")

RACES = [
    Race("sklearn-tfidf", EXACT, [TFIDF, LENLP_TFIDF], [REVIEWS, *LANGUAGES]),
    # The default cuts words by ICU's rules, so its matrix is another one.
    Race("tfidf", DEFAULT, [replace(TFIDF, agree=None), LENLP_TFIDF], [REVIEWS, *SPACED]),
    Race(
        "tfidf",
        DEFAULT,
        [Peer("scikit-learn with ICU", Call(peers.tfidf_by_icu), same_columns, {CHINESE: 1.5})],
        [CHINESE],
    ),
    Race(
        "tfidf, a token pattern",
        Chain("lowercase", {"tokenize": {"pattern": PATTERN, "sentences": False}}, SORTED, "tfidf"),
        [replace(scikit_learn("TfidfVectorizer", token_pattern=PATTERN), floors={})],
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
        Chain(*WORDS, "ngrams", SORTED, "tfidf"),
        ngram_peers(ngram_range=(1, 2)),
        LANGUAGES,
    ),
    Race(
        "character 3-5-grams",
        Chain("lowercase", SPLIT, "char_ngrams", SORTED, "tfidf"),
        ngram_peers(analyzer="char_wb", ngram_range=(3, 5)),
        LANGUAGES,
    ),
    Race(
        "stop words, stems",
        Chain(*STEMS, SORTED, "tfidf"),
        [Peer("scikit-learn", Call(peers.tfidf_of_stems), same_matrix, FLOORS)],
        SPACED,
    ),
    Race(
        "stop words, stems, a plugin",
        Chain(*STEMS, lambda _: Prefix(), SORTED, "tfidf"),
        [Peer("scikit-learn", Call(peers.tfidf_of_prefixes), same_matrix, FLOORS | {NEWS: 10})],
        SPACED,
    ),
    one_sentence("sklearn-tfidf", EXACT, same_matrix),
    one_sentence("tfidf", DEFAULT, None),
    ten_times("corpus", every_tenth),
    ten_times("document", tenth_of_text, setup=as_one_document),
]
