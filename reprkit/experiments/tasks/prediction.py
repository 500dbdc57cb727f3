"""The tasks that predict each document's label. They score the very head that the winner gets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Matrix
from reprkit.corpus import Corpus
from reprkit.estimators import foreign_classes, with_described
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.experiments.tasks import measures
from reprkit.experiments.tasks.task import Metric, Result, Results, Scores, Task, Trial
from reprkit.heads import Classifier, Head, HeldOut, MultiLabel, Regressor, Threshold

DOMINANT_SHARE = 0.8
_KEPT_MARGINS = 10
_ROWS_AT_ONCE = 20_000


class Prediction(Task):
    """`plan.truth` holds each document's label as numbers, and guesses have the same form."""

    calibration_rows: ClassVar[int | None] = None
    """The most held-out documents that the winner's head is calibrated on."""

    grid: dict[str, list[Any]] | None = None
    """For a scikit-learn estimator, the values of its parameters to tune over."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**with_described(parameters, "classifier", "regressor"))
        self.new_head()  # which shows a mistake

    def new_head(self, seed: int = 0) -> Head:
        raise NotImplementedError

    def truth(self, plan: Plan) -> Array:
        return self.new_head().targets(plan.labels or (), plan.classes)

    def measure(self, truth: Array, guesses: Array) -> Sequence[float]:
        """Each metric."""
        raise NotImplementedError

    def guess(self, plan: Plan, results: Results, fold: Fold, setting: int) -> Array:
        """What the head predicted for a fold's held-out documents."""
        return results[fold][setting].details

    def labels(self, plan: Plan, guesses: Array) -> list[Any]:
        """Guesses, or the truth, as the user spells labels."""
        raise NotImplementedError

    def details(self, decisions: Array) -> Array:
        """What is kept of a fold's decisions."""
        return decisions

    def decisions(self, plan: Plan, details: Array) -> Array:
        """The reverse, as nearly as can be."""
        return details

    def confidences(self, plan: Plan, head: Head, details: Array) -> Array | None:
        """The probability that each guess is right, as the fitted head is calibrated."""
        blocks = np.split(details, range(_ROWS_AT_ONCE, len(details), _ROWS_AT_ONCE))
        found: list[Any] = [head.confidences(self.decisions(plan, block)) for block in blocks]
        return None if found[0] is None else np.hstack(found)

    @property
    def settings(self) -> Sequence[str]:
        grid = self.new_head().settings
        return list(map(grid.title, range(len(grid.values))))

    @property
    def usual(self) -> int | None:
        return self.new_head().settings.usual

    @property
    def is_built_in(self) -> bool:
        return super().is_built_in and not foreign_classes(self.parameters)

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        plan = cross_validate(corpus.with_target(self.new_head().target_type), folds, seed)
        return replace(plan, truth=self.truth(plan))

    def score(self, trial: Trial) -> Scores:
        plan, head = trial.plan, self.new_head(trial.plan.seed)
        labels, values = plan.labels_of(trial.fit_rows), head.settings.values
        decisions = head.decisions(
            trial.fit,
            labels,
            trial.held,
            [values[at] for at in trial.settings],
            plan.classes or None,
        )
        details = [self.details(own) for own in decisions]
        alone = ({trial.fold: {0: Result(np.empty(0), own)}} for own in details)
        scores = [[self.measure(*self.predictions(plan, own, {trial.fold: 0}))] for own in alone]
        return Scores(scores, details)

    def predictions(
        self, plan: Plan, results: Results, settings: Mapping[Fold, int]
    ) -> tuple[Array, Array]:
        """The truth and the guesses for the held-out documents of some folds, each at a setting."""
        truth = [plan.truth[plan.rows(fold.held)] for fold in settings]
        guesses = [self.guess(plan, results, *chosen) for chosen in settings.items()]
        return np.concatenate(truth), np.concatenate(guesses)

    def in_blocks(self, truth: Array, guesses: Array, metric: str, count: int) -> Array:
        """A metric on each of some random blocks of the documents, which are always the same."""
        order, column = (
            np.random.default_rng(0).permutation(len(truth)),
            [*self.metrics].index(metric),
        )
        blocks = np.array_split(order, count)
        return np.array([self.measure(truth[rows], guesses[rows])[column] for rows in blocks])

    def head(self, plan: Plan, results: Results, setting: int, matrix: Matrix) -> Head:
        head, folds = self.new_head(plan.seed), [fold for fold in plan.folds if fold in results]
        details = np.concatenate([results[fold][setting].details for fold in folds])
        rows = np.concatenate([plan.rows(fold.held) for fold in folds])
        sample = np.random.default_rng(plan.seed).permutation(len(rows))[: self.calibration_rows]
        targets = head.targets(plan.labels_of(rows[sample]), plan.classes)
        held_out = HeldOut(
            head.settings.values[setting], self.decisions(plan, details[sample]), targets
        )
        return head.fitted(matrix, plan.labels_of(plan.final_rows), held_out)


class Classification(Prediction):
    """Predict the class of each held-out document."""

    metrics: ClassVar = {"accuracy": Metric("accuracy"), "macro_f1": Metric("macro-F1")}
    calibration_rows = _ROWS_AT_ONCE

    classifier: Literal["svm", "logistic", "naive_bayes", "knn"] | dict[str, Any] = "svm"
    """It is tuned for each representation. A scikit-learn estimator is `{class: ...}`."""

    def new_head(self, seed: int = 0) -> Head:
        return Classifier(model=self.classifier, grid=self.grid, seed=seed)

    def truth(self, plan: Plan) -> Array:
        return plan.codes

    def ranking_metric(self, plan: Plan) -> str:
        rows = plan.training_rows
        ((label, size),) = Counter(plan.labels_of(rows)).most_common(1)
        if size <= DOMINANT_SHARE * len(rows):
            return "accuracy"
        plan.notes.append(f"Macro-F1 ranks, as the class {label!r} holds {size / len(rows):.0%}.")
        return "macro_f1"

    def measure(self, truth: Array, guesses: Array) -> Sequence[float]:
        return measures.class_scores(truth, guesses)

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """The commonest class for accuracy. For macro-F1, guessing by the classes' shares."""
        known, truth = (plan.truth[plan.rows(parts)] for parts in fold)
        classes = len(np.unique(plan.truth[plan.training_rows]))
        return [[np.mean(truth == np.bincount(known).argmax()), 1 / classes]]

    def details(self, decisions: Array) -> Array:
        """The best classes, their margins, and a typical one of the rest: all would be too many."""
        order = np.argsort(-decisions, axis=1)
        tied = order[:, 0] != decisions.argmax(axis=1)  # a head takes the first of equals
        order[tied] = np.argsort(-decisions[tied], axis=1, kind="stable")
        kept = min(_KEPT_MARGINS, order.shape[1])
        typical = order[:, [(kept + order.shape[1] - 1) // 2]]
        margins = np.take_along_axis(decisions, np.hstack([order[:, :kept], typical]), axis=1)
        return np.hstack([order[:, :kept], margins], dtype=np.float32, casting="unsafe")

    def guess(self, plan: Plan, results: Results, fold: Fold, setting: int) -> Array:
        return results[fold][setting].details[:, 0].astype(np.int64)

    def labels(self, plan: Plan, guesses: Array) -> list[Any]:
        return [plan.classes[code] for code in guesses]

    def decisions(self, plan: Plan, details: Array) -> Array:
        kept = details.shape[1] // 2
        decisions = details[:, -1:].repeat(len(plan.classes), axis=1)
        np.put_along_axis(decisions, details[:, :kept].astype(int), details[:, kept:-1], axis=1)
        return decisions


class MultiLabelling(Prediction):
    """Predict the set of classes of each held-out document."""

    metrics: ClassVar = {"micro_f1": Metric("micro-F1"), "macro_f1": Metric("macro-F1")}

    classifier: Literal["svm", "logistic", "knn"] | dict[str, Any] = "svm"
    """It is tuned for each representation, and then one threshold."""

    def new_head(self, seed: int = 0) -> Head:
        return MultiLabel(model=self.classifier, grid=self.grid, seed=seed)

    def measure(self, truth: Array, guesses: Array) -> Sequence[float]:
        return measures.set_scores(truth, guesses)

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """The commonest classes, as many as suit micro-F1. For macro-F1, every class."""
        known, truth = (plan.truth[plan.rows(parts)] for parts in fold)
        shares = np.broadcast_to(known.mean(axis=0), known.shape)
        common = Threshold.tune(shares, known).apply(shares[:1]).repeat(len(truth), axis=0)
        return [[self.measure(truth, common)[0], self.measure(truth, np.ones_like(truth))[1]]]

    def guess(self, plan: Plan, results: Results, fold: Fold, setting: int) -> Array:
        """The threshold comes from the other folds. A fold's own serves only to choose settings."""
        others = [other for other in plan.folds if other != fold and other in results]
        threshold = Threshold.tune(*_pooled(plan, results, others or [fold], setting))
        return threshold.apply(results[fold][setting].details)

    def labels(self, plan: Plan, guesses: Array) -> list[Any]:
        return [[plan.classes[code] for code in np.flatnonzero(row)] for row in guesses]


class Regression(Prediction):
    """Predict the number of each held-out document."""

    metrics: ClassVar = {
        "pearson": Metric("Pearson", -1),
        "spearman": Metric("Spearman", -1),
        "rmse": Metric("RMSE", 0, np.inf, is_error=True),
    }

    regressor: Literal["ridge", "knn"] | dict[str, Any] = "ridge"
    """It is tuned for each representation. A scikit-learn estimator is `{class: ...}`."""

    def new_head(self, seed: int = 0) -> Head:
        return Regressor(model=self.regressor, grid=self.grid, seed=seed)

    def measure(self, truth: Array, guesses: Array) -> Sequence[float]:
        pair = truth[:, 0], guesses[:, 0]
        return measures.pearson(*pair), measures.spearman(*pair), measures.rmse(*pair)

    def truth(self, plan: Plan) -> Array:
        return np.array(plan.labels, float)[:, None]

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """The mean."""
        known, truth = (plan.truth[plan.rows(parts)] for parts in fold)
        return [self.measure(truth, np.full_like(truth, known.mean()))]

    def labels(self, plan: Plan, guesses: Array) -> list[Any]:
        return [float(f"{number:.7g}") for number in guesses[:, 0]]


def _pooled(
    plan: Plan, results: Results, folds: Sequence[Fold], setting: int
) -> tuple[Array, Array]:
    """The details and the truth of some folds' held-out documents."""
    details = np.concatenate([results[fold][setting].details for fold in folds])
    return details, np.concatenate([plan.truth[plan.rows(fold.held)] for fold in folds])
