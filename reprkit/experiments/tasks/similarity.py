from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from reprkit.corpus import Corpus
from reprkit.errors import InputError
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.experiments.tasks.measures import spearman
from reprkit.experiments.tasks.task import Metric, Scores, Task, Trial
from reprkit.search import unit_rows


class Similarity(Task):
    """Rank held-out pairs of texts by their cosine, and compare that with the pairs' scores."""

    metrics: ClassVar = {"spearman": Metric("Spearman", -1)}

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        """The texts are the first of every pair, then the second. A pair stays in one fold."""
        if len(corpus.columns) != 2:
            raise InputError(
                "Similarity needs two columns of texts and one of scores. Name them with "
                "--text FIRST --text SECOND --label SCORE."
            )
        corpus = corpus.with_target("number")
        pairs = corpus.take(row for row, y in enumerate(corpus.labels or ()) if y is not None)
        if len(set(pairs.labels or ())) < 2:
            raise InputError("Similarity needs scores that differ. Name their column with --label.")
        plan = cross_validate(replace(pairs, labels=None), folds, seed, needs_labels=False)
        if unscored := len(corpus) - len(pairs):
            plan.notes.append(f"Pairs with no score ({unscored:,}) are left out.")
        first, second = pairs.columns.values()
        both, scores = Corpus(first + second, pairs.ids * 2), np.array(pairs.labels)
        return replace(plan, corpus=both, parts=np.tile(plan.parts, 2), truth=scores, unit="pairs")

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        return [[0.0]]

    def score(self, trial: Trial) -> Scores:
        rows = unit_rows(trial.held)
        first, second = np.split(np.argsort(trial.held_rows), 2)
        one, other = rows[first], rows[second]
        products = one * other if isinstance(one, np.ndarray) else one.multiply(other)
        # Rounded, so that equal cosines tie.
        cosines = (products @ np.ones(trial.held.width)).round(6)
        return Scores([[[spearman(cosines, trial.plan.truth[trial.held_rows[first]])]]], [cosines])
