from functools import cached_property
from typing import Annotated, Any

import numpy as np

from reprkit import Matrix, Range, Step, Strings, hookimpl, require_memory
from reprkit.arrays import Floats
from reprkit_plugins.reduction.column_subset import ColumnSubset
from reprkit_plugins.reduction.randomized import SPARE, randomized_svd
from reprkit_plugins.weighting.tallies import occurrences


class Svd(ColumnSubset):
    """Latent semantic analysis: project the rows on the corpus's strongest directions.

    It learns from the whole matrix at once, in memory. If the corpus has fewer directions than
    `dim`, the remaining columns are zero.
    """

    dim: Annotated[int, Range(1, 100_000)] = 100
    """The number of columns to give."""
    iterations: Annotated[int, Range(0, 1000)] = 5
    """Rounds of the randomized solver. More make the weaker directions more exact."""
    seed: Annotated[int, Range(0, 2**32 - 1)] = 0
    """The solver's random start."""

    directions_: Floats
    """A row for each of `names_`, and a column for each direction."""

    def learn(self, matrix: Matrix) -> None:
        # Empty columns, which are most of a hashed matrix, would cost as much as the others.
        used = matrix.keep_values(matrix.data != 0).document_frequencies() > 0
        self.keep_columns(used, matrix.names)
        rows = self._rows(matrix)
        if not (rank := min(self.dim, *rows.shape)):
            self.directions_ = np.zeros((0, 0))
            return
        require_memory(
            32 * sum(rows.shape) * (rank + SPARE),
            f"The SVD of {rows.shape[0]:,} documents and {rows.shape[1]:,} features",
            "Lower dim, or keep fewer features with min_df.",
        )
        singular_values, directions = randomized_svd(rows, rank, self.iterations, self.seed)
        # A direction whose singular value is 0 is arbitrary, and would give new documents noise.
        directions = directions[:, singular_values > 1e-10 * singular_values[0]]
        largest = np.take_along_axis(directions, np.abs(directions).argmax(0, keepdims=True), 0)
        self.directions_ = np.ascontiguousarray(directions * np.sign(largest))

    def transform(self, matrix: Matrix) -> Matrix:
        projected = np.zeros((len(matrix), self.dim))
        projected[:, : self.directions_.shape[1]] = self._rows(matrix) @ self.directions_
        dense = Matrix.of(projected, self._names, matrix.lengths)
        dense.unknown_counts = matrix.unknown_counts
        return dense

    def _rows(self, matrix: Matrix) -> Any:
        """Always sparse: a dense product rounds a row differently from one batch to the next."""
        return self.narrowed(occurrences(matrix)).values.astype(np.float64, copy=False)

    @cached_property
    def _names(self) -> Strings:
        return Strings.of(f"svd{column}" for column in range(self.dim))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"svd": Svd}
