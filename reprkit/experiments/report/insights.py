"""What the report works out beyond the scores and the mistakes. None of it looks at a test part."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.clusters import DEFAULT_CONFIG, Cluster, find_clusters, in_language
from reprkit.corpus import classes_of, label_text
from reprkit.errors import InputError
from reprkit.experiments.folds import Plan
from reprkit.experiments.report.layout import tsne
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import Entry
from reprkit.experiments.tasks import Clustering, Neighbors
from reprkit.experiments.tasks.neighbors import agreement
from reprkit.heads.scaling import Scaling
from reprkit.heads.svm import solve
from reprkit.pipeline import Pipeline
from reprkit.search import unit_rows

MOST_POINTS, MOST_EXPLAINED, MOST_CLASSES, MOST_IN_GRID, TOP_FEATURES = 800, 5000, 100, 20, 8
_WORD = re.compile(r"\w+")


class Effect(NamedTuple):
    """A variable of a sweep."""

    sweep: str
    variable: str
    entries: dict[Any, list[Entry]]
    """Those that have each of its values, best first."""
    gains: dict[Any, float | None]
    """A value's mean lead over the others, among entries that differ in nothing else."""


def effects(result: Comparison) -> list[Effect]:
    found: dict[tuple[str, str], Effect] = {}
    peers: dict[Any, list[tuple[Any, float]]] = {}
    places = {name: place for place, name in enumerate(result.variables)}
    for entry in sorted(result.entries, key=lambda entry: places[entry.name]):
        sweep, values = entry.name.partition("[")[0], result.variables[entry.name]
        for variable, value in values.items():
            effect = found.setdefault((sweep, variable), Effect(sweep, variable, {}, {}))
            effect.entries.setdefault(value, []).append(entry)
            rest = tuple(pair for pair in values.items() if pair[0] != variable)
            peers.setdefault((sweep, variable, rest), []).append(
                (value, entry.cv[result.metric].mean)
            )
    for key, effect in found.items():
        groups = [group for (*own, _), group in peers.items() if tuple(own) == key and group[1:]]
        for value, entries in effect.entries.items():
            entries.sort(key=result.entries.index)
            leads = [
                score - np.mean([other for rival, other in group if rival != value])
                for group in groups
                for own, score in group
                if own == value and any(rival != value for rival, _ in group)
            ]
            effect.gains[value] = float(np.mean(leads)) if leads else None
    return [effect for effect in found.values() if len(effect.entries) > 1]


def top_features(result: Comparison, classes: Sequence[Any]) -> tuple[str, dict[Any, list[str]]]:
    """A representation's name, and its features that speak most for each class in a linear SVM.

    It is the best one whose features are words, as hashes and fragments tell a reader little.
    """
    plan, classes = result.plan, classes[:MOST_CLASSES]
    words = set(_WORD.findall(plan.texts[plan.example].casefold()))

    def unreadable(entry: Entry) -> bool:
        terms = [_WORD.findall(name.rpartition(":")[2].casefold()) for name, _ in entry.example]
        return sum(bool(term) and words.issuperset(term) for term in terms) <= 0.8 * len(terms)

    name, rows = min(result.entries, key=unreadable).name, _sample(plan, MOST_EXPLAINED)
    labels = plan.labels_of(rows)
    pipeline = result.winner if name == result.best else result.unfitted(name)
    try:
        matrix = pipeline.matrix(plan.corpus.take(rows).without_splits(), labels)
    except InputError:  # the sample is too small for its steps
        return name, {}
    scaled = Scaling.fit(matrix).apply(matrix)
    X = scaled.to_scipy().copy()
    members = np.array([[one in classes_of(label) for one in classes] for label in labels])
    model = solve(scaled, np.where(members, 1, -1), [1], plan.seed)
    features, overall = {}, X.mean(axis=0)
    for at in np.flatnonzero(members.any(axis=0)).tolist():
        # What a feature adds to this class's documents beyond the average one. A weight alone
        # misleads where values differ in size or sign.
        inside = X[members[:, at]].mean(axis=0)
        shares = (
            model.weights[model.groups, 0, at] * (inside - overall) * (abs(inside) > abs(overall))
        )
        positive = np.flatnonzero(shares > 0)
        top = positive[np.argsort(-shares[positive], kind="stable")[:TOP_FEATURES]]
        features[classes[at]] = matrix.names.take(top).tolist()
    return name, features


def clusters(result: Comparison) -> list[Cluster]:
    """Without labels, those of `reprkit cluster`. For the task of clustering, the winner's."""
    plan, task, count = result.plan, result.task, None
    if isinstance(task, Clustering):
        pipeline, count = result.winner, task.clusters or len(set(plan.truth))
    elif isinstance(task, Neighbors):
        pipeline = in_language(DEFAULT_CONFIG, result.language, plan.seed)
    else:
        return []
    rows = np.sort(plan.final_rows)
    corpus = plan.corpus.take(rows).without_splits()
    try:
        found = find_clusters(corpus, pipeline.matrix(corpus), result.language, count, plan.seed)
    except InputError:  # there is no word but stop words
        return []
    return [Cluster(rows[own], terms, int(rows[typical])) for own, terms, typical in found]


def document_map(
    result: Comparison, pipeline: Pipeline, found: Sequence[Cluster]
) -> tuple[Array, list[str | None], list[str]]:
    """A sample of the documents, placed by t-SNE of their cosines, with their groups and texts."""
    plan = result.plan
    rows = _sample(plan, MOST_POINTS)
    groups, texts = _groups(plan, rows, found), [plan.texts[row] for row in rows]
    if len(rows) < 4:
        return np.eye(len(rows), 2), groups, texts
    if not result.best:
        pipeline.fit(plan.corpus.without_splits())
    units = unit_rows(pipeline.matrix(plan.corpus.take(rows)))
    cosines = units @ units.T
    distances = np.clip(1 - (cosines.toarray() if hasattr(cosines, "toarray") else cosines), 0, 2)
    return tsne(distances, plan.seed), groups, texts


def agreements(result: Comparison) -> list[list[float]] | None:
    """Between each two representations, on the first fold."""
    if not isinstance(result.task, Neighbors):
        return None
    first = result.plan.folds[0]
    found = [entry.results[first][0].details for entry in result.entries[:MOST_IN_GRID]]
    return [[agreement(one, other) for other in found] for one in found]


def _groups(plan: Plan, rows: Ints, found: Sequence[Cluster]) -> list[str | None]:
    """Each document's cluster, its classes, or the fifth of the range that holds its number."""
    if found:
        titles = np.full(len(plan.texts), None)
        for number, cluster in enumerate(found, 1):
            titles[cluster.rows] = f"{number}: {', '.join(cluster.terms[:2])}"
        return list(titles[rows])
    labels = plan.labels_of(rows)
    if plan.corpus.target_type != "number" or None in labels:
        return list(map(label_text, labels))
    cuts = np.unique(np.quantile(labels, np.linspace(0, 1, 6)))
    bins = np.searchsorted(cuts[1:-1], labels, "right")
    return [" to ".join(f"{cut:.3g}" for cut in cuts[at : at + 2]) for at in bins]


def _sample(plan: Plan, size: int) -> Array:
    return np.random.default_rng(plan.seed).permutation(plan.final_rows)[:size]
