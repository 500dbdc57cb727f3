import math
import re
from typing import Annotated

import numpy as np

from reprkit import ConfigError, Matrix, Range, Step, Tally, hookimpl
from reprkit.arrays import Array, Floats, Ints, sum_runs
from reprkit_plugins.weighting.column_weights import ColumnWeights
from reprkit_plugins.weighting.tallies import rounded, tally_columns
from reprkit_plugins.weighting.term_frequency import TF_FORMULAS, reduce_rows, term_frequencies
from reprkit_plugins.weighting.tfidf import inverse_frequencies, tf_idf_formula

_TF = {
    "n": "raw", "t": "raw", "b": "boolean", "l": "sublinear", "d": "double_log",
    "a": "augmented", "L": "log_average",
}  # fmt: skip
_IDF = {"n": "none", "x": "none", "f": "textbook", "t": "plus_one", "p": "probabilistic"}
_LOG_2 = math.log(2)


class Smart(ColumnWeights):
    """TF-IDF named by a three-letter SMART code, as in gensim's TfidfModel."""

    code: str = "nfc"
    """A letter for the term frequency (n, b, l, d, a, L), one for the document frequency (n, f, t,
    p) and one for the norm: none (n), Euclidean (c), distinct terms (u) or characters (b)."""
    pivot: Annotated[float, Range(1e-9)] | None = None
    """Divide by (1 - slope) pivot + slope norm. For `u` and `b` it defaults to the mean norm."""
    slope: Annotated[float, Range(0, 1)] = 0.25
    """How much a document's own norm counts beside the pivot."""

    pivot_: float | None
    characters_: Ints

    def check(self) -> None:
        if not re.fullmatch(f"[{''.join(_TF)}][{''.join(_IDF)}][nxcub]", self.code):
            raise ConfigError(
                f"code '{self.code}' is not a SMART code such as ltc. Take one letter from each "
                "of nbldaL, nftp and ncub. Queries with another code need a pipeline of their own."
            )

    @property
    def tallies(self) -> str:  # type: ignore[override]
        return "values" if self._norm == "b" else "presence"

    def tally(self, matrix: Matrix) -> Tally:
        counts = {"count": np.abs(matrix.data)} if self._norm == "b" else {}
        return tally_columns(matrix, **counts)

    def learn(self, tally: Tally) -> None:
        documents, sums, terms = tally.totals["documents"], tally.sums, tally.terms
        self.keep_frequencies(tally)
        self.weights_ = inverse_frequencies(self._idf, documents, sums["df"], _LOG_2)
        self.pivot_ = self.pivot
        if self._norm == "u":
            self.pivot_ = self.pivot or int(sums["df"].sum()) / documents
        if self._norm == "b":
            starts_character = (terms.data & 0xC0) != 0x80  # no continuation byte of UTF-8
            self.characters_ = sum_runs(starts_character, terms.offsets) + 1
            total = float(np.sum(rounded(sums["count"]) * self.characters_))
            self.pivot_ = self.pivot or total / documents

    def transform(self, matrix: Matrix) -> Matrix:
        data = self.weighted(matrix, self.local_weights(matrix))
        if self.pivot_ is not None or self._norm == "c":
            norms = self._row_norms(matrix, data)
            if self.pivot_ is not None:
                norms = (1 - self.slope) * self.pivot_ + self.slope * norms
            data /= matrix.per_value(np.where(norms > 0, norms, 1))
        return matrix.with_data(data)

    def local_weights(self, matrix: Matrix) -> Array:
        return term_frequencies(matrix, self._tf, _LOG_2)

    def formula(self) -> str:
        scaling = " / l2 norm" if self._norm == "c" else ""
        if self.pivot_:
            scaling = " / pivoted norm"
        return tf_idf_formula(TF_FORMULAS[self._tf], self._idf, scaling, 2)

    @property
    def _tf(self) -> str:
        return _TF[self.code[0]]

    @property
    def _idf(self) -> str:
        return _IDF[self.code[1]]

    @property
    def _norm(self) -> str:
        return self.code[2]

    def _row_norms(self, matrix: Matrix, weights: Floats) -> Array:
        if self._norm == "u":
            return reduce_rows(np.add, weights != 0, matrix.offsets)
        if self._norm == "b":
            characters = np.abs(matrix.data) * self.characters_[matrix.columns]
            return reduce_rows(np.add, characters, matrix.offsets)
        lengths: Floats = np.sqrt(reduce_rows(np.add, weights**2, matrix.offsets))
        return lengths


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"smart": Smart}
