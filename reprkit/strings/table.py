"""The hash table that turns strings into ids: for tokens, n-grams and vocabularies alike.

A slot is one word: half of a string's hash, then its id. The strings lie apart, in order of id.
"""

import os
from typing import Any

import numpy as np

from reprkit.arrays import Array, Bytes, Ids, Ints, cleared
from reprkit.compiled import fold_multiply, kernel, load_word, prefetch, read_word
from reprkit.errors import InputError
from reprkit.strings.strings import Strings, copy_bytes

_HALF = np.uint64(32)
_ID = np.uint64(0xFFFFFFFF)
_BLOCK = 256  # strings whose slots are fetched from memory together
_MASKS = np.frombuffer(b"".join((b"\xff" * size).ljust(16, b"\0") for size in range(17)), np.uint64)
_MOST_STRINGS = 2**31 - 1
# No input can be made to collide. Ids follow first appearance, so results never depend on this.
_SEEDS = np.frombuffer(os.urandom(16), np.uint64) | np.uint64(1 << 63)


class StringTable:
    """Gives each distinct string an id, in order of first appearance."""

    def __init__(self, strings: Strings | None = None) -> None:
        self._slots = np.zeros(0, np.uint64)
        self._data = np.empty(0, np.uint8)
        self._offsets = np.zeros(1, np.int64)
        self._size = 0
        if strings is not None:
            self._grow(len(strings), len(strings.data))
            self.add(strings)

    @property
    def strings(self) -> Strings:
        """The strings so far, by id."""
        offsets = self._offsets[: self._size + 1]
        return Strings(self._data[: offsets[-1]], offsets)

    def add(self, strings: Strings) -> Ids:
        """The id of each string. New ones are added."""
        return self.add_spans(strings.data, strings.offsets[:-1], strings.offsets[1:])

    def adopt(self, strings: Strings) -> Ids:
        """Like `add`, and the strings give up their own text. Finding them here is then free."""
        ids = self.add(strings)
        strings.move_into(self, ids)
        return ids

    def take(self, ids: Array) -> Strings:
        """The strings of these ids, which are not copied unless someone reads them."""
        strings = Strings.__new__(Strings)
        strings.move_into(self, ids.astype(np.int32, copy=False))
        return strings

    def add_spans(self, data: Bytes, starts: Ints, ends: Ints) -> Ids:
        """The id of each `data[start:end]`. The caller vouches that the spans are in bounds."""
        ids = np.empty(len(starts), np.int32)
        starts, ends = _read_only(starts), _read_only(ends)
        done = 0
        while done < len(ids):
            # Room for a share of what is left: most tokens of a text are repeats.
            left = len(ids) - done
            self._grow(self._size + max(left >> 5, min(left, 1024)), ends[done] - starts[done])
            done, self._size = self._look_up(data, starts, ends, ids, done, True)
        return ids

    def find(self, strings: Strings) -> Ids:
        """The id of each string, or -1. Many threads may do this at once."""
        if (home := strings.home) and home[0] is self:
            return home[1].copy()
        if not self._size:
            return np.full(len(strings), -1, np.int32)
        ids = np.empty(len(strings), np.int32)
        self._look_up(strings.data, strings.offsets[:-1], strings.offsets[1:], ids, 0, False)
        return ids

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return StringTable, (self.strings,)  # another process has other seeds

    def _look_up(self, *request: Any) -> tuple[int, int]:
        keys = np.empty((_BLOCK, 4), np.uint64)
        return _look_up(self._slots, self._data, self._offsets, self._size, _SEEDS, keys, *request)

    def _grow(self, capacity: int, longest: int = 0) -> None:
        if capacity >= len(self._offsets):
            if capacity > _MOST_STRINGS:
                raise InputError(f"There are more than {_MOST_STRINGS:,} distinct terms.")
            capacity = 1 << int(capacity - 1).bit_length()
            slots = cleared(2 * capacity, np.uint64)  # at most half full
            if self._size:
                _move_slots(self._slots, slots)
            self._slots = slots
            self._offsets = _extended(self._offsets[: self._size + 1], capacity + 1)
        used = self._offsets[self._size]
        if used + longest + 16 >= len(self._data):
            self._data = _extended(self._data[:used], 2 * (used + longest + 16) + 12 * capacity)


def join_distinct(strings: Strings, tuples: Array, separator: str) -> tuple[Strings, Ids]:
    """The distinct results of `strings.join(tuples)`, and each row's index among them."""
    tuples = np.ascontiguousarray(tuples, np.int32)
    width = tuples.shape[1]
    # The rows' own bytes are the keys, so only the distinct ones are spelled out.
    rows = StringTable()
    ids = rows.add(
        Strings(tuples.ravel().view(np.uint8), np.arange(0, tuples.nbytes + 1, 4 * width))
    )
    joined = strings.join(rows.strings.data.view(np.int32).reshape(-1, width), separator)
    if len(separator) == 1 and separator.encode() not in strings.data.tobytes():
        return joined, ids
    spellings = StringTable()  # "a b" + "c" reads as "a" + "b c"
    ids = spellings.add(joined).take(ids)
    return spellings.strings, ids


def _read_only(array: Array) -> Array:
    view = array.view()
    view.setflags(write=False)
    return view


def _extended(array: Array, size: int) -> Array:
    extended = np.empty(size, array.dtype)
    extended[: len(array)] = array
    return extended


@kernel(forceinline=True)
def _read_pair(data: Bytes, start: int, length: int) -> tuple[Any, Any]:
    """The first 16 bytes of a string as two numbers, filled up with zeros."""
    if start + 16 <= len(data):
        low, high = load_word(data, start), load_word(data, start + 8)
    else:
        low, high = read_word(data, start), read_word(data, start + 8)
    mask = np.uint64(2 * min(length, 16))
    return low & _MASKS[mask], high & _MASKS[mask + np.uint64(1)]


@kernel(forceinline=True)
def _hash(data: Bytes, start: int, length: int, low: Any, high: Any, seeds: Array) -> Any:
    """The high half of a word, which is never 0."""
    state = fold_multiply(low ^ seeds[0], high ^ seeds[1]) + np.uint64(length)
    at = 16
    while at < length:
        low, high = _read_pair(data, start + at, length - at)
        state = fold_multiply(low ^ seeds[0], high ^ seeds[1] ^ state)
        at += 16
    return (state * np.uint64(0x9E3779B97F4A7C15) >> _HALF | np.uint64(1)) << _HALF


@kernel(forceinline=True)
def _home(entry: Any, slots: Array) -> Any:
    """Where the search starts: at the hash's top bits, so that growing writes in order."""
    return (entry >> _HALF) * np.uint64(len(slots)) >> _HALF


@kernel(forceinline=True)
def _is_at(
    index: Any,
    known: Bytes,
    offsets: Ints,
    data: Bytes,
    start: int,
    length: int,
    low: Any,
    high: Any,
) -> bool:
    """Whether a known string equals the one at `start`, whose first bytes are given."""
    other = offsets[index]
    mask = np.uint64(2 * min(length, 16))
    difference = (
        (load_word(known, other) & _MASKS[mask] ^ low)
        | (load_word(known, other + 8) & _MASKS[mask + np.uint64(1)] ^ high)
        | np.uint64(offsets[index + np.uint64(1)] - other - length)
    )
    at = 16
    while at < length and not difference:
        step = min(at, length - 8)
        difference = load_word(known, other + step) ^ load_word(data, start + step)
        at += 8
    return not difference


@kernel
def _look_up(
    slots: Array, known: Bytes, offsets: Ints, size: int, seeds: Array, keys: Array,
    data: Bytes, starts: Ints, ends: Ints, ids: Ids, first: int, add: bool,
) -> tuple[int, int]:  # fmt: skip
    """Fill `ids` from `first` on. Returns how far it got until the table was full, and its size."""
    wrap = np.uint64(len(slots) - 1)
    for block in range(first, len(ids), _BLOCK):
        count = min(_BLOCK, len(ids) - block)
        for step in range(count):
            start = starts[np.uint64(block + step)]
            length = ends[np.uint64(block + step)] - start
            low, high = _read_pair(data, start, length)
            hashed = _hash(data, start, length, low, high, seeds)
            prefetch(slots, np.int64(_home(hashed, slots)))
            keys[step, 0], keys[step, 1], keys[step, 2] = hashed, low, high

        # Most strings are in their first slot. Settle those without a branch, and list the rest.
        missed = 0
        for step in range(count):
            item = np.uint64(block + step)
            hashed, low, high = keys[step, 0], keys[step, 1], keys[step, 2]
            entry = slots[_home(hashed, slots)] ^ hashed
            index = entry * np.uint64(entry <= _ID)
            ids[item] = index
            keys[np.uint64(missed), 3] = step
            start, length = starts[item], ends[item] - starts[item]
            missed += not (size and _is_at(index, known, offsets, data, start, length, low, high))

        for miss in range(missed):
            row = keys[miss, 3]
            item = np.uint64(block) + row
            hashed, low, high = keys[row, 0], keys[row, 1], keys[row, 2]
            start, length = starts[item], ends[item] - starts[item]
            slot = _home(hashed, slots)
            while slots[slot]:
                index = slots[slot] ^ hashed
                if index <= _ID and _is_at(index, known, offsets, data, start, length, low, high):
                    break
                slot = (slot + np.uint64(1)) & wrap
            if add and not slots[slot]:
                if size + 1 == len(offsets) or offsets[size] + length + 16 > len(known):
                    return np.int64(item), size
                copy_bytes(data, start, length, known, offsets[size])
                offsets[size + 1] = offsets[size] + length
                slots[slot] = hashed | np.uint64(size)
                size += 1
            ids[item] = np.int64(slots[slot] & _ID) if slots[slot] else -1
    return len(ids), size


@kernel
def _move_slots(old: Array, new: Array) -> None:
    filled = 0
    for entry in old:  # to the front, as a branch on each would often be mispredicted
        old[np.uint64(filled)] = entry
        filled += entry != 0
    for at in range(filled):
        slot = _home(old[at], new)
        while new[slot]:
            slot = (slot + np.uint64(1)) & np.uint64(len(new) - 1)
        new[slot] = old[at]
