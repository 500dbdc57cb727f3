"""The weightings and reductions that are not among the vectorizers, from strings to the result."""

import numpy as np
from scipy import sparse

from benchmarks.corpora import ENGLISH, LABELLED_SIZES, MESSAGES, NEWS, SIZES
from benchmarks.harness.agreement import close_matrix, fingerprints, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call
from benchmarks.ours import COUNTS, FIRST_SEEN, WORDS, Chain
from benchmarks.peers import weightings as peers

FOR_SVD = [NEWS._replace(limit=5000), MESSAGES]


def same_as_bm25s(X, index):
    """bm25s keeps single precision."""
    arrays = tuple(index.scores[name] for name in ("data", "indices", "indptr"))
    return close_matrix(X, sparse.csc_matrix(arrays, X.shape))


def same_as_gensim(X, result):
    matrix, columns = result
    alphabetical = [columns[word] for word in sorted(columns)]
    return same_matrix(X, matrix.tocsc()[:, alphabetical], within=1e-6)


def same_selection(selected, result):
    """The two break ties differently, so the columns that score above the cut are compared."""
    theirs, X, scores = result
    above = X[:, scores > np.sort(scores)[-theirs.shape[1]] * (1 + 1e-9)]
    return selected.shape == theirs.shape and {*fingerprints(above)} <= {*fingerprints(selected)}


def same_projection(ours, theirs):
    """Directions of equal strength may be turned, so the documents' dot products are compared."""
    return same_matrix(ours @ ours[:200].T, theirs @ theirs[:200].T, within=1e-6)


def scikit_learn(name, steps, function, agree=same_matrix, sizes=SIZES, corpora=ENGLISH):
    peer = Peer("scikit-learn", Call(function), agree)
    return Race(name, Chain(*COUNTS, *steps), [peer], corpora, sizes)


def gensim(name, step, function):
    return Race(name, Chain(*COUNTS, step), [Peer("gensim", Call(function), same_as_gensim)])


RACES = [
    Race(
        "bm25",
        Chain(*WORDS, {"count": FIRST_SEEN}, "bm25"),
        [Peer("bm25s", Call(peers.bm25), same_as_bm25s)],
    ),
    gensim("smart", {"smart": {"code": "Ltu"}}, peers.smart),
    gensim("log_entropy", "log_entropy", peers.log_entropy),
    scikit_learn("nb_ratio", ["binary", "nb_ratio"], peers.nb_ratio, sizes=LABELLED_SIZES),
    scikit_learn(
        "class_entropy",
        ["binary", "class_entropy"],
        peers.class_entropy,
        close_matrix,
        LABELLED_SIZES,
    ),
    scikit_learn(
        "select", [{"select": {"keep": peers.KEEP}}], peers.select, same_selection, LABELLED_SIZES
    ),
    scikit_learn("svd", ["tfidf", "svd"], peers.svd, same_projection, corpora=FOR_SVD),
]
