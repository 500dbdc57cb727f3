"""From the outcomes of the trials to a ranking that says how sure it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.results.statistics import ALPHA, Estimate, estimate, holm, tune
from reprkit.experiments.tasks import Scores, Task
from reprkit.experiments.trials.outcome import COSTS, Outcome


@dataclass(repr=False)
class Entry:
    """All that is known of one representation."""

    name: str
    samples: dict[str, Array]
    """Each metric on each fold, or on each query."""
    cv: dict[str, Estimate]
    test: dict[str, float] | None
    test_error: str | None
    """Why there is no test score, though there is a test part."""
    setting: str
    costs: dict[str, Any]
    example: list[tuple[str, float]]
    details: list[Any]
    """What the task kept of each fold, by setting."""
    choices: Array
    """The setting that each sample was scored with."""
    behind: Estimate | None = None
    """How far it trails the best, with a p-value that is corrected for all such comparisons."""

    @property
    def contends(self) -> bool:
        """Whether it may be the best, for all that the scores can tell."""
        return self.behind is None or self.behind.p >= ALPHA

    def to_json(self) -> dict[str, Any]:
        behind = self.behind and dict(zip(("mean", "margin", "p_holm"), self.behind, strict=True))
        test = dict.fromkeys(self.cv) if self.test_error else self.test
        return {
            "name": self.name,
            "cv": {metric: score.mean for metric, score in self.cv.items()},
            "margin": {metric: score.margin for metric, score in self.cv.items()},
            **({"test": test} if test else {}),
            "behind_best": behind,
            "setting": self.setting,
            **self.costs,
        }


def rank(
    plan: Plan, task: Task, metric: str, outcomes: Mapping[str, Mapping[Fold, Outcome]]
) -> list[Entry]:
    """Best first, by cross-validation alone. A tie goes to the one that was named first."""
    folds = []
    for fold in plan.folds:
        trials = {name: own[fold] for name, own in outcomes.items()}
        scores = {name: Scores(t["scores"], t["details"]) for name, t in trials.items()}
        folds.append(task.rescore(scores))
    entries = [
        _entry(name, plan, task, metric, [fold[name] for fold in folds], outcomes[name])
        for name in outcomes
    ]
    entries.sort(key=lambda entry: -round(entry.cv[metric].mean, 12))
    if task.has_winner:
        best, *others = entries
        gaps = [_gap(plan, metric, best, other) for other in others]
        for other, gap, p in zip(others, gaps, holm([gap.p for gap in gaps]), strict=True):
            other.behind = gap._replace(p=p)
    return entries


def _entry(
    name: str,
    plan: Plan,
    task: Task,
    metric: str,
    folds: Sequence[Scores],
    outcomes: Mapping[Fold, Outcome],
) -> Entry:
    scores = np.concatenate([fold.values for fold in folds], axis=1)  # by setting, sample, metric
    counts = [len(fold.values[0]) for fold in folds]
    weights = np.repeat(np.divide(_held_sizes(plan), counts), counts)  # documents for each sample
    best, choices = tune(scores[:, :, list(task.metrics).index(metric)] * weights)
    chosen = scores[choices, np.arange(len(choices))]
    details = [fold.details for fold in folds]
    pooled = task.pool(plan, details, choices) or np.average(chosen, axis=0, weights=weights)
    samples = dict(zip(task.metrics, chosen.T, strict=True))
    means = dict(zip(task.metrics, pooled, strict=True))

    test, tested = None, outcomes[plan.test] if plan.test else {}
    if "scores" in tested:
        test_means = np.mean(tested["scores"][best], axis=0).tolist()
        test = dict(zip(task.metrics, test_means, strict=True))
    trials = [outcomes[fold] for fold in plan.folds]
    return Entry(
        name=name,
        samples=samples,
        cv={key: _estimate(plan, samples[key], means[key]) for key in task.metrics},
        test=test,
        test_error=tested.get("error"),
        setting=task.settings[best],
        costs=_costs(trials),
        example=trials[0]["example"],
        details=details,
        choices=choices,
    )


def _gap(plan: Plan, metric: str, best: Entry, other: Entry) -> Estimate:
    lead = best.cv[metric].mean - other.cv[metric].mean
    return _estimate(plan, best.samples[metric] - other.samples[metric], lead)


def _estimate(plan: Plan, samples: Array, mean: float) -> Estimate:
    if len(plan.folds) == 1:  # the samples are its queries, which are independent
        return estimate(samples, mean=mean)
    overlap, grain = 1 / (len(plan.folds) - 1), 1 / max(_held_sizes(plan))
    return estimate(samples, overlap, grain, mean)


def _held_sizes(plan: Plan) -> list[int]:
    return [len(plan.rows(fold.held)) for fold in plan.folds]


def _costs(trials: Sequence[Outcome]) -> dict[str, Any]:
    """The median over the folds."""
    costs: dict[str, Any] = {
        name: None if trials[0][name] is None else float(np.median([t[name] for t in trials]))
        for name in COSTS
    }
    return costs | {"features": round(costs["features"])}
