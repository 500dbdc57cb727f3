import dataclasses
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np

from reprkit import (
    ANOTHER_PASS,
    InputError,
    Matrix,
    Range,
    Sequences,
    Step,
    Strings,
    StringTable,
    Tally,
    hookimpl,
)
from reprkit.arrays import Array, Floats
from reprkit.strings import sort_order
from reprkit_plugins.counting.term_tally import tally_terms
from reprkit_plugins.embeddings.combining import combine
from reprkit_plugins.weighting.tfidf import inverse_frequencies


class Pool(Step):
    """One vector for each document, from the vectors of its tokens.

    Unknown words are passed over, and a document without a known word gets zeros.
    """

    bridge = True
    order = "alphabetical"

    method: Literal["mean", "max", "tfidf", "sif"] = "mean"
    """`tfidf` is a mean that weighs each token by its idf. `sif` weighs it by a / (a + its share of
    the corpus) and, for dense vectors, removes the direction that documents have most in common."""
    a: Annotated[float, Range(1e-9)] = 1e-3
    """The share of the corpus at which a word counts half, for `sif`."""

    terms_: Strings
    weights_: Floats
    """One for each term, and a last one for a word that the corpus lacked."""
    common_: Array | None = None

    @property
    def learns(self) -> bool:
        return self.method in ("tfidf", "sif")

    def tally(self, sequences: Sequences) -> Tally | Floats:
        if "weights_" in vars(self):  # the second pass
            means = self._pooled(sequences).astype(np.float64)
            products: Floats = means.T @ means
            return products
        tally = tally_terms(sequences.tokens)
        tally.totals["dense"] = isinstance(_vectors(sequences), np.ndarray)
        return tally

    def learn(self, tally: Tally | Floats) -> Any:
        if not isinstance(tally, Tally):
            self.common_ = np.linalg.eigh(tally)[1][:, -1].astype(np.float32)
            return None
        self.terms_ = tally.terms.take(sort_order(tally.terms))  # or they would replay the corpus
        tally = tally.aligned(self.terms_)
        df, counts = (np.append(tally.sums[name], 0) for name in ("df", "count"))
        if self.method == "tfidf":
            self.weights_ = inverse_frequencies("sklearn", tally.totals["documents"], df)
            return None
        self.weights_ = self.a / (self.a + counts / max(counts.sum(), 1))
        return ANOTHER_PASS if tally.totals["dense"] else None

    def transform(self, sequences: Sequences) -> Matrix:
        pooled = self._pooled(sequences)
        if self.common_ is not None:
            pooled -= (pooled * self.common_).sum(axis=1, keepdims=True) * self.common_
        matrix = Matrix.of(pooled, sequences.names, sequences.lengths)
        return dataclasses.replace(matrix, unknown_counts=sequences.unknown_counts)

    def _pooled(self, sequences: Sequences) -> Any:
        values, tokens = _vectors(sequences), sequences.tokens
        weights = np.ones(values.shape[0])
        if self.learns:
            weights = self.weights_[self._table.find(tokens.types)]
            weights = weights[tokens.ids] if sequences.per_token else weights
        if sequences.known is not None and not sequences.per_token:  # context gives any a vector
            weights *= sequences.known
        pooled = combine(values, sequences.rows, tokens.offsets, weights, self.method == "max")
        if self.method != "sif":
            return pooled
        # The paper divides by the number of words, not by the sum of their weights.
        scales = combine(weights[:, None], sequences.rows, tokens.offsets, np.sign(weights))
        if isinstance(pooled, np.ndarray):
            return pooled * scales.astype(pooled.dtype)
        return pooled.multiply(scales)

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.terms_)


def _vectors(sequences: Sequences) -> Any:
    if sequences.values.ndim == 1:
        raise InputError(
            "Integer ids cannot be pooled into one row for each document: an id is a name, not a "
            "quantity. Use count, one_hot or word vectors in place of integer."
        )
    return sequences.values


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"pool": Pool}
