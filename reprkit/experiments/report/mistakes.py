"""Where the best representation goes wrong, from what it did with held-out documents.

None of it looks at a test part, which must not guide the next attempt.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.statistics import ranks_of
from reprkit.experiments.tasks import Prediction, Regression, Retrieval, Similarity

MOST_SHOWN, EXAMPLES, MOST_IN_GRID, FOUND = 15, 3, 20, 3


class ClassScore(NamedTuple):
    name: Any
    size: int
    precision: float
    recall: float
    f1: float


class Confusion(NamedTuple):
    truth: Any
    """None where a class was added to a set that lacks it."""
    guess: Any
    """None where a class of a set was missed."""
    size: int
    texts: list[str]


class Error(NamedTuple):
    texts: list[str]
    truth: float
    guess: float


class Query(NamedTuple):
    text: str
    score: float
    found: list[tuple[str, bool]]
    """The first documents, each with whether it is relevant."""
    missed: list[str]


@dataclass
class Mistakes:
    """Each list has the worst first, and is empty for the tasks that it does not suit."""

    classes: list[ClassScore] = field(default_factory=list)
    confusions: list[Confusion] = field(default_factory=list)
    total: int = 0
    """How many mistakes there are in all confusions, shown or not."""
    grid: list[list[int]] = field(default_factory=list)
    """If the classes are few, how often each was taken for each, in the order of `classes`."""
    errors: list[Error] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)


def find(result: Comparison) -> Mistakes:
    plan, task, best = result.plan, result.task, result.entries[0]
    if isinstance(task, Retrieval):
        return Mistakes(queries=_worst_queries(result))
    if isinstance(task, Similarity):
        return Mistakes(errors=_worst_pairs(result))
    if not isinstance(task, Prediction):
        return Mistakes()
    settings = {fold: at for fold, at in best.settings(plan).items() if fold != plan.test}
    rows = np.concatenate([plan.rows(fold.held) for fold in settings])
    truth, guesses = task.predictions(plan, best.results, settings)
    if not isinstance(task, Regression):
        return _class_mistakes(result, rows, truth, guesses)
    worst = np.argsort(-abs(truth - guesses)[:, 0], kind="stable")[:MOST_SHOWN]
    errors = [Error([plan.texts[rows[at]]], truth[at, 0], guesses[at, 0]) for at in worst]
    return Mistakes(errors=errors)


def _class_mistakes(result: Comparison, rows: Ints, truth: Array, guesses: Array) -> Mistakes:
    names, texts, single = result.plan.classes, result.plan.texts, truth.ndim == 1
    if single:
        wrong = np.flatnonzero(truth != guesses)
        pairs: Any = zip(truth[wrong].tolist(), guesses[wrong].tolist(), strict=True)
        counted = (truth, guesses, truth[truth == guesses])
        sizes, guessed, hits = (np.bincount(codes, minlength=len(names)) for codes in counted)
    else:
        wrong, codes = np.nonzero(truth != guesses)
        pairs = (
            (c, None) if truth[at, c] else (None, c) for at, c in zip(wrong, codes, strict=True)
        )
        sizes, guessed, hits = (flags.sum(axis=0) for flags in (truth, guesses, truth & guesses))
    f1 = 2 * hits / np.maximum(sizes + guessed, 1)
    order = [code for code in np.lexsort((-sizes, f1)).tolist() if sizes[code]]
    found = Mistakes(total=len(wrong))
    for code in order:
        shares = hits[code] / max(guessed[code], 1), hits[code] / sizes[code], f1[code]
        found.classes.append(ClassScore(names[code], int(sizes[code]), *shares))
    confused = defaultdict(list)
    for pair, row in zip(pairs, rows[wrong].tolist(), strict=True):
        confused[pair].append(texts[row])
    for pair in sorted(confused, key=lambda pair: -len(confused[pair]))[:MOST_SHOWN]:
        one, other = (None if code is None else names[code] for code in pair)
        found.confusions.append(
            Confusion(one, other, len(confused[pair]), confused[pair][:EXAMPLES])
        )
    if single and len(order) <= MOST_IN_GRID:
        counts = Counter(zip(truth.tolist(), guesses.tolist(), strict=True))
        found.grid = [[counts[one, other] for other in order] for one in order]
    return found


def _worst_pairs(result: Comparison) -> list[Error]:
    """Those whose rank by cosine is furthest from their rank by score."""
    plan, best, half = result.plan, result.entries[0], len(result.plan.truth)
    rows = np.hstack([np.sort(own[own < half]) for own in (plan.rows(f.held) for f in plan.folds)])
    cosines = np.hstack([best.results[fold][0].details for fold in plan.folds])
    gaps = abs(ranks_of(cosines) - ranks_of(plan.truth[rows]))
    return [
        Error(plan.texts[rows[at] :: half], plan.truth[rows[at]], cosines[at])
        for at in np.argsort(-gaps, kind="stable")[:MOST_SHOWN]
    ]


def _worst_queries(result: Comparison) -> list[Query]:
    plan, best = result.plan, result.entries[0]
    fold, scores = plan.folds[0], best.samples[result.metric]
    judged, worst = plan.truth.judged(plan.rows(fold.held)), []
    for at in [at for at in np.argsort(scores, kind="stable") if judged[at].relevant][:MOST_SHOWN]:
        query, rows = judged[at], best.results[fold][best.choices[at]].details[at].tolist()
        rows = [row for row in rows if row not in (-1, query.own_row)]
        missed = sorted(query.relevant.keys() - rows, key=lambda row: -query.relevant[row])
        found = [(plan.texts[row], row in query.relevant) for row in rows[:FOUND]]
        worst.append(Query(query.text, scores[at], found, [plan.texts[row] for row in missed[:1]]))
    return worst
