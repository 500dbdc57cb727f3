"""Each text step beside the plain Python or the library that does the same."""

import re
from functools import partial

from sklearn.feature_extraction.text import strip_accents_unicode

from benchmarks.corpora import FRENCH, LANGUAGES, MESSAGES, NEWS, REUTERS, REVIEWS, SPACED
from benchmarks.harness.agreement import same_arrays, same_items, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Prepared
from benchmarks.ours import SPLIT, WORDS, Chain, Fitted, in_its_language, stop_words
from benchmarks.peers import text as peers
from benchmarks.peers.text import each

# As Python strings, the n-grams of 20 Newsgroups would take gigabytes.
FOR_NGRAMS = [REUTERS if corpus == NEWS else corpus for corpus in LANGUAGES]


def step(name, steps, peer, function, corpora=LANGUAGES, agree=same_items):
    return Race(name, Chain(*steps), [Peer(peer, Call(function), agree)], corpora)


def replacing(what, pattern, by):
    steps = [{"replace": {"pattern": pattern, "by": by}}]
    return step(f"replace, {what}", steps, "re.sub", each(partial(re.compile(pattern).sub, by)))


def save_blank_spacy(sample):
    import spacy

    spacy.blank(sample.language).to_disk(sample.folder / "spacy")
    return sample


RACES = [
    step("lowercase", ["lowercase"], "str.lower", each(str.lower)),
    step(
        "strip_accents",
        ["strip_accents"],
        "unicodedata",
        peers.without_accents,
        [FRENCH, *LANGUAGES],
    ),
    step(
        "strip_accents, unicode",
        [{"strip_accents": {"rule": "unicode"}}],
        "scikit-learn",
        each(strip_accents_unicode),
        [FRENCH],
    ),
    # The three space their text differently, and the pattern leaves scripts and styles in.
    Race(
        "strip_html",
        Chain("strip_html"),
        [
            Peer("html.parser", Call(each(peers.parsed_html)), None),
            Peer("re.sub", Call(each(peers.without_tags)), None),
        ],
        [REVIEWS, *LANGUAGES[1:]],
    ),
    replacing("numbers", r"\d+", "0"),
    replacing("addresses", r"https?://\S+", " "),  # `re` skips straight to a literal start
    step("tokenize", ["tokenize"], "ICU", each(peers.icu_words)),
    step("tokenize, whitespace", [SPLIT], "str.split", each(str.split)),
    step(
        "tokenize, pattern",
        [{"tokenize": {"pattern": r"\w+"}}],
        "re.findall",
        each(re.compile(r"\w+").findall),
    ),
    Race(
        "spacy",
        Fitted(lambda sample: {"spacy": {"path": str(sample.folder / "spacy"), "tag": "none"}}),
        [Peer("spaCy", Prepared(peers.spacy_words), same_items)],
        [corpus._replace(limit=300) for corpus in LANGUAGES],
        setup=save_blank_spacy,
    ),
    step("stopwords", [SPLIT, stop_words], "a set", peers.without_stop_words),
    step("stem", [SPLIT, in_its_language("stem")], "PyStemmer", peers.stems, SPACED),
    step("lemmatize", [SPLIT, in_its_language("lemmatize")], "simplemma", peers.lemmas, SPACED),
    step("distinct", [SPLIT, "distinct"], "a dict", each(peers.distinct_words)),
    step("ngrams", [SPLIT, "ngrams"], "pairwise", each(peers.word_pairs), FOR_NGRAMS),
    step("char_ngrams", [SPLIT, "char_ngrams"], "scikit-learn", peers.character_ngrams, FOR_NGRAMS),
    step("phrases", [*WORDS, "phrases"], "gensim", peers.phrases, FOR_NGRAMS),
    step("integer", [SPLIT, "integer"], "a dict", peers.integers, agree=same_arrays),
    step(
        "one_hot",
        [SPLIT, "one_hot"],
        "scipy",
        peers.one_hots,
        [NEWS._replace(limit=5000), MESSAGES],
        partial(same_items, same=same_matrix),
    ),
]
