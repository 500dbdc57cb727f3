"""Ranking the rows of one matrix for each row of another."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from reprkit.arrays import Array, Floats, Ids, Ints
from reprkit.compiled import kernel
from reprkit.search.top_k import Postings, Rows

Scoring = Literal["cosine", "sum"]

_ABOVE_ZERO = float(np.finfo(np.float32).tiny)


class Ranker:
    """Finds the best documents for queries, exactly.

    `documents` is a scipy CSR matrix or a NumPy array. `branches` are those of its `Matrix`, if a
    union made it. `scorings` has one for each branch: `cosine`, the default, or `sum`, which is the
    dot product. With several branches, each one's scores are divided by its best for the query, so
    that no branch's units matter, and then added in proportion to the branches' weights.
    """

    def __init__(
        self, documents: Any, branches: Sequence[Any] = (), scorings: Sequence[Scoring] = ()
    ) -> None:
        self.size, width = documents.shape
        widths = [branch.width for branch in branches] or [width]
        self._branch_of = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
        self._weights = np.array([branch.weight for branch in branches] or [1.0])
        self._cosine = np.array([scoring == "cosine" for scoring in scorings] or True)
        dense = isinstance(documents, np.ndarray) or any(branch.dense for branch in branches)
        self._least = -np.inf if dense else _ABOVE_ZERO
        self._postings = Postings(self._prepared(documents), width)

    def top(self, queries: Any, count: int, least: float | None = None) -> tuple[Ints, Array]:
        """Two arrays of queries x `count`: the best rows, best first, and their float32 scores.

        Ties go to the earlier row. Once no more documents match, the row is -1 and the score 0.
        A match has a score of `least` or more, and never 0. By default a sparse document needs a
        positive score, while dense ones are ranked even if theirs is negative.
        """
        rows = self._prepared(queries)
        if len(self._weights) > 1:
            best = [self._best(rows, branch) for branch in np.eye(len(self._weights), dtype=bool)]
            rows = self._scaled(rows, self._weights / self._weights.sum() * _inverse(best).T)
        return self._postings.top(rows, count, self._least if least is None else least)

    def _best(self, queries: Rows, branch: Array) -> Array:
        """Each query's best score in the flagged branch alone."""
        alone = self._scaled(queries, np.tile(branch * 1.0, (len(queries.offsets) - 1, 1)))
        return self._postings.top(alone, 1, _ABOVE_ZERO)[1][:, 0]

    def _prepared(self, values: Any) -> Rows:
        """In float32, with length 1 in each branch that is scored by the cosine."""
        count, width = values.shape
        if width != len(self._branch_of):
            raise ValueError(f"the queries have {width} columns, not {len(self._branch_of)}")
        if isinstance(values, np.ndarray):
            data, offsets = values.ravel(), np.arange(count + 1) * width
            columns = np.tile(np.arange(width, dtype=np.int32), count)
        else:
            data, offsets = values.data, values.indptr.astype(np.int64)
            columns = values.indices.astype(np.int32, copy=False)
        squares = np.empty((count, len(self._weights)))
        _sum_squares(data, columns, offsets, self._branch_of, squares)
        factors = np.where(self._cosine, _inverse(np.sqrt(squares)), 1.0)
        return self._scaled(Rows(data, columns, offsets), factors)

    def _scaled(self, rows: Rows, factors: Floats) -> Rows:
        """With a factor for each row and branch."""
        data = np.empty(len(rows.data), np.float32)
        _scale(*rows, self._branch_of, np.ascontiguousarray(factors), data)
        return rows._replace(data=data)


def _inverse(values: Any) -> Array:
    """One over each value, or 0 for 0."""
    return 1 / np.where(values, values, np.inf)


@kernel
def _sum_squares(data: Array, columns: Ids, offsets: Ints, branch_of: Ids, squares: Floats) -> None:
    for row in range(len(squares)):
        for branch in range(squares.shape[1]):
            total = 0.0
            for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                total += np.float64(data[at]) ** 2 * (branch_of[np.uint64(columns[at])] == branch)
            squares[row, branch] = total


@kernel
def _scale(
    data: Array, columns: Ids, offsets: Ints, branch_of: Ids, factors: Floats, scaled: Array
) -> None:
    for row in range(len(factors)):
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            scaled[at] = data[at] * factors[row, np.uint64(branch_of[np.uint64(columns[at])])]
