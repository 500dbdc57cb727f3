"""The one vocabulary behind every encoder that has one."""

import copy
import math
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np

from reprkit import (
    ANOTHER_PASS,
    ConfigError,
    InputError,
    Range,
    Step,
    Strings,
    StringTable,
    Tally,
    Tokens,
    kernel,
    read_text,
)
from reprkit.arrays import Array, Ids, Ints, cleared, counter_for
from reprkit.strings import sort_order
from reprkit_plugins.counting.sketch import Sieve, Sketch
from reprkit_plugins.tokenizing.normal_form import other_spellings

Documents = Annotated[int, Range(0)] | Annotated[float, Range(0, 1)]

MOST_EXACT = 1_000_000
"""The terms that a tally holds before it turns into a sketch, if most will be pruned."""
_MANY = 1 << 40  # documents


class Vocabulary(Step):
    """Learns which terms get an id. A subclass says what to do with the ids."""

    vocabulary: list[str] | Path | None = None
    """The terms to use, or a UTF-8 file with one a line. Without it they are learned."""
    exact: bool = False
    """Whether a given term matches only as written, not also as the `unicode` rule spells it."""
    min_df: Documents = 1
    """Drop terms in fewer documents. A whole number counts documents; a fraction is a share."""
    max_df: Documents = 1.0
    """Drop terms in more documents: a number or a share, as for `min_df`."""
    min_count: Annotated[int, Range(0)] = 1
    """Drop terms that occur fewer times in all."""
    max_features: Annotated[int, Range(1)] | None = None
    """Keep the most frequent terms. A tie goes to the term that sorts first."""
    order: Literal["first_seen", "alphabetical", "frequency"] = "first_seen"
    """The order of the ids. `alphabetical` is by code point."""

    terms_: Strings
    counts_: Ints

    _sieve = Sieve()
    _prunes = True

    def check(self) -> None:
        if self.max_df == 1 and isinstance(self.max_df, int):
            raise ConfigError("max_df: 1 is ambiguous. Write 1.0 to keep every term.")
        if self.min_df == 1 and isinstance(self.min_df, float):
            raise ConfigError("min_df: 1.0 is ambiguous. Write 1 to keep every term.")
        if type(self.min_df) is type(self.max_df) and self.min_df > self.max_df:
            raise ConfigError(f"min_df ({self.min_df}) is above max_df ({self.max_df}).")
        if isinstance(self.vocabulary, list):
            _check_given(self.vocabulary, "vocabulary")

    @property
    def learns(self) -> bool:
        return self.vocabulary is None or self.order == "frequency" or bool(self._limits())

    def prepare(self) -> None:
        given = self.vocabulary
        if isinstance(given, Path):
            lines = [line.strip() for line in read_text(given).split("\n")]
            given = _check_given([line for line in lines if line], str(given))
        if given is not None:
            self.terms_ = Strings.of(given)
            if not self.learns:
                self.learn(tally_terms(Tokens.from_lists([])))

    def terms_of(self, batch: Any) -> Tokens:
        """The terms of each document. Overridden by encoders that take another batch type."""
        tokens: Tokens = batch
        return tokens

    def tally(self, batch: Any) -> Tally:
        return self._sieve.sift(tally_terms(self.as_given(self.terms_of(batch))))

    def merge(self, total: Any, tally: Any, /) -> Any:
        if isinstance(tally, Sketch) and not isinstance(total, Sketch):
            total, tally = tally, total
        total = super().merge(total, tally)
        if isinstance(total, Tally) and self._overflows(total):
            # Small cells are enough to tell whether a term reaches a small count.
            small = not self.max_features and self._least_count(_MANY) < 256
            return self._sieve.sketch(np.uint8 if small else np.uint32).__iadd__(total)
        return total

    def learn(self, tally: Tally | Sketch) -> str | None:
        if isinstance(tally, Sketch):
            least = self._least_count(tally.documents)
            self._sieve = self._sieve.after(tally, least, self.max_features)
            return ANOTHER_PASS
        if not self._prunes:
            self.terms_, self.counts_ = tally.terms, tally.sums["count"]
            return None
        if self.vocabulary is not None:
            tally = tally.aligned(self.terms_)
        terms, counts, kept = tally.terms, tally.sums["count"], self._frequent_enough(tally)
        needed = self._least_count(tally.totals["documents"])
        if self.max_features and len(kept) >= self.max_features:
            kept = _most_frequent(terms, counts, kept, self.max_features)
            needed = int(counts[kept].min())
        if needed < self._sieve.floor:  # the sieve may have held back a term that belongs
            self._sieve = Sieve(self._sieve.size, needed)
            return ANOTHER_PASS
        if not len(kept):
            raise self._empty(tally)
        vars(self).pop("_sieve", None)
        shared = 2 * len(kept) > len(terms)  # the tally's table is hardly larger than a new one
        if shared:
            tally.table.shrink()  # the shards' types have their ids already
        if self.order != "first_seen":
            kept = kept[sort_order(terms.take(kept))]
        if self.order == "frequency":
            kept = kept[np.argsort(-counts[kept], kind="stable")]
        self.counts_ = counts[kept]
        vars(self).pop("_spellings", None)
        if shared:
            ids = np.full(len(terms) + 1, -1, np.int32)
            ids[kept] = np.arange(len(kept), dtype=np.int32)
            self.terms_, self._index = tally.table.take(kept), (tally.table, ids)
        else:
            self.terms_ = terms.take(kept)
        return None

    def unpruned(self) -> Self:
        step = copy.copy(self)
        step._prunes = False
        return step

    @property
    def preserves(self) -> str:
        return "values" if self._is_plain else "presence"

    def as_given(self, tokens: Tokens) -> Tokens:
        """The tokens, spelled as the given vocabulary spells them."""
        given = self._spellings
        return tokens.map_types(lambda token: given.get(token, token)) if given else tokens

    def look_up(self, tokens: Tokens) -> Ids:
        """The id of each of the tokens' types, or -1 for an unknown one."""
        table, ids = self._index
        return ids.take(table.find(tokens.types))

    @cached_property
    def _index(self) -> tuple[StringTable, Ids]:
        """A table that holds the terms, and the id at each of its places. The last id is -1."""
        return StringTable(self.terms_), np.append(np.arange(len(self.terms_)), -1).astype(np.int32)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {} if self.vocabulary is None or self.exact else other_spellings(self.terms_)

    def _limits(self) -> list[str]:
        """The pruning parameters that are set."""
        defaults = {"min_df": 1, "max_df": 1.0, "min_count": 1, "max_features": None}
        given = self.parameters
        return [f"{name}: {given[name]}" for name in defaults if given[name] != defaults[name]]

    def _least_count(self, documents: int) -> int:
        """No rarer term is kept."""
        df = self.min_df if isinstance(self.min_df, int) else self.min_df * documents
        return max(1, self.min_count, math.ceil(df))

    @property
    def _is_plain(self) -> bool:
        """Whether it learns the vocabulary and nothing else."""
        return (type(self).tally, type(self).learn) == (Vocabulary.tally, Vocabulary.learn)

    @property
    def _is_capped(self) -> bool:
        """Whether rare terms can be let go before the end of the corpus."""
        drops = self.max_features or self._least_count(_MANY) > 1
        return bool(drops) and self._prunes and self._is_plain and self.vocabulary is None

    def _overflows(self, tally: Tally) -> bool:
        large = len(tally.terms) > max(MOST_EXACT, 4 * (self.max_features or 0))
        return large and self._is_capped and self._sieve.bits is None

    def _frequent_enough(self, tally: Tally) -> Ids:
        documents, sums = tally.totals["documents"], tally.sums
        low, high = (
            df if isinstance(df, int) else df * documents for df in (self.min_df, self.max_df)
        )
        keep = sums["df"] <= high
        # The defaults drop nothing, not even a given term that the corpus lacks.
        if self.min_df != 1:
            keep &= sums["df"] >= low
        if self.min_count != 1:
            keep &= sums["count"] >= self.min_count
        return np.flatnonzero(keep).astype(np.int32)

    def _empty(self, tally: Tally) -> InputError:
        documents = tally.totals["documents"]
        if not len(tally.terms) and self._sieve.bits is None:
            return InputError(
                f"The vocabulary of '{self.name}' is empty: no token of the {documents:,} "
                "documents reached it. They are empty, or earlier steps, such as stopwords, "
                "removed every word."
            )
        return InputError(
            f"The vocabulary of '{self.name}' is empty: none of the terms of the "
            f"{documents:,} documents passes {' and '.join(self._limits())}. Loosen that."
        )


def tally_terms(tokens: Tokens) -> Tally:
    """The `count` and `df` of each type that is used, in order of first use."""
    sums = cleared((len(tokens.types), 3), counter_for(len(tokens.ids) + len(tokens)))
    order = np.empty(len(tokens.types) + 1, np.int32)
    used = order[: _tally(tokens.ids, tokens.offsets, sums, order)]
    counts, df = sums[:, 0].take(used), sums[:, 1].take(used)
    return Tally(tokens.types.take(used), {"count": counts, "df": df}, documents=len(tokens))


def _most_frequent(terms: Strings, counts: Ints, candidates: Ids, size: int) -> Ids:
    counts = counts[candidates]
    cut = np.partition(counts, -size)[-size]
    above, tied = candidates[counts > cut], candidates[counts == cut]
    return np.sort(np.concatenate([above, tied[sort_order(terms.take(tied))[: size - len(above)]]]))


def _check_given(terms: list[str], source: str) -> list[str]:
    if not terms:
        raise ConfigError(f"{source} is empty. List its terms, or leave it out to learn them.")
    if len(set(terms)) < len(terms):
        raise ConfigError(f"{source} holds '{Counter(terms).most_common(1)[0][0]}' more than once.")
    return terms


@kernel
def _tally(ids: Ids, offsets: Ints, sums: Array, order: Ids) -> int:
    """Fill each type's row of `sums`: its count, its documents, and the last one that held it."""
    used = 0
    for document in range(1, len(offsets)):
        for token in range(np.uint64(offsets[document - 1]), np.uint64(offsets[document])):
            kind = np.uint64(ids[token])
            order[np.uint64(used)] = kind
            used += sums[kind, 0] == 0
            sums[kind, 0] += 1
            sums[kind, 1] += sums[kind, 2] != document
            sums[kind, 2] = document
    return used
