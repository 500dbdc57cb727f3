"""The one vocabulary behind every encoder that has one."""

import copy
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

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
    Upstream,
    read_text,
)
from reprkit.arrays import Ids, Ints
from reprkit.compiled import gather
from reprkit.strings import sort_order
from reprkit_plugins.counting.limits import Limits
from reprkit_plugins.counting.reachable import check_reachable, droppers
from reprkit_plugins.counting.sketch import Sieve, Sketch
from reprkit_plugins.counting.term_tally import tally_terms
from reprkit_plugins.tokenizing.mending import other_spellings
from reprkit_plugins.tokenizing.tokenize import mends

Documents = Annotated[int, Range(0)] | Annotated[float, Range(0, 1)]

MOST_EXACT = 1_000_000
"""The terms that a tally holds before it turns into a sketch, if most will be pruned."""
_MANY = 1 << 40  # documents


class Vocabulary(Step):
    """Learns which terms get an id. A subclass says what to do with the ids."""

    vocabulary: list[str] | Path | None = None
    """The terms to use, or a UTF-8 file with one a line. Without it they are learned."""
    exact: bool = False
    """Whether to take the given terms as written, even one that no token can match. Otherwise that
    is an error, and the others also match as `tokenize` spells them."""
    min_df: Documents = 1
    """Drop terms in fewer documents. A whole number counts documents; a fraction is a share."""
    max_df: Documents = 1.0
    """Drop terms in more documents: a number or a share, as for `min_df`."""
    min_count: Annotated[int, Range(0)] = 1
    """Drop terms that occur fewer times in all."""
    max_features: Annotated[int, Range(1)] | None = None
    """Keep the most frequent terms. A tie goes to the term that sorts first."""
    order: Literal["first_seen", "alphabetical", "frequency"] | None = None
    """The order of the ids. By default `alphabetical`, which is by code point, but a given
    vocabulary keeps its own."""

    terms_: Strings
    counts_: Ints
    mended_ = False
    """Whether the given terms meet tokens of the `words` rule."""
    droppers_: tuple[str, ...] = ()
    """Until it has learned, the ways in which the earlier steps may leave it nothing."""

    of_words: ClassVar[bool] = False
    """Whether the terms are still the tokens, although `terms_of` takes another batch type."""
    prunes = True
    """False in the copy that `unpruned` makes for `partial_fit`."""
    sieve_ = Sieve()
    """Between passes, which terms are worth tallying."""

    def check(self) -> None:
        self._limits.check()
        if isinstance(self.vocabulary, list):
            _check_given(self.vocabulary, "vocabulary")

    @property
    def learns(self) -> bool:
        return self.vocabulary is None or self.order == "frequency" or bool(self._limits.in_force())

    def prepare(self, upstream: Upstream) -> None:
        self.droppers_ = tuple(droppers(upstream.steps))
        given = self.vocabulary
        if isinstance(given, Path):
            lines = [line.strip() for line in read_text(given).split("\n")]
            given = _check_given([line for line in lines if line], str(given))
        if given is not None:
            self.terms_, self.mended_ = Strings.of(given), any(map(mends, upstream.steps))
            own_terms = type(self).terms_of is not Vocabulary.terms_of and not self.of_words
            if not self.exact and not own_terms:
                as_tokens = {term: token for token, term in self._spellings.items()}
                check_reachable([as_tokens.get(term, term) for term in given], upstream)
            if not self.learns:
                self.learn(tally_terms(Tokens.from_lists([])))

    def terms_of(self, batch: Any) -> Tokens:
        """The terms of each document. Overridden by encoders that take another batch type."""
        tokens: Tokens = batch
        return tokens

    def tally(self, batch: Any) -> Tally:
        return self.sieve_.sift(tally_terms(self.as_given(self.terms_of(batch))))

    def merge(self, total: Any, tally: Any, /) -> Any:
        if isinstance(tally, Sketch) and not isinstance(total, Sketch):
            total, tally = tally, total
        total = super().merge(total, tally)
        if isinstance(total, Tally) and self._overflows(total):
            # Small cells are enough to tell whether a term reaches a small count.
            small = not self.max_features and self._limits.least_count(_MANY) < 256
            sketch = self.sieve_.sketch(np.uint8 if small else np.uint32)
            sketch += total
            return sketch
        return total

    def learn(self, tally: Tally | Sketch) -> str | None:
        if isinstance(tally, Sketch):
            least = self._limits.least_count(tally.documents)
            self.sieve_ = self.sieve_.after(tally, least, self.max_features)
            return ANOTHER_PASS
        if not self.prunes:
            self.terms_, self.counts_ = tally.terms, tally.sums["count"]
            return None
        if self.vocabulary is not None:
            tally = tally.aligned(self.terms_)
        kept, needed = self._limits.choose(tally)
        if needed < self.sieve_.floor:  # the sieve may have held back a term that belongs
            self.sieve_ = Sieve(self.sieve_.size, needed)
            return ANOTHER_PASS
        if not len(kept):
            raise self._empty(tally)
        for name in ("sieve_", "droppers_"):
            vars(self).pop(name, None)
        self._keep(tally, kept)
        return None

    def explain(self, before: Any, after: Any) -> tuple[str, dict[str, str]]:
        """Why each unknown word is unknown, if the terms are the document's own tokens."""
        if not isinstance(before, Tokens):
            return "", {}
        reason = "not seen in fitting" if self.vocabulary is None else "not in the given vocabulary"
        if limits := self._limits.in_force():
            reason += f", or pruned by {' or '.join(limits)}"
        tokens = self.as_given(before)
        unknown = self.look_up(tokens)[tokens.ids] < 0
        return "", dict.fromkeys(tokens.types.take(tokens.ids[unknown]), reason)

    def unpruned(self) -> Self:
        """For `partial_fit`, a copy that keeps every term."""
        step = copy.copy(self)
        step.prunes = False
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
        return gather(ids, table.find(tokens.types))

    @cached_property
    def _index(self) -> tuple[StringTable, Ids]:
        """A table that holds the terms, and the id at each of its places. The last id is -1."""
        return StringTable(self.terms_), np.append(np.arange(len(self.terms_)), -1).astype(np.int32)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        if self.vocabulary is None or self.exact:
            return {}
        return other_spellings(self.terms_, self.mended_)

    @property
    def _limits(self) -> Limits:
        return Limits(self.min_df, self.max_df, self.min_count, self.max_features)

    @property
    def _is_plain(self) -> bool:
        """Whether it learns the vocabulary and nothing else."""
        return (type(self).tally, type(self).learn) == (Vocabulary.tally, Vocabulary.learn)

    @property
    def _is_capped(self) -> bool:
        """Whether rare terms can be let go before the end of the corpus."""
        drops = self.max_features or self._limits.least_count(_MANY) > 1
        return bool(drops) and self.prunes and self._is_plain and self.vocabulary is None

    def _overflows(self, tally: Tally) -> bool:
        large = len(tally.terms) > max(MOST_EXACT, 4 * (self.max_features or 0))
        return large and self._is_capped and self.sieve_.bits is None

    def _keep(self, tally: Tally, kept: Ids) -> None:
        """Give ids to the terms at these places of the tally."""
        terms, counts = tally.terms, tally.sums["count"]
        if self.order != "first_seen" and (self.order or self.vocabulary is None):
            kept = gather(kept, sort_order(terms.take(kept)))
        if self.order == "frequency":
            kept = kept[np.argsort(-counts[kept], kind="stable")]
        self.terms_, self.counts_ = terms.take(kept), counts.take(kept)
        vars(self).pop("_spellings", None)
        if 2 * len(kept) > len(terms):  # the tally's table is hardly larger than a new one
            ids = np.full(len(terms) + 1, -1, np.int32)
            ids.put(kept, np.arange(len(kept), dtype=np.int32))
            self._index = tally.table, ids

    def _empty(self, tally: Tally) -> InputError:
        documents = tally.totals["documents"]
        if not len(tally.terms) and self.sieve_.bits is None:
            causes = ", or ".join([*reversed(self.droppers_), "the texts hold no word"])
            return InputError(
                f"The vocabulary is empty: no token of the {documents:,} documents reached it, "
                f"as {causes}."
            )
        return InputError(
            f"The vocabulary is empty: none of the terms of the {documents:,} documents passes "
            f"{' and '.join(self._limits.too_strict(tally))}. Loosen that."
        )


def _check_given(terms: list[str], source: str) -> list[str]:
    if not terms:
        raise ConfigError(f"{source} is empty. List its terms, or leave it out to learn them.")
    if len(set(terms)) < len(terms):
        raise ConfigError(f"{source} holds '{Counter(terms).most_common(1)[0][0]}' more than once.")
    return terms
