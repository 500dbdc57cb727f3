"""From the outcomes of the trials to a ranking that says how sure it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.results.statistics import ALPHA, Estimate, estimate, holm, tune
from reprkit.experiments.tasks import Scores, Task
from reprkit.experiments.trials.scheduling import Outcome

COSTS = ("features", "density", "bytes_per_document", "unknown_rate", "seconds")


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
    held = [len(plan.rows(fold.held)) for fold in plan.folds]
    # With one fold, the samples are its queries, which are independent.
    overlap, grain = (1 / (len(held) - 1), 1 / max(held)) if len(held) > 1 else (0, 0)
    folds = [
        task.rescore(
            {n: Scores(o[fold]["scores"], o[fold]["details"]) for n, o in outcomes.items()}
        )
        for fold in plan.folds
    ]

    def entry(name: str) -> Entry:
        scores = np.concatenate([fold[name].values for fold in folds], axis=1)
        counts = [len(fold[name].values[0]) for fold in folds]
        weights = np.repeat(np.divide(held, counts), counts)  # the documents behind each sample
        best, choices = tune(scores[:, :, list(task.metrics).index(metric)] * weights)
        chosen, details = scores[choices, np.arange(len(choices))], [f[name].details for f in folds]
        pooled = task.pool(plan, details, choices) or np.average(chosen, axis=0, weights=weights)
        samples = dict(zip(task.metrics, chosen.T, strict=True))
        cv = {
            key: estimate(samples[key], overlap, grain, mean)
            for key, mean in zip(task.metrics, pooled, strict=True)
        }
        test, tested = None, outcomes[name][plan.test] if plan.test else {}
        if "scores" in tested:
            means = np.mean(tested["scores"][best], axis=0).tolist()
            test = dict(zip(task.metrics, means, strict=True))
        trials = [outcomes[name][fold] for fold in plan.folds]
        return Entry(
            name, samples, cv, test, tested.get("error"), task.settings[best], _costs(trials),
            trials[0]["example"], details, choices,
        )  # fmt: skip

    def behind_best(other: Entry) -> Estimate:
        lead = best.cv[metric].mean - other.cv[metric].mean
        return estimate(best.samples[metric] - other.samples[metric], overlap, grain, lead)

    best, *others = sorted(map(entry, outcomes), key=lambda e: -round(e.cv[metric].mean, 12))
    if task.has_winner:
        gaps = list(map(behind_best, others))
        for other, gap, p in zip(others, gaps, holm([gap.p for gap in gaps]), strict=True):
            other.behind = gap._replace(p=p)
    return [best, *others]


def _costs(trials: Sequence[Outcome]) -> dict[str, Any]:
    """The median over the folds."""
    costs: dict[str, Any] = {
        name: None if trials[0][name] is None else float(np.median([t[name] for t in trials]))
        for name in COSTS
    }
    return costs | {"features": round(costs["features"])}
