"""Ranking the rows of one matrix for each row of another."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from reprkit.arrays import Array, Floats, Ids, Ints
from reprkit.batches import Matrix
from reprkit.compiled import kernel
from reprkit.search.top_k import Postings, Rows

Scoring = Literal["cosine", "product", "presence"]
"""`product` is the dot product. `presence` is that too, with each of a query's values read as 1."""

_ABOVE_ZERO = float(np.finfo(np.float32).tiny)


class Ranker:
    """Finds the best documents for queries, exactly.

    With several branches, each one's scores are divided by its best for the query, so that no
    branch's units matter. The score is then their mean, weighted by the branches' weights.

    Args:
        documents: A scipy CSR matrix or a NumPy array.
        branches: Those of the documents' `Matrix`, if a union made it.
        scorings: One for each branch. By default, the cosine.
        threads: By default $REPRKIT_THREADS, or else one for each core.
    """

    def __init__(
        self,
        documents: Any,
        branches: Sequence[Any] = (),
        scorings: Sequence[Scoring] = (),
        threads: int | None = None,
    ) -> None:
        self.threads, self.size = threads, int(documents.shape[0])
        self._branches = _Branches(documents.shape[1], branches, scorings)
        dense = isinstance(documents, np.ndarray) or any(branch.dense for branch in branches)
        self._least = -np.inf if dense else _ABOVE_ZERO
        self._postings = Postings(self._branches.prepared(documents), documents.shape[1])

    def top(self, queries: Any, count: int, least: float | None = None) -> tuple[Ints, Array]:
        """Two arrays of queries x `count`: the best rows, best first, and their float32 scores.

        Ties go to the earlier row. Once no more documents match, the row is -1 and the score 0.
        A match has a score of `least` or more, and never 0. By default a sparse document needs a
        positive score, while dense ones are ranked even if theirs is negative.
        """
        branches = self._branches
        rows = branches.prepared(queries)
        if "presence" in branches.scorings:
            flags = (branches.scorings == "presence")[branches.of_column[rows.columns]]
            np.sign(rows.data, out=rows.data, where=flags)
        if len(branches.shares) > 1:
            best = [self._best(branches.scaled(rows, one)) for one in np.eye(len(branches.shares))]
            rows = branches.scaled(rows, branches.shares * _inverse(np.hstack(best)))
        least = self._least if least is None else least
        return self._postings.top(rows, count, least, self.threads)

    def _best(self, queries: Rows) -> Array:
        return self._postings.top(queries, 1, _ABOVE_ZERO, self.threads)[1]


def unit_rows(matrix: Matrix) -> Any:
    """The values, scaled so that the product of two rows is their cosine.

    After a union, it is the weighted mean of the branches' cosines.
    """
    branches = _Branches(matrix.width, matrix.branches)
    rows = branches.scaled(branches.prepared(matrix.values), np.sqrt(branches.shares))
    return matrix.with_data(rows.data).values


class _Branches:
    """Scales rows branch by branch. A matrix that no union made is one branch."""

    def __init__(
        self, width: int, branches: Sequence[Any], scorings: Sequence[Scoring] = ()
    ) -> None:
        widths = [branch.width for branch in branches] or [width]
        weights = np.array([branch.weight for branch in branches] or [1.0])
        self.of_column = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
        self.shares = weights * _inverse(weights.sum())
        self.scorings = np.array(scorings or ["cosine"] * len(widths))

    def prepared(self, values: Any) -> Rows:
        """In float32, with length 1 in each branch that is scored by the cosine."""
        count, width = values.shape
        if width != len(self.of_column):
            raise ValueError(f"the queries have {width} columns, not {len(self.of_column)}")
        if isinstance(values, np.ndarray):
            data, offsets = values.ravel(), np.arange(count + 1) * width
            columns = np.tile(np.arange(width, dtype=np.int32), count)
        else:
            data, offsets = values.data, values.indptr.astype(np.int64)
            columns = values.indices.astype(np.int32, copy=False)
        squares = np.empty((count, len(self.shares)))
        _sum_squares(data, columns, offsets, self.of_column, squares)
        factors = np.where(self.scorings == "cosine", _inverse(np.sqrt(squares)), 1.0)
        return self.scaled(Rows(data, columns, offsets), factors)

    def scaled(self, rows: Rows, factors: Floats) -> Rows:
        """With a factor for each branch, or for each row and branch."""
        data = np.empty(len(rows.data), np.float32)
        by_row = factors * np.ones((len(rows.offsets) - 1, 1))
        _scale(*rows, self.of_column, by_row, data)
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
