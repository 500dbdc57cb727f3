from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.experiments.folds import Plan
from reprkit.experiments.tasks.task import Scores, Task, Trial
from reprkit.heads import Classifier


class Classification(Task):
    """Predict the labels of held-out documents."""

    metrics: ClassVar[dict[str, str]] = {"accuracy": "accuracy", "macro_f1": "macro-F1"}

    classifier: Literal["svm", "logistic", "naive_bayes", "knn"] = "svm"
    """Its regularisation is tuned for each representation."""

    @property
    def settings(self) -> Sequence[str]:
        return [f"{Classifier(model=self.classifier).grid.name}={value}" for value in self.values]

    @property
    def values(self) -> Sequence[float]:
        _, values, usual = Classifier(model=self.classifier).grid
        return values[max(usual - 4, 0) : usual + 2]

    def score(self, trial: Trial) -> Scores:
        plan = trial.plan
        y, truth = plan.codes[trial.fit_rows], plan.codes[trial.held_rows]
        head, classes = Classifier(model=self.classifier, seed=plan.seed), range(len(plan.classes))
        guesses = head.decisions(trial.fit, y.tolist(), trial.held, self.values, classes).argmax(2)
        return Scores([[_metrics(truth, guess)] for guess in guesses], guesses)

    def pool(self, plan: Plan, details: Sequence[Any], choices: Array) -> Sequence[float]:
        """A mean over folds would flatter macro-F1, as each fold lacks some of the rare classes."""
        return _metrics(*predictions(plan, details, choices))


def predictions(plan: Plan, details: Sequence[Any], choices: Array) -> tuple[Ints, Ints]:
    """The class of each training document, and the one that it was given while held out."""
    truth = np.concatenate([plan.codes[plan.rows(fold.held)] for fold in plan.folds])
    return truth, np.concatenate([fold[at] for fold, at in zip(details, choices, strict=True)])


def _metrics(truth: Ints, guesses: Ints) -> tuple[float, float]:
    """Accuracy and macro-F1. Nothing else in an SVM's trial needs scikit-learn's slow import."""
    mentions = np.bincount(np.concatenate([truth, guesses]))
    hits = np.bincount(truth[truth == guesses], minlength=len(mentions))
    seen = mentions > 0
    return float(hits.sum() / len(truth)), float(np.mean(2 * hits[seen] / mentions[seen]))
