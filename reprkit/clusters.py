"""The clusters of a corpus, each with the terms and the document that show what it is about."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.batches import Matrix
from reprkit.config import ConfigSource, read_sweep
from reprkit.corpus import Corpus
from reprkit.pipeline import Pipeline
from reprkit.search import unit_rows

DEFAULT_CONFIG = "topics"
MOST_CLUSTERS, TOP_TERMS = 12, 8
_FITTED_ROWS = 20_000
_TERMS = {"steps": ["lowercase", "tokenize", "stopwords", "count", {"tfidf": {"tf": "sublinear"}}]}


class Cluster(NamedTuple):
    rows: Ints
    terms: list[str]
    """The words that its documents use most beyond the others."""
    typical: int
    """The row nearest to its centre."""


def in_language(config: ConfigSource, language: str | None, seed: int = 0) -> Pipeline:
    """A config's pipeline, for a corpus in this language."""
    Pipeline(config)  # which refuses a sweep
    ((name, graph, _),) = read_sweep(config, language, seed)
    return Pipeline({"name": name, "steps": graph.entries(lambda node: node)})


def find_clusters(
    corpus: Corpus, matrix: Matrix, language: str | None, count: int | None = None, seed: int = 0
) -> list[Cluster]:
    """By k-means on unit rows, largest first. A document whose row is empty is in none.

    Args:
        corpus: The documents, whose words name the clusters whatever the matrix holds.
        matrix: A row for each.
        language: That of the stop words, which name no cluster.
        count: How many. By default it grows with the corpus, up to 12.
        seed: For k-means.
    """
    X = unit_rows(matrix)
    filled = np.flatnonzero(abs(X) @ np.ones(matrix.width))
    if not len(filled):
        return []
    count = count or int(np.clip(np.sqrt(len(filled) / 2), 2, MOST_CLUSTERS))
    sample = np.random.default_rng(seed).permutation(filled)[:_FITTED_ROWS]
    model = kmeans(X[sample], count, seed)
    distances = model.transform(X[filled])
    members = [np.flatnonzero(distances.argmin(axis=1) == at) for at in range(model.n_clusters)]
    words = in_language(_TERMS, language)
    weights, names = words.fit_transform(corpus.texts), words.get_feature_names_out()
    overall = _mean(weights)

    def cluster(number: int, own: Ints) -> Cluster:
        excess = _mean(weights[filled[own]]) - overall * (len(own) < len(corpus))
        top = np.argsort(-excess, kind="stable")[:TOP_TERMS]
        typical = filled[own[distances[own, number].argmin()]]
        return Cluster(filled[own], names[top[excess[top] > 0]].tolist(), int(typical))

    found = [cluster(number, own) for number, own in enumerate(members) if len(own)]
    return sorted(found, key=lambda one: -len(one.rows))


def kmeans(rows: Any, count: int, seed: int) -> Any:
    """A fitted `KMeans`, on one thread, as its sums would depend on their number."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    warnings.filterwarnings("ignore", "Number of distinct clusters")  # the result shows it
    with threadpool_limits(1, "openmp"):
        return KMeans(min(count, rows.shape[0]), n_init=3, random_state=seed).fit(rows)


def _mean(rows: Any) -> Array:
    return np.asarray(rows.mean(axis=0)).ravel()
