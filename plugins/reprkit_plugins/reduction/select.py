from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import starmap
from typing import Annotated, Any, Literal

import numpy as np

from reprkit import InputError, Matrix, Range, Step, Tally, hookimpl
from reprkit.arrays import Floats
from reprkit.strings import sort_order
from reprkit_plugins.reduction.column_subset import ColumnSubset
from reprkit_plugins.weighting.tallies import (
    ClassSums,
    by_class,
    rounded,
    tally_classes,
    tally_columns,
    x_log_x,
)


class Select(ColumnSubset):
    """Keep the features that score highest, in their order. A tie goes to the first by name."""

    tallies = "values"

    score: Literal["chi2", "anova", "mutual_information", "df"] = "chi2"
    """Chi-squared or the ANOVA F of the values, the mutual information of presence and class, or
    the document frequency. All but `df` need labels. With sets of classes, `anova` and
    `mutual_information` take the best score of a class against the rest."""
    keep: Annotated[int, Range(1)] | Annotated[float, Range(1e-9, 1)] = 0.1
    """A whole number counts features; a fraction is a share of them."""

    scores_: Floats

    @property
    def needs_labels(self) -> bool:
        return self.score != "df"

    def tally(self, matrix: Matrix, labels: Sequence[Any] = ()) -> Tally:
        if self.score == "df":
            return tally_columns(matrix)
        if self.score == "mutual_information":
            return tally_classes(matrix, labels)
        if self.score == "anova":
            squares = np.square(matrix.data, dtype=np.float64)
            return tally_classes(matrix, labels, sum=matrix.data, squares=squares)
        if matrix.data.min(initial=0) < 0:
            raise InputError(
                "The values include negative ones, which chi2 cannot score. Use score: anova."
            )
        return tally_classes(matrix, labels, sum=matrix.data)

    def learn(self, tally: Tally) -> None:
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = _SCORES[self.score](tally)
        self.scores_ = scores = np.nan_to_num(scores, nan=0, posinf=np.inf)
        size = self.keep if isinstance(self.keep, int) else max(1, round(self.keep * len(scores)))
        cut = np.sort(scores)[-size:].min(initial=np.inf)
        kept, tied = scores > cut, np.flatnonzero(scores == cut)
        tied_by_name = tied[sort_order(tally.terms.take(tied))]
        kept[tied_by_name[: size - kept.sum()]] = True
        self.keep_columns(kept, tally.terms)

    def transform(self, matrix: Matrix) -> Matrix:
        return self.narrowed(matrix)

    def explain(self, before: Matrix, after: Matrix) -> tuple[str, dict[str, str]]:
        notes = {
            before.names[column]: f"{self.score} {self.scores_[column]:.4g}"
            for column in before.columns.tolist()
        }
        return f"the {after.width:,} features with the highest {self.score}", notes


def _df(tally: Tally) -> Any:
    return tally.sums["df"].astype(np.float64)


def _chi2(tally: Tally) -> Any:
    sums = by_class(tally, "sum")
    mean = rounded(sums.total) / sums.size
    pairs = zip(sums.sizes, sums.classes, strict=True)
    return sum((rounded(inside) - size * mean) ** 2 / (size * mean) for size, inside in pairs)


def _anova(tally: Tally) -> Any:
    sums, squares = by_class(tally, "sum"), rounded(by_class(tally, "squares").total)
    mean = rounded(sums.total) / sums.size

    def score(groups: list[tuple[int, Any]]) -> Any:
        between = sum(size * (rounded(inside) / size - mean) ** 2 for size, inside in groups)
        within = squares - sums.size * mean**2 - between
        # What rounding leaves of no variance must not make a constant feature the best one.
        between, within = (np.where(part > 1e-12 * squares, part, 0) for part in (between, within))
        return between / (len(groups) - 1) / (within / max(1, sums.size - len(groups)))

    return reduce(np.fmax, map(score, _partitions(sums)))


def _mutual_information(tally: Tally) -> Any:
    sums = by_class(tally, "df")
    by_count = x_log_x(np.arange(sums.size + 1))

    def uncertainty(size: int, df: Any) -> Any:
        """The entropy of presence among `size` documents, times their number."""
        return by_count[size] - (by_count.take(df) + by_count.take(size - df))

    left = reduce(np.minimum, (sum(starmap(uncertainty, some)) for some in _partitions(sums)))
    return np.maximum(uncertainty(sums.size, sums.total) - left, 0) / sums.size


def _partitions(sums: ClassSums) -> Iterator[list[tuple[int, Any]]]:
    """Groups that hold each document once: the classes, or else each class and the rest."""
    classes = list(zip(sums.sizes, sums.classes, strict=True))
    if sums.exclusive:
        yield classes
    else:
        yield from ([(n, inside), (sums.size - n, sums.total - inside)] for n, inside in classes)


_SCORES = {"chi2": _chi2, "anova": _anova, "mutual_information": _mutual_information, "df": _df}


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"select": Select}
