"""python -m benchmarks.peers.scripts NAME [ARGUMENT]...: what one would write for each command.

They run in the sample's folder. Start-up is timed too, so each imports only what it needs.
"""

import json
import pickle
import sys
from pathlib import Path

from benchmarks.corpora import CORPUS_FILE, read_rows

MODEL = Path("theirs.pickle")


def encode():
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer()
    _write_matrix(vectorizer.fit_transform(_texts()), vectorizer)


def fit():
    from sklearn.feature_extraction.text import TfidfVectorizer

    MODEL.write_bytes(pickle.dumps(TfidfVectorizer().fit(_texts())))


def encode_with_model():
    vectorizer = pickle.loads(MODEL.read_bytes())
    _write_matrix(vectorizer.transform(_texts()), vectorizer)


def explain(text):
    vectorizer = pickle.loads(MODEL.read_bytes())
    row, names = vectorizer.transform([text]), vectorizer.get_feature_names_out()
    print(vectorizer.build_analyzer()(text))
    for column, weight in zip(row.indices, row.data, strict=True):
        print(names[column], vectorizer.idf_[column], weight)


def compare():
    from benchmarks.peers.comparing import accuracies, read_plan

    tables = accuracies(*read_plan(Path()))
    print(json.dumps({name: table.mean(axis=0).tolist() for name, table in tables.items()}))


def vocabulary():
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer

    X = (vectorizer := CountVectorizer()).fit_transform(_texts())
    terms, counts = vectorizer.get_feature_names_out(), np.ravel(X.sum(axis=0))
    documents, order = X.getnnz(axis=0), np.argsort(-counts, kind="stable")
    lines = (f"{terms[at]},{counts[at]},{documents[at]}" for at in order)
    Path("theirs.csv").write_text("\n".join(["term,count,documents", *lines]), "utf-8")


def cluster():
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    texts, vectorizer = list(_texts()), TfidfVectorizer(stop_words="english", sublinear_tf=True)
    X = vectorizer.fit_transform(texts)
    rows, terms = normalize(TruncatedSVD(50).fit_transform(X)), vectorizer.get_feature_names_out()
    model = KMeans(12, n_init=3).fit(rows)
    for number, typical in enumerate(model.transform(rows).argmin(axis=0)):
        excess = np.ravel(X[model.labels_ == number].mean(axis=0) - X.mean(axis=0))
        print(number, *terms[np.argsort(-excess)[:8]], texts[typical][:160])


def graph():
    import networkx as nx

    from benchmarks.peers.graphs import weighted_graph_of

    Path("theirs.json").write_text(json.dumps(nx.node_link_data(weighted_graph_of(_texts()))))


def keywords():
    from benchmarks.peers.graphs import keywords_of

    for number, text in enumerate(_texts()):
        print(f"{number}: {', '.join(keywords_of(text))}")


def nearest(word):
    for other, cosine in _vectors().most_similar(word):
        print(f"{other} {cosine:.3f}")


def similarity(first, second):
    print(f"{_vectors().similarity(first, second):.3f}")


def export_vectors():
    _vectors().save_word2vec_format("theirs.bin", binary=True)


def _texts():
    return (row["text"] for row in read_rows(CORPUS_FILE))


def _write_matrix(X, vectorizer):
    """Like reprkit, it writes the names too, and does not compress."""
    from scipy import sparse

    sparse.save_npz("theirs.npz", X, compressed=False)
    Path("names.json").write_text(json.dumps(vectorizer.get_feature_names_out().tolist()))


def _vectors():
    from gensim.models import KeyedVectors

    return KeyedVectors.load("theirs.kv")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
