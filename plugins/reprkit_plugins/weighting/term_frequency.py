"""How a count f becomes the first factor of a weight."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from reprkit import Matrix, kernel
from reprkit.arrays import Array, Floats, Ints, lengths_of

Scheme = Literal[
    "raw", "boolean", "relative", "log1p", "sublinear", "double_log", "max", "augmented",
    "log_average",
]  # fmt: skip
TF_FORMULAS = {
    "raw": "f",
    "boolean": "1",
    "relative": "f / dl",
    "log1p": "log(1 + f)",
    "sublinear": "1 + log(f)",
    "double_log": "1 + log(1 + log(f))",
    "max": "f / max_f",
    "augmented": "0.5 + 0.5 × f / max_f",
    "log_average": "(1 + log(f)) / (1 + log(mean_f))",
}


def term_frequencies(matrix: Matrix, scheme: str, log_of_base: float = 1.0) -> Array:
    """The scheme's value for each stored one. Zero stays zero, and a sign is kept."""
    if scheme == "raw":
        return matrix.data
    if scheme == "relative":
        return matrix.data / matrix.per_value(np.maximum(matrix.lengths, 1.0))

    def sublinear(f: Floats) -> Floats:
        damped = np.empty(len(f))
        _sublinear(f, log_of_base, damped)
        return damped

    def per_document(reduce: np.ufunc, values: Array) -> Array:
        rows = reduce_rows(reduce, values, matrix.offsets)
        return matrix.per_value(np.where(rows > 0, rows, 1))

    schemes: dict[str, Callable[[Floats], Floats | float]] = {
        "boolean": lambda f: 1.0,
        "log1p": lambda f: np.log1p(f) / log_of_base,
        "sublinear": sublinear,
        "double_log": lambda f: sublinear(sublinear(f)),
        "max": lambda f: f / per_document(np.maximum, f),
        "augmented": lambda f: 0.5 + 0.5 * f / per_document(np.maximum, f),
        "log_average": lambda f: (
            sublinear(f) / sublinear(per_document(np.add, f) / per_document(np.add, f > 0))
        ),
    }
    signed: Floats = np.sign(matrix.data, dtype=np.float64)
    signed *= schemes[scheme](np.abs(matrix.data, dtype=np.float64))
    return signed


def reduce_rows(reduce: np.ufunc, values: Array, offsets: Ints) -> Array:
    """The sum, or the maximum, of each row of values. An empty row has 0."""
    rows = reduce.reduceat(np.append(values, 0), offsets)[:-1]
    return np.where(lengths_of(offsets) > 0, rows, 0)


@kernel
def _sublinear(counts: Floats, log_of_base: float, damped: Floats) -> None:
    for at in range(len(counts)):
        # Below 1 the logarithm would turn a small weight, such as a PageRank, negative.
        damped[at] = 1 + np.log(counts[at]) / log_of_base if counts[at] > 1 else counts[at]
