"""What the steps that read only some of a matrix's columns have in common."""

import dataclasses
from functools import cached_property
from itertools import pairwise

import numpy as np

from reprkit import Matrix, Step, Strings
from reprkit.arrays import Flags, Ids, offsets_of
from reprkit_plugins.weighting.column_weights import check_width


class ColumnSubset(Step):
    """A subclass learns which columns to keep."""

    kept_: Flags
    names_: Strings

    def keep_columns(self, kept: Flags, names: Strings) -> None:
        self.kept_, self.names_ = kept, names.take(np.flatnonzero(kept))

    def narrowed(self, matrix: Matrix) -> Matrix:
        """The kept columns. A dense matrix stays dense."""
        check_width(len(self.kept_), matrix)
        kept = matrix.keep_values(self.kept_.take(matrix.columns))
        indices = None if matrix.indices is None else self._places.take(kept.columns)
        bounds = offsets_of([branch.width for branch in matrix.branches]).tolist()
        widths = [int(np.count_nonzero(self.kept_[a:b])) for a, b in pairwise(bounds)]
        pairs = zip(matrix.branches, widths, strict=True)
        branches = tuple(branch._replace(width=width) for branch, width in pairs)
        return dataclasses.replace(kept, indices=indices, names=self.names_, branches=branches)

    @cached_property
    def _places(self) -> Ids:
        return np.cumsum(self.kept_, dtype=np.int32) - np.int32(1)
