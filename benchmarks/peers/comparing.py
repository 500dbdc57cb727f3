"""A scikit-learn script that compares six representations, as `compare` does.

It is careful: it counts each kind of term once for the corpus, keeps only the training columns in
each fold, and tries every cost on one weighted matrix. It gets reprkit's folds.
"""

import pickle

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.svm import LinearSVC

TERMS = {
    "letters": {"analyzer": "char_wb", "ngram_range": (3, 5)},  # the slowest goes first
    "pairs": {"ngram_range": (1, 2)},
    "words": {},
}
TFS = ["raw", "sublinear"]


def read_plan(folder):
    """The arguments of `accuracies`."""
    return pickle.loads((folder / "plan.pickle").read_bytes())


def start_workers():
    Parallel(n_jobs=2)(delayed(CountVectorizer)() for _ in range(8))


def accuracies(texts, y, folds, test, costs):
    """The accuracy of each representation, by fold and cost."""
    tables, tests = {}, []
    with Parallel(n_jobs=2 if len(texts) > 1000 else 1) as parallel:
        vectorizers = [CountVectorizer(**options) for options in TERMS.values()]
        counted = parallel(delayed(v.fit_transform)(texts) for v in vectorizers)
        for terms, counts in zip(TERMS, counted, strict=True):
            scores = parallel(
                delayed(_score)(counts, y, tf, *fold, costs) for tf in TFS for fold in folds
            )
            by_tf = np.reshape(scores, (len(TFS), len(folds), len(costs), 2))[..., 0]
            for tf, table in zip(TFS, by_tf, strict=True):
                tables[f"tfidf[terms={terms},tf={tf}]"] = table
                if test:
                    best = costs[table.mean(axis=0).argmax()]
                    tests.append(delayed(_score)(counts, y, tf, *test, [best]))
        parallel(tests)
    return tables


def _score(counts, y, tf, fit, held, costs):
    seen = np.flatnonzero(counts[fit].getnnz(axis=0))
    weighting = TfidfTransformer(sublinear_tf=tf == "sublinear")
    X = weighting.fit_transform(counts[fit][:, seen])
    new = weighting.transform(counts[held][:, seen])
    # liblinear's own tolerance: scikit-learn's default is a thousand times stricter, and slower.
    guesses = [LinearSVC(C=C, dual=True, tol=0.1).fit(X, y[fit]).predict(new) for C in costs]
    return [(accuracy_score(y[held], g), f1_score(y[held], g, average="macro")) for g in guesses]
