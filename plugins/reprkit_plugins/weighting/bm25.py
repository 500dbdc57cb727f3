from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np

from reprkit import Matrix, Range, Step, Tally, hookimpl, kernel
from reprkit.arrays import Array, Floats, Ints
from reprkit_plugins.weighting.column_weights import ColumnWeights
from reprkit_plugins.weighting.document_length import mean_length, relative_lengths
from reprkit_plugins.weighting.tfidf import inverse_frequencies, tf_idf_formula


class _Variant(NamedTuple):
    idf: str
    tf: str
    """The tf part, as `explain` writes it."""
    absent: str = ""
    """What `absent: bm25s` adds to that."""


_VARIANTS = {
    "lucene": _Variant("lucene", "f / (f + k1 × L)"),
    "robertson": _Variant("robertson", "f / (f + k1 × L)"),
    "atire": _Variant("textbook", "f × (k1 + 1) / (f + k1 × L)"),
    "bm25l": _Variant(
        "lucene",
        "(k1 + 1) × (f / L + delta) / (k1 + f / L + delta)",
        " - (k1 + 1) × delta / (k1 + delta)",
    ),
    "bm25plus": _Variant("plus_one", "f × (k1 + 1) / (f + k1 × L) + delta", " - delta"),
}


class Bm25(ColumnWeights):
    """Okapi BM25: a repeated word counts for less and less, and a long document is discounted.

    A document's score for a query is the sum of its weights for the query's terms.
    """

    is_summed: ClassVar[bool] = True

    variant: Literal["lucene", "robertson", "atire", "bm25l", "bm25plus"] = "lucene"
    """Whose formula to use."""
    k1: Annotated[float, Range(0)] = 1.2
    """How slowly repeats stop counting. With 0, only presence counts."""
    b: Annotated[float, Range(0, 1)] = 0.75
    """How much a document's length counts against it."""
    delta: Annotated[float, Range(0)] = 0.5
    """The reward for being present at all, in `bm25l` and `bm25plus`."""
    absent: Literal["zero", "bm25s"] = "zero"
    """In `bm25l` and `bm25plus`, an absent term earns nothing, as in their papers. The bm25s
    library pays it `delta` too. `bm25s` ranks as that does, by taking the amount off the rest."""

    mean_length_: float

    def learn(self, tally: Tally) -> None:
        self.keep_frequencies(tally)
        self.weights_ = inverse_frequencies(_VARIANTS[self.variant].idf, self.documents_, self.df_)
        self.mean_length_ = mean_length(tally)

    def transform_queries(self, matrix: Matrix) -> Matrix:
        return matrix

    def local_weights(self, matrix: Matrix) -> Array:
        gain = 1.0 if self.variant in ("lucene", "robertson") else self.k1 + 1
        shift = self.delta if self.variant == "bm25l" else 0.0
        bonus = self.delta if self.variant == "bm25plus" else 0.0
        if self.absent == "bm25s":
            bonus = -gain * shift / (self.k1 + shift) if shift else 0.0
        lengths = relative_lengths(matrix, self.b, self.mean_length_)
        data = np.empty(len(matrix.data))
        _saturate(matrix.data, matrix.offsets, lengths, self.k1, gain, shift, bonus, data)
        return data

    def formula(self) -> str:
        variant = _VARIANTS[self.variant]
        tf = variant.tf + variant.absent if self.absent == "bm25s" else variant.tf
        return f"{tf_idf_formula(tf, variant.idf)}\nL = 1 - b + b × dl / avdl"


@kernel
def _saturate(
    counts: Array, offsets: Ints, lengths: Floats,
    k1: float, gain: float, shift: float, bonus: float, weights: Floats,
) -> None:  # fmt: skip
    """Fill `weights` with the tf part, which has this one form in all five variants."""
    for row in range(len(lengths)):
        lift, damping = shift * lengths[row], k1 * lengths[row]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            count = np.float64(counts[at])
            f = abs(count) + lift
            weights[at] = np.sign(count) * (gain * f / (f + damping) + bonus) if f else 0.0


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"bm25": Bm25}
