"""Documents as integer ids into a table of distinct tokens, the "types"."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import ClassVar, Self

import numpy as np

from reprkit.arrays import (
    Array,
    Flags,
    Ids,
    Ints,
    are_below,
    are_offsets,
    concat_offsets,
    lengths_of,
    offsets_of,
    take_runs,
)
from reprkit.batches.batch import Batch
from reprkit.compiled import gather, kernel
from reprkit.errors import InputError
from reprkit.memory import require_memory
from reprkit.strings import Strings, StringTable

_APART = 65535


@dataclass(eq=False, repr=False)
class Tokens(Batch[list[str]]):
    """A list of tokens per document. Work on `types` costs what the vocabulary costs."""

    APART: ClassVar[int] = _APART

    types: Strings
    """Distinct strings, in any order. Some may be unused."""
    ids: Ids
    """Each token's index in `types`."""
    offsets: Ints
    """Where each document starts in `ids`, and where the last one ends."""
    distances: Array
    """How far each token is from the one before, as uint16: 1, more after a gap, or `APART` at
    the start of a sentence or document."""

    @classmethod
    def from_lists(cls, documents: Iterable[Iterable[str]]) -> Self:
        """Each list of strings becomes a document of one sentence."""
        lists = [list(document) for document in documents]
        offsets = offsets_of([len(tokens) for tokens in lists])
        return cls.from_strings(Strings.of(chain.from_iterable(lists)), offsets)

    @classmethod
    def from_strings(cls, tokens: Strings, offsets: Ints) -> Self:
        """The same, from all the tokens in a row and the documents' offsets among them."""
        table = StringTable()
        ids = table.add(tokens)
        return cls(table.strings, ids, offsets, cls.one_sentence_each(offsets))

    @staticmethod
    def one_sentence_each(offsets: Ints) -> Array:
        """The `distances` of tokens that are apart only where a document starts."""
        distances = np.empty(offsets[-1] + 1, np.uint16)
        distances.fill(1)
        distances[offsets] = _APART
        return distances[:-1]

    @property
    def lengths(self) -> Ints:  # type: ignore[override]
        """The number of tokens in each document."""
        return lengths_of(self.offsets)

    def map_types(self, function: Callable[[str], str | None]) -> Self:
        """Replace each token by `function(token)`, called once per type. None or "" drops it."""
        return self.map_strings(lambda types: [function(token) or "" for token in types])

    map = map_types  # as on `Texts`, for the steps that take both

    def map_strings(self, function: Callable[[Strings], Iterable[str]]) -> Self:
        """Like `map_types`, with a function that takes all the types at once."""
        mapped = Strings.of(function(self.types))
        if len(mapped) != len(self.types):
            raise ValueError(f"{len(self.types)} types were mapped to {len(mapped)} strings")
        table = StringTable()
        ids = gather(table.add(mapped), self.ids)
        tokens = type(self)(table.strings, ids, self.offsets, self.distances)
        filled = lengths_of(tokens.types.offsets) > 0
        return tokens if filled.all() else tokens.keep_types(filled)

    def keep_types(self, keep: Flags, gaps: bool = False) -> Self:
        """Drop the tokens of each type whose flag is false. With `gaps`, each leaves a hole."""
        kept = np.flatnonzero(keep)
        parts = np.arange(len(kept), dtype=np.int32)
        return self.expand_types(self.types.take(kept), parts, offsets_of(keep), gaps)

    def split_types(self, function: Callable[[str], Iterable[str]]) -> Self:
        """Replace each token by the tokens in `function(token)`, called once per type."""
        parts = Tokens.from_lists(map(function, self.types))
        return self.expand_types(parts.types, parts.ids, parts.offsets)

    def expand_types(self, types: Strings, parts: Ids, bounds: Ints, gaps: bool = False) -> Self:
        """Replace each token of type `t` by the ids `parts[bounds[t]:bounds[t + 1]]`."""
        if len(bounds) != len(self.types) + 1 or not are_offsets(bounds, len(parts)):
            raise ValueError("there must be one run of parts for each type")
        if len(parts) >> 31:
            raise InputError(f"The types split into {len(parts):,} parts. Split each into fewer.")
        runs = np.empty(len(self.types), np.int64)
        size = _count_parts(self.ids, parts, bounds, runs)
        require_memory(6 * size, f"Splitting into {size:,} tokens", "Split each into fewer.")
        ids, distances = np.empty(size + 1, np.int32), np.empty(size + 1, np.uint16)
        offsets = np.empty_like(self.offsets)
        source = self.ids, self.offsets, self.distances
        _expand(*source, parts, bounds, runs, gaps, ids, offsets, distances)
        return type(self)(types, ids[:size], offsets, distances[:size])

    def item(self, row: int) -> list[str]:
        return self.types.take(self.ids[self.offsets[row] : self.offsets[row + 1]]).tolist()

    def take(self, rows: Array) -> Self:
        places, offsets = take_runs(self.offsets, rows)
        return type(self)(self.types, self.ids[places], offsets, self.distances[places])

    @classmethod
    def concat(cls, batches: list[Self]) -> Self:
        if len(batches) == 1:
            return batches[0]
        table = StringTable()
        ids = np.concatenate([gather(table.add(batch.types), batch.ids) for batch in batches])
        offsets = concat_offsets([batch.offsets for batch in batches])
        distances = np.concatenate([batch.distances for batch in batches])
        return cls(table.strings, ids, offsets, distances)

    def validation_error(self) -> str | None:
        arrays = {"ids": np.int32, "offsets": np.int64, "distances": np.uint16}
        for name, dtype in arrays.items():
            array = getattr(self, name)
            if not isinstance(array, np.ndarray) or array.dtype != dtype or array.ndim != 1:
                return f"its {name} are not a flat array of {dtype.__name__}"
        if error := error_in_types(self.types):
            return error
        if not are_below(self.ids, len(self.types)):
            return "an id lies outside its types"
        if not are_offsets(self.offsets, len(self.ids)):
            return "its offsets do not run from 0 to the number of ids"
        if len(self.distances) != len(self.ids) or not self.distances.all():
            return "it needs a positive distance for each token"
        if (self.distances[self.offsets[:-1][self.lengths > 0]] != _APART).any():
            return "the distance at the start of a document must be Tokens.APART"
        return None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        types = np.array(self.types.tolist(), object)
        return (types[self.ids[a:b]].tolist() for a, b in pairwise(self.offsets.tolist()))


def error_in_types(types: object) -> str | None:
    """What is wrong with a batch's table of types, if anything."""
    if not isinstance(types, Strings) or not types.is_valid():
        return "its types are not valid Strings"
    return None if len(StringTable(types)) == len(types) else "its types are not distinct"


@kernel
def _count_parts(ids: Ids, parts: Ids, bounds: Ints, runs: Ints) -> int:
    """Each type gets one word in `runs`: how many parts it has, then the first of them."""
    for kind in range(len(runs)):
        count = bounds[kind + 1] - bounds[kind]
        runs[kind] = count << 32 | np.uint32(parts[np.uint64(bounds[kind])]) if count else 0
    total = 0
    for token in range(len(ids)):
        total += runs[np.uint64(ids[token])] >> 32
    return total


@kernel
def _expand(
    ids: Ids, offsets: Ints, distances: Array, parts: Ids, bounds: Ints, runs: Ints, gaps: bool,
    new_ids: Ids, new_offsets: Ints, new_distances: Array,
) -> None:  # fmt: skip
    written = new_offsets[0] = 0
    owed = 0  # the distance that dropped tokens pass on to the next one kept
    for row in range(len(offsets) - 1):
        for token in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            run, distance = runs[np.uint64(ids[token])], owed + distances[token]
            count = run >> 32
            # Written even for a dropped token, and then overwritten: no branch to mispredict.
            new_ids[np.uint64(written)] = run
            new_distances[np.uint64(written)] = min(distance, _APART)
            if count > 1:
                first = bounds[np.uint64(ids[token])]
                _write_rest(parts, first, count, new_ids, new_distances, written)
            written += count
            owed = (distance - (not gaps)) & -np.int64(count == 0)
        new_offsets[row + 1] = written


@kernel(forceinline=True)
def _write_rest(parts: Ids, first: int, count: int, ids: Ids, distances: Array, at: int) -> None:
    for part in range(1, count):
        ids[np.uint64(at + part)] = parts[np.uint64(first + part)]
        distances[np.uint64(at + part)] = 1
