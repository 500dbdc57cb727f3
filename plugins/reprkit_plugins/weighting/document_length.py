"""How BM25 and TW-IDF discount a long document."""

from reprkit import Matrix, Tally
from reprkit.arrays import Floats


def mean_length(tally: Tally) -> float:
    """avdl, or 1 if the fitted documents are all empty."""
    tokens: int = tally.totals["tokens"]
    return tokens / tally.totals["documents"] if tokens else 1.0


def relative_lengths(matrix: Matrix, b: float, mean: float) -> Floats:
    """1 - b + b dl / avdl, for each document."""
    return 1 - b + b * matrix.lengths / mean
