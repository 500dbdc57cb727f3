import dataclasses
import functools
from typing import Annotated, Any

import numpy as np

from reprkit import (
    Matrix,
    Range,
    Step,
    Strings,
    Tokens,
    hookimpl,
    kernel,
    require_memory,
)
from reprkit.arrays import Bytes, Ids, Ints, cleared
from reprkit.strings import distinct_rows
from reprkit_plugins.counting.count import count_columns


class Hashing(Step):
    """Count each term in the column that its hash picks. There is no vocabulary to learn or keep.

    The columns are those of scikit-learn's HashingVectorizer, and are named by their numbers.
    """

    n_features: Annotated[int, Range(1, 2**31 - 1)] = 2**20
    """The number of columns. With fewer, more terms share one."""
    alternate_sign: bool = False
    """Whether half of all terms count negatively, so that collisions tend to cancel."""

    def transform(self, tokens: Tokens) -> Matrix:
        types = tokens.types
        columns, signs = np.empty(len(types), np.int32), np.empty(len(types), np.int64)
        _hash(types.data, types.offsets, self.n_features, columns, signs)
        # Each type is counted apart, and then added to the others of its column.
        counts = count_columns(tokens, np.arange(len(types), dtype=np.int32), types)
        slots = distinct_rows(columns[:, None])[1]
        steps = signs if self.alternate_sign else np.abs(signs)
        data, indices, offsets = counts.data, counts.columns, counts.offsets
        size = _fold(columns, slots, steps, cleared(len(types)), data, indices, offsets)
        names = _numerals(self.n_features)
        return dataclasses.replace(counts, data=data[:size], indices=indices[:size], names=names)

    def explain(self, before: Tokens, after: Matrix) -> tuple[str, dict[str, str]]:
        words = list(dict.fromkeys(before[0]))
        columns = self.transform(Tokens.from_lists([word] for word in words)).columns
        notes = {word: f"column {column}" for word, column in zip(words, columns, strict=True)}
        return f"|MurmurHash3| mod {self.n_features}", notes


class _Numerals(Strings):
    """The strings "0", "1", "2" and so on, spelled out only if someone reads them."""

    def __init__(self, size: int) -> None:
        self._size, self.known_ids = size, None

    def __getattr__(self, name: str) -> Any:
        if name not in ("data", "offsets"):
            raise AttributeError(name)
        import pyarrow as pa

        require_memory(28 * self._size, f"Naming {self._size:,} columns", "Lower n_features.")
        spelled = Strings.from_arrow(pa.array(np.arange(self._size)).cast(pa.large_string()))
        self.data, self.offsets = spelled.data, spelled.offsets
        return getattr(self, name)

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return _numerals, (self._size,)


@functools.lru_cache(8)
def _numerals(size: int) -> Strings:
    """Shards share one object, so that comparing their names takes no time."""
    return _Numerals(size)


@kernel
def _fold(
    columns: Ids, slots: Ids, steps: Ints, places: Ints, data: Ints, indices: Ids, offsets: Ints
) -> int:
    """Turn types into columns, in place. `places` holds where each slot was stored, plus one."""
    size = start = 0
    for row in range(1, len(offsets)):
        first, end = size, offsets[row]
        for at in range(np.uint64(start), np.uint64(end)):
            kind = np.uint64(indices[at])
            slot, value = np.uint64(slots[kind]), data[at] * steps[kind]
            if places[slot] > first:
                data[places[slot] - 1] += value
            else:
                data[np.uint64(size)], indices[np.uint64(size)] = value, columns[kind]
                size = places[slot] = size + 1
        start, offsets[row] = end, size
    return size


@kernel(forceinline=True)
def _rotate(word: Any, bits: int) -> Any:
    word &= 0xFFFFFFFF
    return (word << bits | word >> 32 - bits) & 0xFFFFFFFF


@kernel
def _hash(data: Bytes, offsets: Ints, width: int, columns: Ids, signs: Ints) -> None:
    """Appleby's MurmurHash3, 32 bits with seed 0, read as a signed number."""
    for kind in range(len(columns)):
        start, end = offsets[kind], offsets[kind + 1]
        state = 0
        for at in range(start, end, 4):
            block = 0
            for byte in range(min(4, end - at)):
                block |= int(data[np.uint64(at + byte)]) << 8 * byte
            state ^= _rotate(block * 0xCC9E2D51, 15) * 0x1B873593
            if at + 4 <= end:
                state = _rotate(state, 13) * 5 + 0xE6546B64
        state = (state ^ end - start) & 0xFFFFFFFF
        state = (state ^ state >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        state = (state ^ state >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        signed = int(np.int32(state ^ state >> 16))
        columns[kind] = np.uint32(abs(np.int64(signed))) % np.uint32(width)
        signs[kind] = -1 if signed < 0 else 1


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"hashing": Hashing}
