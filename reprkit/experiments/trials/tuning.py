"""Which of a task's settings are worth scoring, and which one wins."""

from typing import NamedTuple

import numpy as np

from reprkit.arrays import Array
from reprkit.experiments.folds import Plan
from reprkit.experiments.tasks import Results, Task

FEW_DOCUMENTS = 1000
"""Below this the whole grid is scored: it costs little, and noise could stop a climb early."""
NEGLIGIBLE = 0.001
"""A rise of less than this share of the score does not widen the grid."""


class Tuner(NamedTuple):
    plan: Plan
    task: Task
    metric: str

    @property
    def climbs(self) -> bool:
        """Whether only the part of the grid around the best setting is scored."""
        return self.task.usual is not None and len(self.plan.training_rows) >= FEW_DOCUMENTS

    def first(self) -> tuple[int, ...]:
        """The settings to begin with."""
        grid, usual = range(len(self.task.settings)), self.task.usual or 0
        return tuple(at for at in grid if abs(at - usual) <= 1 or not self.climbs)

    def wanted(self, results: Results) -> tuple[int, ...]:
        """The settings that every fold should have: the best so far, and those beside it.

        If the best is at the edge of what has been scored, that takes in the next one.
        """
        if not self.climbs:
            return self.first()
        settings, scores = self._scores(results)
        totals = scores.sum(axis=1)
        best, top = settings[int(totals.round(9).argmax())], np.sort(totals)[::-1]
        rises = len(top) == 1 or top[0] - top[1] > NEGLIGIBLE * abs(top[0])
        grid = range(len(self.task.settings))
        return tuple(at for at in grid if abs(at - best) <= 1 and (rises or at in settings))

    def choose(self, results: Results) -> tuple[int, Array]:
        """The best setting, and the one that each sample is scored with.

        That is the best on the other samples, so that no score is raised by picking its own.
        """
        settings, scores = self._scores(results)
        totals = scores.sum(axis=1)
        choices = (totals[:, None] - scores).round(9).argmax(axis=0)
        return settings[int(totals.round(9).argmax())], np.take(settings, choices)

    def weights(self, results: Results) -> Array:
        """The documents behind each sample."""
        counts = [len(next(iter(own.values())).values) for own in results.values()]
        sizes = [len(self.plan.rows(fold.held)) for fold in results]
        return np.repeat(np.divide(sizes, counts), counts)

    def _scores(self, results: Results) -> tuple[list[int], Array]:
        """The settings that all folds have, in the order that settles ties, and their scores."""
        usual = self.task.usual or 0
        common = set.intersection(*map(set, results.values()))
        settings = sorted(common, key=lambda at: (abs(at - usual), at))
        column = list(self.task.metrics).index(self.metric)
        scores = [np.hstack([r[at].values[:, column] for r in results.values()]) for at in settings]
        return settings, self.task.metric(self.metric).sign * self.weights(results) * scores
