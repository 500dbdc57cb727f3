"""scikit-learn and lenlp, from strings to the matrix.

A process is weighed with this module in it, so each function imports what only it needs.
"""

import unicodedata

from sklearn.feature_extraction import text as scikit_learn

from benchmarks.peers.words import STOP_WORDS, prefix, words_of


def with_scikit_learn(vectorizer, sample, **options):
    return getattr(scikit_learn, vectorizer)(**options).fit_transform(sample.texts)


def with_lenlp(vectorizer, sample, **options):
    from lenlp import sparse

    return getattr(sparse, vectorizer)(**options).fit_transform(sample.texts)


def tfidf_of_stems(sample):
    return _tfidf(sample, _stems(sample.language))


def tfidf_of_prefixes(sample):
    stems = _stems(sample.language)
    return _tfidf(sample, lambda text: list(map(prefix, stems(text))))


def tfidf_by_icu(sample):
    import regex
    from icu4py.breakers import WordBreaker

    emoji = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3"
    holds_a_word = regex.compile(rf"[\p{{L}}\p{{N}}]|[©®™]\ufe0f|(?![©®™])[{emoji}]").search

    def words(text):
        segments = WordBreaker(unicodedata.normalize("NFC", text.lower()).replace("’", "'"), "en")
        return [word for word in segments if word != " " and (word.isalnum() or holds_a_word(word))]

    return _tfidf(sample, words)


def fitted_tfidf(texts):
    return scikit_learn.TfidfVectorizer().fit(texts)


def _tfidf(sample, analyzer):
    return with_scikit_learn("TfidfVectorizer", sample, analyzer=analyzer)


def _stems(language):
    import Stemmer

    stem, stop = Stemmer.Stemmer(language).stemWords, STOP_WORDS[language]
    return lambda text: stem([word for word in words_of(text) if word not in stop])
