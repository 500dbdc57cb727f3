from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.experiments.folds import Plan
from reprkit.experiments.tasks.classifiers import CLASSIFIERS
from reprkit.experiments.tasks.task import Scores, Task, Trial


class Classification(Task):
    """Predict the labels of held-out documents."""

    metrics: ClassVar[dict[str, str]] = {"accuracy": "accuracy", "macro_f1": "macro-F1"}

    classifier: Literal["svm", "logistic", "naive_bayes", "knn"] = "svm"
    """Its regularisation is tuned for each representation."""

    @property
    def settings(self) -> Sequence[str]:
        classifier = CLASSIFIERS[self.classifier]
        return [f"{classifier.parameter}={value}" for value in classifier.values]

    def score(self, trial: Trial) -> Scores:
        plan, classifier = trial.plan, CLASSIFIERS[self.classifier]
        y, truth = plan.codes[trial.fit_rows], plan.codes[trial.held_rows]
        if (y == y[0]).all():  # as when a group holds all the other classes
            guesses = np.full((len(classifier.values), len(truth)), y[0])
        else:
            X, held = trial.fit.values, trial.held.values
            guesses = np.array(classifier.predict(X, y, held, classifier.values, plan.seed))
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
