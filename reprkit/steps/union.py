"""The step that joins the branches of a union."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Annotated

from reprkit.batches import Branch, Matrix
from reprkit.steps.step import Step
from reprkit.steps.values import Range
from reprkit.strings import Strings

Weight = Annotated[float, Range(0)]


class Union(Step):
    """Put the columns of several branches side by side. A branch's name prefixes its features."""

    weights: dict[str, Weight]
    """What each branch's values are multiplied by, by its name."""

    _names: tuple[list[Strings], Strings] | None = None  # the branches', and the joined ones

    def transform(self, *matrices: Matrix) -> Matrix:
        names = [matrix.names for matrix in matrices]
        if self._names is None or self._names[0] != names:
            pairs = zip(self.weights, names, strict=True)
            self._names = names, Strings.concat([own.wrap(f"{name}:") for name, own in pairs])
        weighted = list(zip(matrices, self.weights.values(), strict=True))
        parts = [m if weight == 1 else m.with_data(m.data * weight) for m, weight in weighted]
        branches = tuple(branch for pair in weighted for branch in _branches(*pair))
        return dataclasses.replace(Matrix.side_by_side(parts, self._names[1]), branches=branches)


def _branches(matrix: Matrix, weight: float) -> Iterator[Branch]:
    """The branches of an inner union share the weight of the one that holds them."""
    inner = matrix.branches or (Branch(matrix.width, 1.0, matrix.indices is None),)
    total = math.hypot(*(branch.weight for branch in inner)) or 1.0
    return (branch._replace(weight=weight * branch.weight / total) for branch in inner)
