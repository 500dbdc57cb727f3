"""Search with sp_matmul_rs and bm25s, on as many threads as reprkit has."""

import csv
import os
import sys

import numpy as np

from benchmarks.corpora import CORPUS_FILE, read_texts

TOP, THRESHOLD = 10, 0.9
THREADS = int(os.environ.get("REPRKIT_THREADS") or os.cpu_count())


def vectorizer(characters=False):
    from sklearn.feature_extraction.text import TfidfVectorizer

    terms = {"analyzer": "char_wb", "ngram_range": (3, 3)} if characters else {}
    return TfidfVectorizer(dtype=np.float32, **terms)


def top_products(queries, postings, top=TOP, **options):
    from sp_matmul_rs import sp_matmul_topn

    return sp_matmul_topn(queries, postings, top, sort=True, n_threads=THREADS, **options)


def match_names(sample):
    fitted = vectorizer(characters=True)
    documents = fitted.fit_transform(sample.texts)
    return top_products(fitted.transform(sample.queries), documents.T.tocsr())


def product(matrices):
    """The documents are turned into postings before the clock starts, unlike reprkit's."""

    def ready(sample):
        queries, documents = matrices(sample)
        postings = documents.T.tocsr()
        return lambda _: top_products(queries, postings)

    return ready


def bm25(sample, backend="numba"):
    """Indexes the texts, and returns the function that answers the queries."""
    import bm25s

    tokenizer = bm25s.tokenization.Tokenizer(stopwords=None)
    index = bm25s.BM25(k1=1.2, backend=backend)
    quietly = {"show_progress": False}
    index.index(tokenizer.tokenize(sample.texts, return_as="tuple", **quietly), **quietly)

    def answer(sample):
        ids = tokenizer.tokenize(sample.queries, update_vocab=False, **quietly)
        top = min(TOP, len(sample.texts))
        return index.retrieve(ids, k=top, n_threads=THREADS, **quietly).scores

    answer(sample)  # which compiles
    return answer


def search_script(query):
    """For one query, compiling bm25s's numba back end would not pay."""
    from types import SimpleNamespace

    sample = SimpleNamespace(texts=read_texts(CORPUS_FILE), queries=[query])
    _write("score", [score for score in bm25(sample, "numpy")(sample)[0] if score])


def duplicates_script():
    from scipy.sparse.csgraph import connected_components

    X = vectorizer().fit_transform(read_texts(CORPUS_FILE))
    links = top_products(X, X.T.tocsr(), threshold=THRESHOLD)
    groups = connected_components(links, directed=False)[1]
    _write("id", np.flatnonzero(np.bincount(groups)[groups] > 1))


def _write(column, cells):
    with open("theirs.csv", "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([cell] for cell in [column, *cells])


if __name__ == "__main__":
    globals()[f"{sys.argv[1]}_script"](*sys.argv[2:])
