from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np

from reprkit import ConfigError, Range, Step, Strings, StringTable, Tally, Tokens, hookimpl, kernel
from reprkit.arrays import Array, Ids, Ints
from reprkit.strings import join_distinct, sort_order

_THRESHOLDS = {"default": 10.0, "npmi": 0.5}


class Phrases(Step):
    """Join two words that often go together into one token, such as new_york.

    It equals gensim's Phrases. A phrase never spans a sentence end or a gap. Repeat the step for
    longer phrases.
    """

    order = "alphabetical"

    min_count: Annotated[int, Range(1)] = 5
    """How often a pair must occur."""
    scoring: Literal["default", "npmi"] = "default"
    """The score of Mikolov et al., or normalised pointwise mutual information, from -1 to 1."""
    threshold: float | None = None
    """The score that a pair must exceed. If not set, 10, or 0.5 for `npmi`."""
    delimiter: str = "_"
    """What stands between the two words."""

    words_: Strings
    pairs_: Ids
    """A row per phrase, in order: its two indices in `words_`."""

    def check(self) -> None:
        if not self.delimiter:
            raise ConfigError("delimiter is empty. Give a character, such as _ or a space.")
        if self.scoring == "npmi" and abs(self._threshold) > 1:
            raise ConfigError(f"threshold must be from -1 to 1 for npmi, not {self.threshold}.")
        if self.scoring == "default" and self._threshold < 0:
            raise ConfigError(f"threshold must be from 0 up, not {self.threshold}.")

    def tally(self, tokens: Tokens) -> Tally:
        """Words and joined pairs are counted in one table, where new_york is either."""
        counts = np.bincount(tokens.ids, minlength=len(tokens.types))
        used = np.flatnonzero(counts)
        seconds = np.flatnonzero(tokens.distances == 1)
        neighbours = np.column_stack([tokens.ids[seconds - 1], tokens.ids[seconds]])
        pairs, ids = join_distinct(tokens.types, neighbours, self.delimiter)
        tally = Tally(pairs, {"count": np.bincount(ids)})
        tally += Tally(tokens.types.take(used), {"count": counts[used]}, tokens=len(tokens.ids))
        return tally

    def learn(self, tally: Tally) -> None:
        counts = tally.sums["count"]
        frequent = np.flatnonzero(counts >= self.min_count)
        owners, halves = _split(tally.terms.take(frequent), self.delimiter)
        word_counts = tally.aligned(halves).sums["count"].reshape(2, -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = self._scores(counts[frequent[owners]], word_counts, tally)
        chosen = (scores > self._threshold) & word_counts.all(axis=0)
        words = halves.take(np.flatnonzero(np.tile(chosen, 2)))
        distinct = StringTable(words).strings
        self.words_ = distinct.take(sort_order(distinct))
        self.pairs_ = np.unique(StringTable(self.words_).find(words).reshape(2, -1).T, axis=0)

    def transform(self, tokens: Tokens) -> Tokens:
        table, starts, seconds = self._index
        ids, distances = np.empty_like(tokens.ids), np.empty_like(tokens.distances)
        offsets = np.empty_like(tokens.offsets)
        new_ids, met = np.zeros(len(seconds), np.int32), np.empty(len(seconds), np.int32)
        source = tokens.ids, tokens.offsets, tokens.distances, table.find(tokens.types)
        size, count = _join(*source, starts, seconds, new_ids, met, ids, offsets, distances)
        phrases = self.words_.join(self.pairs_[met[:count]], self.delimiter)
        types = StringTable()  # a phrase may be spelled like a word, or like another phrase
        merged = types.add(Strings.concat([tokens.types, phrases]))
        return Tokens(types.strings, merged.take(ids[:size]), offsets, distances[:size])

    @property
    def _threshold(self) -> float:
        return _THRESHOLDS[self.scoring] if self.threshold is None else self.threshold

    def _scores(self, both: Ints, words: Ints, tally: Tally) -> Any:
        first, second = words
        if self.scoring == "default":
            return (both - self.min_count) / (first * second) * len(tally.terms)
        p, p_first, p_second = (count / tally.totals["tokens"] for count in (both, first, second))
        return np.log(p / (p_first * p_second)) / -np.log(p)

    @cached_property
    def _index(self) -> tuple[StringTable, Array, Ids]:
        """The words, where the phrases that each one begins start, and their second words."""
        starts = np.searchsorted(self.pairs_[:, 0], np.arange(len(self.words_) + 1))
        return StringTable(self.words_), starts, self.pairs_[:, 1].copy()


def _split(terms: Strings, delimiter: str) -> tuple[Array, Strings]:
    """Each cut at a delimiter: the index of its term; all the left halves, then the right ones."""
    mark = delimiter.encode()
    cuts = np.flatnonzero(terms.data == mark[0])
    owners = np.searchsorted(terms.offsets, cuts, "right") - 1
    inside = (cuts > terms.offsets[owners]) & (cuts + len(mark) < terms.offsets[owners + 1])
    for step, byte in enumerate(mark):
        inside &= terms.data.take(cuts + step, mode="clip") == byte
    cuts, owners = cuts[inside], owners[inside]
    starts = np.concatenate([terms.offsets[owners], cuts + len(mark)])
    halves = StringTable()
    ids = halves.add_spans(terms.data, starts, np.concatenate([cuts, terms.offsets[owners + 1]]))
    return owners, halves.strings.take(ids)


@kernel(forceinline=True)
def _find_phrase(first: Any, second: Any, starts: Ints, seconds: Ids) -> Any:
    """The index of the phrase of two words, or -1."""
    if first < 0 or second < 0:
        return -1
    low, high = starts[first], starts[first + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if seconds[middle] <= second else (low, middle)
    return low if low < high and seconds[low] == second else -1


@kernel
def _join(
    ids: Ids, offsets: Ints, distances: Array, words: Ids, starts: Ints, seconds: Ids,
    phrase_ids: Ids, met: Ids, new_ids: Ids, new_offsets: Ints, new_distances: Array,
) -> tuple[int, int]:  # fmt: skip
    """Join from the left. Phrases get the ids after the types', and are listed in `met`."""
    size = count = new_offsets[0] = 0
    for row in range(len(offsets) - 1):
        token, end = offsets[row], offsets[row + 1]
        while token < end:
            new_ids[size], new_distances[size] = ids[token], distances[token]
            token += 1
            if token < end and distances[token] == 1:
                phrase = _find_phrase(words[ids[token - 1]], words[ids[token]], starts, seconds)
                if phrase >= 0:
                    if not phrase_ids[phrase]:
                        phrase_ids[phrase], met[count] = len(words) + count, phrase
                        count += 1
                    new_ids[size] = phrase_ids[phrase]
                    token += 1
            size += 1
        new_offsets[row + 1] = size
    return size, count


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"phrases": Phrases}
