"""The weightings and reductions with bm25s, gensim and scikit-learn, starting from strings."""

import bm25s
import numpy as np
from scipy import stats
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.preprocessing import normalize

from benchmarks.peers.words import words_of

KEEP, DIMENSIONS = 1000, 100


def bm25(sample):
    index = bm25s.BM25(k1=1.2)
    tokens = bm25s.tokenize(sample.texts, stopwords=None, show_progress=False)
    index.index(tokens, show_progress=False)
    return index


def smart(sample):
    from gensim.models import TfidfModel

    return _with_gensim(sample, lambda words, _: TfidfModel(dictionary=words, smartirs="Ltu"))


def log_entropy(sample):
    from gensim.models import LogEntropyModel

    return _with_gensim(sample, lambda _, bags: LogEntropyModel(bags))


def _with_gensim(sample, fit):
    """The matrix, and the column of each word."""
    from gensim.corpora import Dictionary
    from gensim.matutils import corpus2csc

    words = Dictionary()
    bags = [words.doc2bow(words_of(text), allow_update=True) for text in sample.texts]
    return corpus2csc(fit(words, bags)[bags], len(words)).T, words.token2id


def nb_ratio(sample):
    X, df = _presence_by_class(sample)
    inside, outside = 1 + df, 1 + df.sum(axis=0) - df
    ratios = np.log(normalize(inside, "l1") / normalize(outside, "l1"))
    return X.multiply(ratios[1] if len(ratios) == 2 else ratios.max(axis=0))


def class_entropy(sample):
    X, df = _presence_by_class(sample)
    unevenness = 1 - stats.entropy(df + 0.5 / len(df), base=len(df))
    return X.multiply(np.sqrt(np.maximum(unevenness, 0)))


def _presence_by_class(sample):
    X = CountVectorizer(binary=True).fit_transform(sample.texts)
    classes = np.unique(sample.labels)[:, None] == sample.labels
    return X, classes.astype(float) @ X


def select(sample):
    """The chosen columns, and all the columns with their scores."""
    X = CountVectorizer().fit_transform(sample.texts)
    selector = SelectKBest(chi2, k=min(KEEP, X.shape[1]))
    return selector.fit_transform(X, sample.labels), X, selector.scores_


def svd(sample):
    X = TfidfVectorizer().fit_transform(sample.texts)
    with np.errstate(invalid="ignore"):  # one document has no variance to explain
        return TruncatedSVD(min(DIMENSIONS, *X.shape), random_state=0).fit_transform(X)
