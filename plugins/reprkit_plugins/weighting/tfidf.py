import math
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from reprkit import Matrix, Range, Step, Tally, hookimpl
from reprkit.arrays import Array, Floats, Ints
from reprkit_plugins.weighting.column_weights import ColumnWeights
from reprkit_plugins.weighting.normalize import normalize_rows
from reprkit_plugins.weighting.term_frequency import TF_FORMULAS, Scheme, term_frequencies

# For N documents, df of which hold the term: what the logarithm is taken of, what is added, and
# how `explain` writes it.
_IDF: dict[str, tuple[Callable[[int, Any], Any], int, str]] = {
    "textbook": (lambda N, df: N / df, 0, "log(N / df)"),
    "sklearn": (lambda N, df: (1 + N) / (1 + df), 1, "log((1 + N) / (1 + df)) + 1"),
    "unsmoothed": (lambda N, df: N / df, 1, "log(N / df) + 1"),
    "spark": (lambda N, df: (N + 1) / (df + 1), 0, "log((N + 1) / (df + 1))"),
    "keras": (lambda N, df: 1 + N / (1 + df), 0, "log(1 + N / (1 + df))"),
    "plus_one": (lambda N, df: (N + 1) / df, 0, "log((N + 1) / df)"),
    "probabilistic": (lambda N, df: np.maximum((N - df) / df, 1), 0, "log(max((N - df) / df, 1))"),
    "lucene": (lambda N, df: (N + 1) / (df + 0.5), 0, "log((N + 1) / (df + 0.5))"),
    "robertson": (
        lambda N, df: np.maximum((N - df + 0.5) / (df + 0.5), 1),
        0,
        "log(max((N - df + 0.5) / (df + 0.5), 1))",
    ),
    "none": (lambda N, df: np.ones(len(df)), 1, "1"),
}
_DIALECTS: dict[str, dict[str, Any]] = {
    "sklearn": {"idf": "sklearn", "base": "e", "norm": "l2"},
    "textbook": {"idf": "textbook", "base": "e", "norm": "none"},
    "gensim": {"idf": "textbook", "base": 2, "norm": "l2"},
    "spark": {"idf": "spark", "base": "e", "norm": "none"},
    "keras": {"idf": "keras", "base": "e", "norm": "none"},
    "quanteda": {"idf": "textbook", "base": 10, "norm": "none"},
}


class Tfidf(ColumnWeights):
    """Term frequency times inverse document frequency: a rare word weighs more."""

    dialect: Literal["sklearn", "textbook", "gensim", "spark", "keras", "quanteda"] = "sklearn"
    """Whose `idf`, `base` and `norm` to use, where they are not set."""
    tf: Scheme = "raw"
    """What a count is turned into."""
    idf: (
        Literal[
            "dialect", "textbook", "sklearn", "unsmoothed", "spark", "keras", "plus_one",
            "probabilistic", "lucene", "robertson", "none",
        ]
        | None
    ) = "dialect"  # fmt: skip
    """The formula of the inverse document frequency."""
    base: Literal["dialect", "e"] | Annotated[float, Range(1.01)] = "dialect"
    """The base of the logarithms, in both factors."""
    norm: Literal["dialect", "l2", "l1", "max", "none"] | None = "dialect"
    """How each row is scaled afterwards."""

    def learn(self, tally: Tally) -> None:
        self.keep_frequencies(tally)
        idf = self._setting("idf")
        self.weights_ = inverse_frequencies(idf, self.documents_, self.df_, self._log_of_base)

    def transform(self, matrix: Matrix) -> Matrix:
        weighted = super().transform(matrix)
        normalize_rows(weighted.data, matrix.offsets, self._setting("norm"))
        return weighted

    def local_weights(self, matrix: Matrix) -> Array:
        return term_frequencies(matrix, self.tf, self._log_of_base)

    def formula(self) -> str:
        idf, base, norm = map(self._setting, ("idf", "base", "norm"))
        scaling = "" if norm == "none" else f" / {norm} norm"
        return tf_idf_formula(TF_FORMULAS[self.tf], idf, scaling, base)

    def _setting(self, name: str) -> Any:
        value = getattr(self, name) or "none"
        return _DIALECTS[self.dialect][name] if value == "dialect" else value

    @property
    def _log_of_base(self) -> float:
        base = self._setting("base")
        return 1.0 if base == "e" else math.log(base)


def inverse_frequencies(formula: str, documents: int, df: Ints, log_of_base: float = 1) -> Floats:
    """Each term's idf. Where a term in no document would get an infinite one, it gets 0."""
    ratio, offset, _ = _IDF[formula]
    with np.errstate(divide="ignore", invalid="ignore"):
        # Once for each number of documents, as there may be far more terms.
        idf = np.log(ratio(documents, np.arange(df.max(initial=0) + 1))) / log_of_base + offset
    return np.where(np.isfinite(idf), idf, 0).take(df)


def tf_idf_formula(tf: str, idf: str, scaling: str = "", base: float | str = "e") -> str:
    """A weighting in symbols, from its term frequency in symbols and the name of its idf."""
    logarithm = "ln(" if base == "e" else f"log{base:g}("
    return f"tf × idf{scaling}\ntf = {tf}\nidf = {_IDF[idf][2]}".replace("log(", logarithm)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"tfidf": Tfidf}
