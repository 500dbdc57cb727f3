"""The contract between a comparison and a task."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.batches import Matrix
from reprkit.corpus import Corpus
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.heads import Final
from reprkit.steps import Parameter, StepGraph
from reprkit.steps.parameters import read_parameters


class Metric(NamedTuple):
    """What a metric is called, and the values that it can take."""

    title: str
    low: float = 0.0
    high: float = 1.0
    is_error: bool = False
    """Whether lower is better. An error is in the target's units; any other is shown in percent."""

    @property
    def sign(self) -> int:
        return -1 if self.is_error else 1

    @property
    def scale(self) -> int:
        return 1 if self.is_error else 100

    def show(self, value: float) -> str:
        return f"{value:.4g}" if self.is_error else f"{100 * value:z.1f}"


@dataclass
class Trial:
    """One representation on one fold. Its steps have learned from `fit` alone."""

    plan: Plan
    fold: Fold
    graph: StepGraph
    """The fitted steps."""
    fit: Matrix
    held: Matrix
    settings: Sequence[int] = (0,)
    """Which of the task's settings to score."""

    @classmethod
    def blank(cls, plan: Plan, fold: Fold) -> Self:
        """A trial in which every document is a row of zeros."""
        fit, held = (Matrix.from_dicts([{}] * len(plan.rows(parts)), ["none"]) for parts in fold)
        return cls(plan, fold, StepGraph([]), fit, held)

    @property
    def fit_rows(self) -> Ints:
        """The place of each row of `fit` in the plan's `texts` and `labels`."""
        return self.plan.rows(self.fold.fit)

    @property
    def held_rows(self) -> Ints:
        return self.plan.rows(self.fold.held)


class Scores(NamedTuple):
    """What a task makes of a trial."""

    values: Any
    """By setting, sample and metric. A fold is one sample, unless it holds many queries."""
    details: Any = ()
    """An array for each setting, such as its predictions."""


class Result(NamedTuple):
    """The scores of one setting, by sample and metric, and its details."""

    values: Array
    details: Array


Results = Mapping[Fold, Mapping[int, Result]]
"""A representation's results, by fold and by the number of the setting."""


class Task:
    """A way to score a representation. Annotated fields are its parameters, as on a step."""

    metrics: ClassVar[Mapping[str, str | Metric]]
    """A title or a `Metric` for each name. The first ranks by default."""
    has_winner: ClassVar[bool] = True
    """Whether a better score means a better representation."""

    def __init__(self, **parameters: Any) -> None:
        self.parameters = read_parameters(type(self), parameters)
        vars(self).update(self.parameters)

    @property
    def settings(self) -> Sequence[str]:
        """The names of what is tuned for each representation. The earlier one wins a tie."""
        return [""]

    @property
    def usual(self) -> int | None:
        """If the settings are an ordered grid, where to start. Only some of it is then scored."""
        return None

    @property
    def is_built_in(self) -> bool:
        """Whether all of its code is reprkit's own."""
        return type(self).__module__.startswith("reprkit.")

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        """The folds that all representations share."""
        return cross_validate(corpus, folds, seed)

    def ranking_metric(self, plan: Plan) -> str:
        """The metric that ranks, unless the user names one."""
        return next(iter(self.metrics))

    def score(self, trial: Trial) -> Scores:
        """Score `trial.settings`. Runs in many threads, so it must not change the task."""
        raise NotImplementedError

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """What can be scored without reading the texts, by sample and metric."""
        return self.score(Trial.blank(plan, fold)).values[0]

    def rescore(self, results: Mapping[str, Result]) -> Mapping[str, Result]:
        """See all representations on one fold, for a score that depends on the others."""
        return results

    def head(self, plan: Plan, results: Results, setting: int, matrix: Matrix) -> Final | None:
        """The head that does what was scored, fitted on the `matrix` of the plan's final rows."""
        return None

    def metric(self, name: str) -> Metric:
        metric = self.metrics[name]
        return Metric(metric, -math.inf, math.inf) if isinstance(metric, str) else metric

    def results(self, trial: Trial) -> dict[int, Result]:
        """`score`, by the number of the setting."""
        values, details = self.score(trial)
        details = details if len(details) == len(values) else [()] * len(values)
        found = zip(trial.settings, values, details, strict=True)
        return {at: Result(np.asarray(own, float), np.asarray(more)) for at, own, more in found}

    def to_config(self) -> Any:
        return Parameter.write(self.parameters)
