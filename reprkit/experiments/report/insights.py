"""What the report works out beyond the scores. None of it looks at a test part."""

import re
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Matrix
from reprkit.experiments.folds import Plan
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import Entry
from reprkit.experiments.tasks import Classification, Neighbors
from reprkit.experiments.tasks.classification import predictions
from reprkit.experiments.tasks.neighbors import agreement
from reprkit.heads.scaling import Scaling
from reprkit.heads.svm import solve
from reprkit.pipeline import Pipeline

MOST_POINTS, MOST_EXPLAINED, MOST_CLASSES, MOST_IN_GRID, TOP_FEATURES = 800, 5000, 100, 20, 8
_WORD = re.compile(r"\w+")


class Confusion(NamedTuple):
    classes: list[dict[str, Any]]
    """The name, size, precision, recall and F1 of the largest classes."""
    grid: list[list[int]]
    """For the first few of them, how many documents were taken for each."""


def confusion(result: Comparison) -> Confusion | None:
    """From the winner's predictions for each document while it was held out."""
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    if not isinstance(result.task, Classification):
        return None
    plan, best = result.plan, result.entries[0]
    truth, guesses = predictions(plan, best.details, best.choices)
    shown = _largest_classes(truth)
    scores = precision_recall_fscore_support(
        truth, guesses, labels=shown, average=None, zero_division=0
    )
    keys = "name", "precision", "recall", "f1", "size"
    rows = zip([plan.classes[code] for code in shown], *scores, strict=True)
    grid = confusion_matrix(truth, guesses, labels=shown[:MOST_IN_GRID])
    return Confusion([dict(zip(keys, row, strict=True)) for row in rows], grid.tolist())


def top_features(result: Comparison) -> tuple[str, dict[str, list[str]]]:
    """A representation's name, and the features that speak most for each class in a linear SVM.

    It is the best one whose features are words, as hashes and fragments tell a reader little.
    """
    plan = result.plan
    words = set(_WORD.findall(plan.texts[plan.example].casefold()))

    def unreadable(entry: Entry) -> bool:
        terms = [_WORD.findall(name.rpartition(":")[2].casefold()) for name, _ in entry.example]
        return sum(bool(term) and words.issuperset(term) for term in terms) <= 0.8 * len(terms)

    name = min(result.entries, key=unreadable).name
    pipeline = result.winner if name == result.best else result.pipeline(name)
    rows = _sample(plan, MOST_EXPLAINED)
    batches: list[Any] = [s.batch for s in pipeline.stream([plan.texts[row] for row in rows])]
    matrix = Matrix.concat(batches)
    scaled = Scaling.fit(matrix).apply(matrix)
    X = scaled.to_scipy().copy()
    y, names = plan.codes[rows], pipeline.get_feature_names_out()
    classes = _largest_classes(y)
    model = solve(scaled, np.where(y[:, None] == classes, 1, -1), [1], plan.seed)
    features, overall = {}, np.asarray(X.mean(axis=0)).ravel()
    for code, weights in zip(classes, model.weights[model.groups, 0].T, strict=True):
        # What a feature adds to this class's documents beyond the average one. A weight alone
        # misleads where values differ in size or sign.
        inside = np.asarray(X[y == code].mean(axis=0)).ravel()
        shares = weights * (inside - overall) * (abs(inside) > abs(overall))
        top = np.argsort(-shares, kind="stable")[:TOP_FEATURES]
        features[plan.classes[code]] = names[top[shares[top] > 0]].tolist()
    return name, features


def document_map(result: Comparison, pipeline: Pipeline) -> tuple[Array, list[str | None]]:
    """A sample of the documents, placed by t-SNE of their cosine distances, and their labels."""
    from sklearn.manifold import TSNE
    from sklearn.metrics.pairwise import cosine_distances
    from threadpoolctl import threadpool_limits

    plan = result.plan
    rows = _sample(plan, MOST_POINTS)
    labels = [plan.labels[row] if plan.labels else None for row in rows]
    if len(rows) < 4:
        return np.eye(len(rows), 2), labels
    distances = cosine_distances(pipeline.transform([plan.texts[row] for row in rows]))
    tsne = TSNE(
        perplexity=min(20, (len(rows) - 1) / 3), max_iter=500, metric="precomputed", init="random",
        angle=0.8, random_state=plan.seed,
    )  # fmt: skip
    with threadpool_limits(1, "openmp"):
        return tsne.fit_transform(distances), labels


def agreements(result: Comparison) -> list[list[float]] | None:
    """Between each two representations, on the first fold."""
    if not isinstance(result.task, Neighbors):
        return None
    found = [entry.details[0] for entry in result.entries[:MOST_IN_GRID]]
    return [[agreement(first, second) for second in found] for first in found]


def _sample(plan: Plan, size: int) -> Array:
    return np.random.default_rng(plan.seed).permutation(plan.rows(plan.final))[:size]


def _largest_classes(codes: Array) -> Array:
    classes, sizes = np.unique(codes, return_counts=True)
    return classes[np.argsort(-sizes, kind="stable")[:MOST_CLASSES]]
