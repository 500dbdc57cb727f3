"""Which terms are too rare, or too common, for a vocabulary."""

import math
from typing import NamedTuple

import numpy as np

from reprkit import ConfigError, Strings, Tally
from reprkit.arrays import Ids, Ints
from reprkit.strings import sort_order


class Limits(NamedTuple):
    """The pruning parameters of a `Vocabulary`. The defaults drop nothing."""

    min_df: int | float = 1
    max_df: int | float = 1.0
    min_count: int = 1
    max_features: int | None = None

    def check(self) -> None:
        if self.max_df == 1 and isinstance(self.max_df, int):
            raise ConfigError("max_df: 1 is ambiguous. Write 1.0 to keep every term.")
        if self.min_df == 1 and isinstance(self.min_df, float):
            raise ConfigError("min_df: 1.0 is ambiguous. Write 1 to keep every term.")
        if type(self.min_df) is type(self.max_df) and self.min_df > self.max_df:
            raise ConfigError(f"min_df ({self.min_df}) is above max_df ({self.max_df}).")

    def in_force(self) -> list[str]:
        """Those that are set, as a config writes them."""
        given, defaults = self._asdict(), self._field_defaults
        return [f"{name}: {value}" for name, value in given.items() if value != defaults[name]]

    def too_strict(self, tally: Tally) -> list[str]:
        """Of limits that leave no term, those that do so alone, or else all that take part."""
        alone = [Limits(**{name: getattr(self, name)}) for name in self._fields]
        emptying = [one for one in alone if not len(one.choose(tally)[0])]
        culprits = [limit for one in emptying for limit in one.in_force()]
        return culprits or self._replace(max_features=None).in_force()

    def least_count(self, documents: int) -> int:
        """No rarer term is kept."""
        return max(1, self.min_count, math.ceil(_in_documents(self.min_df, documents)))

    def choose(self, tally: Tally) -> tuple[Ids, int]:
        """The places of the terms to keep, and the count that any other would have needed."""
        documents, sums = tally.totals["documents"], tally.sums
        counts, df = sums["count"], sums["df"]
        keep = df <= _in_documents(self.max_df, documents)
        # Not at their defaults, which keep even a given term that the corpus lacks.
        if self.min_df != 1:
            keep &= df >= _in_documents(self.min_df, documents)
        if self.min_count != 1:
            keep &= counts >= self.min_count
        kept = keep.nonzero()[0].astype(np.int32)
        if self.max_features and len(kept) >= self.max_features:
            kept = _most_frequent(tally.terms, counts, kept, self.max_features)
            return kept, int(counts[kept].min())
        return kept, self.least_count(documents)


def _in_documents(df: int | float, documents: int) -> float:
    """A whole number counts documents already, and a fraction is a share of them."""
    return df if isinstance(df, int) else df * documents


def _most_frequent(terms: Strings, counts: Ints, candidates: Ids, size: int) -> Ids:
    counts = counts[candidates]
    cut = np.partition(counts, -size)[-size]
    above, tied = candidates[counts > cut], candidates[counts == cut]
    return np.sort(np.concatenate([above, tied[sort_order(terms.take(tied))[: size - len(above)]]]))
