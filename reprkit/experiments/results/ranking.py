"""From the outcomes of the trials to a ranking that says how sure it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.statistics import ALPHA, Estimate, estimate
from reprkit.experiments.tasks import Prediction, Result, Results
from reprkit.experiments.trials.outcome import Outcome
from reprkit.experiments.trials.scheduling import History
from reprkit.experiments.trials.tuning import Tuner

_BLOCKS, _LEAST_BLOCK = 10, 20


class Scored(NamedTuple):
    """The scores of a representation, or of the baseline, by metric."""

    samples: dict[str, Array]
    """On each fold, or on each query."""
    cv: dict[str, Estimate]
    test: dict[str, float] | None


@dataclass(repr=False)
class Entry:
    """All that is known of one representation."""

    name: str
    samples: dict[str, Array]
    cv: dict[str, Estimate]
    test: dict[str, float] | None
    test_error: str | None
    """Why there is no test score, though there is a test part."""
    setting: str
    best: int
    """The number of that setting."""
    choices: Array
    """The setting that each sample was scored with."""
    results: Results
    costs: dict[str, Any]
    example: list[tuple[str, float]]
    dropped: bool
    """Whether it was so far behind on the first folds that it got no others."""
    blocks: Array | None
    """The ranking metric on blocks of each fold's documents, if there are enough of those."""
    behind: Estimate | None
    """How far it trails the best. The interval and the p-value hold for all pairs at once."""

    @property
    def contends(self) -> bool:
        """Whether it may be the best, for all that the scores can tell."""
        return self.behind is None or self.behind.p >= ALPHA

    def settings(self, plan: Plan) -> dict[Fold, int]:
        """The setting that each of its folds was scored with, if a fold is one sample."""
        chosen = dict(zip(plan.folds, self.choices.tolist(), strict=False))
        return chosen | ({plan.test: self.best} if plan.test and self.test else {})

    def to_json(self, plan: Plan) -> dict[str, Any]:
        return {
            "name": self.name,
            "cv": {metric: score.mean for metric, score in self.cv.items()},
            "low": {metric: score.low for metric, score in self.cv.items()},
            "high": {metric: score.high for metric, score in self.cv.items()},
            **({"test": self.test or dict.fromkeys(self.cv)} if plan.test else {}),
            "behind_best": self.behind and self.behind._asdict(),
            "dropped": self.dropped,
            "setting": self.setting,
            **self.costs,
        }


def rank(tuner: Tuner, histories: Mapping[str, History]) -> list[Entry]:
    """Best first, by cross-validation alone. A tie goes to the one that was named first."""
    plan, task, metric = tuner
    results = {name: history.results(plan.every_fold) for name, history in histories.items()}
    for fold in plan.folds:
        for setting in range(len(task.settings)):
            found = {n: r[fold][setting] for n, r in results.items() if setting in r.get(fold, ())}
            for name, result in task.rescore(found).items():
                results[name][fold][setting] = result
    entries = [_entry(name, tuner, results[name], histories[name]) for name in histories]
    sign = task.metric(metric).sign
    entries.sort(key=lambda entry: (entry.dropped, -sign * round(entry.cv[metric].mean, 12)))
    # The data chose the best, so any pair could have been the one that is tested.
    pairs = math.comb(len(entries), 2)
    for other in entries[1:] if task.has_winner else ():
        other.behind = other.behind or lead(tuner, entries[0], other, pairs)
    return entries


def baseline(tuner: Tuner) -> Scored | None:
    """What the task scores without the texts. None if a plugin's task cannot score that."""
    plan, task, _ = tuner
    if not task.has_winner:
        return None
    try:
        scores = {fold: np.asarray(task.baseline(plan, fold), float) for fold in plan.every_fold}
    except Exception:
        if task.is_built_in:
            raise
        return None
    results = {fold: {0: Result(scores[fold], np.empty(0))} for fold in plan.folds}
    samples = np.concatenate([scores[fold] for fold in plan.folds])
    if not np.isfinite(samples).all():
        return None
    test = scores[plan.test].mean(axis=0) if plan.test else None
    return _scored(tuner, samples, np.average(samples, 0, tuner.weights(results)), test)


def lead(tuner: Tuner, first: Entry, second: Entry | Scored, tests: float) -> Estimate:
    """By how much one is better than another, in a paired test that is one of `tests`."""
    name, metric = tuner.metric, tuner.task.metric(tuner.metric)
    gaps = metric.sign * (first.samples[name] - second.samples[name])
    mean = metric.sign * (first.cv[name].mean - second.cv[name].mean)
    widest = metric.high - metric.low
    theirs = second.blocks if isinstance(second, Entry) else None
    blocks = None if first.blocks is None or theirs is None else first.blocks - theirs
    return _estimate(tuner.plan, gaps, mean, tests, blocks).within(-widest, widest)


def _entry(name: str, tuner: Tuner, results: Results, history: History) -> Entry:
    plan, task, metric = tuner
    folds = {fold: results[fold] for fold in plan.folds if fold in results}
    best, choices = tuner.choose(folds)
    tested = plan.test if plan.test and results.get(plan.test) else None
    blocks = None
    if isinstance(task, Prediction):
        # A mean over folds would flatter macro-F1, as each fold lacks some of the rare classes.
        pairs = [
            task.predictions(plan, results, {f: at}) for f, at in zip(folds, choices, strict=True)
        ]
        samples = np.array([task.measure(*pair) for pair in pairs])
        if min(len(truth) for truth, _ in pairs) >= _BLOCKS * _LEAST_BLOCK:
            blocks = np.array([task.in_blocks(*pair, metric, _BLOCKS) for pair in pairs])
        means: Any = task.measure(*map(np.concatenate, zip(*pairs, strict=True)))
        test: Any = tested and task.measure(*task.predictions(plan, results, {tested: best}))
    else:
        by_setting = {
            at: np.vstack([own[at].values for own in folds.values()]) for at in {*choices}
        }
        samples = np.array([by_setting[at][row] for row, at in enumerate(choices)])
        means = np.average(samples, 0, tuner.weights(folds))
        test = tested and results[tested][best].values.mean(axis=0)
    return Entry(
        name,
        *_scored(tuner, samples, means, test, blocks),
        test_error=history.error([plan.test] if plan.test else []),
        setting=task.settings[best],
        best=best,
        choices=choices,
        results=results,
        costs=_costs([history.outcomes[fold] for fold in folds]),
        example=history.outcomes[plan.folds[0]].example,
        dropped=history.dropped is not None,
        blocks=blocks,
        behind=history.dropped,
    )


def _scored(
    tuner: Tuner, samples: Array, means: Any, test: Any, blocks: Array | None = None
) -> Scored:
    names, cv = list(tuner.task.metrics), {}
    for name, own, mean in zip(names, samples.T, means, strict=True):
        metric = tuner.task.metric(name)
        own_blocks = blocks if name == tuner.metric else None
        cv[name] = _estimate(tuner.plan, own, mean, blocks=own_blocks).within(
            metric.low, metric.high
        )
    tests = None if test is None else dict(zip(names, map(float, test), strict=True))
    return Scored(dict(zip(names, samples.T, strict=True)), cv, tests)


def _estimate(
    plan: Plan, samples: Array, mean: float, tests: float = 1, blocks: Array | None = None
) -> Estimate:
    if len(plan.folds) == 1:  # the samples are its queries, which are independent
        return estimate(samples, mean=mean, tests=tests)
    grain = 1 / max(len(plan.rows(fold.held)) for fold in plan.folds)
    return estimate(samples, 1 / (len(plan.folds) - 1), grain, mean, tests, blocks)


def _costs(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The median over the folds."""
    costs: dict[str, Any] = {
        name: None if cost is None else float(np.median([own.costs[name] for own in outcomes]))
        for name, cost in outcomes[0].costs.items()
    }
    return costs | {"features": round(costs["features"])}
