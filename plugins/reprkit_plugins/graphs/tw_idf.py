from typing import Annotated, ClassVar

import numpy as np

from reprkit import Matrix, Range, Step, Tally, hookimpl
from reprkit.arrays import Array
from reprkit_plugins.weighting.column_weights import ColumnWeights
from reprkit_plugins.weighting.document_length import mean_length, relative_lengths
from reprkit_plugins.weighting.tfidf import inverse_frequencies


class TwIdf(ColumnWeights):
    """A word's centrality tw times its idf: tw / (1 - b + b dl / avdl) x ln((N + 1) / df).

    From Rousseau and Vazirgiannis 2013.
    """

    follows = "centrality"
    is_summed: ClassVar[bool] = True

    b: Annotated[float, Range(0, 1)] = 0.003
    """How much a long document is scaled down."""

    mean_length_: float

    def learn(self, tally: Tally) -> None:
        documents = tally.totals["documents"]
        self.weights_ = inverse_frequencies("plus_one", documents, tally.sums["df"])
        self.keep_frequencies(tally)
        self.mean_length_ = mean_length(tally)

    def transform_queries(self, matrix: Matrix) -> Matrix:
        return matrix

    def local_weights(self, matrix: Matrix) -> Array:
        scales = relative_lengths(matrix, self.b, self.mean_length_)
        scales[scales == 0] = 1  # an empty document, when b is 1
        divisors = matrix.per_value(scales)
        weights: Array = np.divide(matrix.data, divisors, out=divisors)
        return weights

    def formula(self) -> str:
        return "f / (1 - b + b dl / avdl) × ln((N + 1) / df), where f is the word's tw"


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"tw_idf": TwIdf}
