"""Weightings that learn from labels which terms tell the classes apart."""

from collections.abc import Sequence
from functools import reduce
from typing import Annotated, Any

import numpy as np

from reprkit import Matrix, Range, Step, Tally, hookimpl
from reprkit_plugins.weighting.column_weights import ColumnWeights
from reprkit_plugins.weighting.tallies import by_class, tally_classes, x_log_x


class ClassWeights(ColumnWeights):
    """Tallies document frequencies by class. A subclass learns `weights_` from them."""

    def tally(self, matrix: Matrix, labels: Sequence[Any]) -> Tally:  # type: ignore[override]
        return tally_classes(matrix, labels)


class NbRatio(ClassWeights):
    """Multiply each term by its naive Bayes log-count ratio, as NBSVM does. Needs labels.

    Of two classes, the ratio is positive for the terms of the one whose label sorts last. With
    more, or with sets of classes, it is the largest of the ratios of each class against the rest.
    """

    alpha: Annotated[float, Range(1e-9)] = 1.0
    """What is added to each document count."""

    def learn(self, tally: Tally) -> None:
        df = by_class(tally, "df")

        def ratio(inside: Any) -> Any:
            p, q = inside + self.alpha, df.total - inside + self.alpha
            return np.log(p / p.sum() / (q / q.sum()))

        positives = df.classes[1:] if len(df.classes) == 2 and df.exclusive else df.classes
        self.weights_ = reduce(np.maximum, map(ratio, positives))

    def formula(self) -> str:
        return "value × ln(the term's share in a class / its share outside)"


class ClassEntropy(ClassWeights):
    """Multiply each term by how unevenly it is spread over the classes, from 0 to 1. Needs labels.

    It works best between `tfidf` and `normalize`.
    """

    power: Annotated[float, Range(0)] = 0.5
    """The exponent of the factor: 0 changes nothing, and more trusts the labels more."""

    def learn(self, tally: Tally) -> None:
        sizes, classes, *_ = by_class(tally, "df")
        by_count = x_log_x(np.arange(sizes.max() + 1) + 0.5 / len(classes))
        total = sum(classes, np.full(len(tally.terms), 0.5))
        entropy = np.log(total) - sum(by_count.take(df) for df in classes) / total
        unevenness = 1 - entropy / np.log(len(classes))
        # A root would magnify what rounding leaves of an even spread.
        self.weights_ = np.where(unevenness > 1e-12, unevenness, 0) ** self.power

    def formula(self) -> str:
        return f"value × (1 - entropy over the K classes / ln K) ^ {self.power:g}"


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"nb_ratio": NbRatio, "class_entropy": ClassEntropy}
