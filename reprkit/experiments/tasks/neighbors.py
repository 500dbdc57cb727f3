from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np

from reprkit.arrays import Array
from reprkit.corpus import Corpus
from reprkit.experiments.folds import Plan, cross_validate
from reprkit.experiments.tasks.task import Metric, Result, Scores, Task, Trial
from reprkit.search import Ranker
from reprkit.steps import Range

MOST_QUERIES = 400


class Neighbors(Task):
    """Without labels: how far a representation agrees with the others on what is near."""

    metrics: ClassVar = {"agreement": Metric("agreement")}
    has_winner = False

    count: Annotated[int, Range(1, 100)] = 10
    """How many neighbours of each document are compared."""

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        bare = replace(corpus, labels=None, splits=None)
        return cross_validate(bare, folds, seed, needs_labels=False)

    def score(self, trial: Trial) -> Scores:
        sample = np.random.default_rng(trial.plan.seed).permutation(len(trial.held))[:MOST_QUERIES]
        ranker = Ranker(trial.fit.values, trial.fit.branches)
        return Scores([[[0.0]]], [ranker.top(trial.held.take(sample).values, self.count)[0]])

    def rescore(self, results: Mapping[str, Result]) -> Mapping[str, Result]:
        found = {name: own.details for name, own in results.items()}

        def with_others(name: str) -> float:
            others = [agreement(found[name], found[other]) for other in found if other != name]
            return float(np.mean(others or [1]))

        return {name: Result(np.array([[with_others(name)]]), found[name]) for name in found}


def agreement(first: Array, second: Array) -> float:
    """The share of neighbours that two representations have in common, over all documents."""
    shared = ((first[:, :, None] == second[:, None, :]) & (first[:, :, None] >= 0)).sum()
    most = np.maximum((first >= 0).sum(axis=1), (second >= 0).sum(axis=1)).sum()
    return float(shared / most) if most else 1.0
