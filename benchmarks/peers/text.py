"""The text steps in plain Python, or with the library that is usual for each."""

import functools
import html
import itertools
import re
import unicodedata
from collections import defaultdict
from html.parser import HTMLParser

import numpy as np
import regex
import simplemma
import Stemmer
from icu4py.breakers import WordBreaker
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.peers.words import STOP_WORDS, words_of

_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3"
_holds_a_word = regex.compile(rf"[\p{{L}}\p{{N}}]|[©®™]\ufe0f|(?![©®™])[{_EMOJI}]").search
_ACCENTS = re.compile("[\u0300-\u036f]+")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff][\u0300-\u036f]*|(?<=[A-Za-z])[\u0300-\u036f]+")
_STROKES = str.maketrans("ØøŁłĐđĦħŦŧ", "OoLlDdHhTt")
_TAG = re.compile("<[^<>]*>")


def each(function):
    return lambda sample: list(map(function, sample.texts))


def without_accents(sample):
    @functools.cache
    def bare(letter):
        return _ACCENTS.sub("", unicodedata.normalize("NFD", letter)).translate(_STROKES)

    strip = functools.partial(_ACCENTED.sub, lambda match: bare(match[0]))
    return [text if text.isascii() else strip(text) for text in sample.texts]


def without_tags(text):
    return html.unescape(_TAG.sub(" ", text))


def parsed_html(text):
    parts, parser = [], HTMLParser()
    parser.handle_data = parts.append
    parser.feed(text)
    parser.close()
    return " ".join(parts)


def icu_words(text):
    segments = WordBreaker(unicodedata.normalize("NFC", text).replace("’", "'"), "en")
    return [word for word in segments if word != " " and (word.isalnum() or _holds_a_word(word))]


def distinct_words(text):
    return list(dict.fromkeys(text.split()))


def without_stop_words(sample):
    stop = STOP_WORDS[sample.language]
    return [[word for word in text.split() if word.lower() not in stop] for text in sample.texts]


def stems(sample):
    stem = Stemmer.Stemmer(sample.language, 0).stemWord
    return _each_word(lambda word: stem(word) or word, sample)


def lemmas(sample):
    lemmatize = simplemma.Lemmatizer(cache_max_size=0).lemmatize
    return _each_word(functools.partial(lemmatize, lang=sample.language), sample)


def _each_word(function, sample):
    """Once for each distinct word, which is faster than the libraries' own bounded caches."""
    cached = functools.cache(function)
    return [list(map(cached, text.split())) for text in sample.texts]


def word_pairs(text):
    words = text.split()
    return words + list(map(" ".join, itertools.pairwise(words)))


def character_ngrams(sample):
    vectorizer = CountVectorizer(lowercase=False, analyzer="char_wb", ngram_range=(3, 5))
    return list(map(vectorizer.build_analyzer(), sample.texts))


def phrases(sample):
    from gensim.models import Phrases

    documents = list(map(words_of, sample.texts))
    return list(Phrases(documents)[documents])


def integers(sample):
    id_of = defaultdict(itertools.count().__next__).__getitem__
    return [np.fromiter(map(id_of, text.split()), np.int32) for text in sample.texts]


def one_hots(sample):
    documents = integers(sample)
    width = 1 + max(ids.max(initial=0) for ids in documents)
    return [
        sparse.csr_matrix((np.ones(len(ids)), ids, np.arange(len(ids) + 1)), (len(ids), width))
        for ids in documents
    ]


def spacy_words(sample):
    import spacy

    nlp = spacy.load(sample.folder / "spacy")
    list(nlp.pipe(sample.texts))  # its tokenizer has a cache, which reprkit's first run fills too
    return lambda sample: [
        [token.lower_ for token in document if not (token.is_space or token.is_punct)]
        for document in nlp.pipe(sample.texts)
    ]
