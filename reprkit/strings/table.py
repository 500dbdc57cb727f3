"""The hash table that turns strings into ids: for tokens, n-grams and vocabularies alike.

A slot is one word: half of a string's hash, then its id. The strings lie apart, in order of id.
"""

import os
from typing import Any

import numpy as np

from reprkit.arrays import Array, Bytes, Ids, Ints, cleared
from reprkit.compiled import (
    LANES,
    bytes_with,
    equal_lanes,
    hash_lanes,
    kernel,
    lowest_bit,
    prefetch,
)
from reprkit.errors import InputError
from reprkit.strings.strings import Strings, copy_bytes

_HALF = np.uint64(32)
_ID = np.uint64(0xFFFFFFFF)
_BLOCK = 256  # strings that are looked up together
_LARGE = 1 << 19  # slots, beyond which a table does not stay in the cache
_MOST_STRINGS = 2**31 - 1
# No input can be made to collide. Ids follow first appearance, so results never depend on this.
_SEEDS = np.frombuffer(os.urandom(LANES), np.uint64)


class StringTable:
    """Gives each distinct string an id, in order of first appearance."""

    def __init__(self, strings: Strings | None = None) -> None:
        self._slots: Array = np.zeros(0, np.uint64)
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

    def reserve(self, count: int) -> None:
        """Make room for so many strings at once, which spares growing step by step."""
        self._grow(count)

    def add(self, strings: Strings) -> Ids:
        """The id of each string. New ones are added."""
        return self.add_spans(strings.data, strings.offsets[:-1], strings.offsets[1:])

    def remember(self, strings: Strings) -> Ids:
        """Like `add`, and `find` later gives these strings' ids without a look-up."""
        ids = self.add(strings)
        strings.known_ids = self, ids
        return ids

    def add_spans(self, data: Bytes, starts: Ints, ends: Ints) -> Ids:
        """The id of each `data[start:end]`. The caller vouches that the spans are in bounds."""
        ids = np.empty(len(starts), np.int32)
        starts, ends = _read_only(starts), _read_only(ends)
        done = 0
        while done < len(ids):
            # Room for a share of what is left: most tokens of a text are repeats.
            left = len(ids) - done
            self._grow(self._size + max(left >> 5, min(left, 8192)), ends[done] - starts[done])
            done, self._size = self._look_up(data, starts, ends, ids, done, True)
        return ids

    def find(self, strings: Strings) -> Ids:
        """The id of each string, or -1. Many threads may do this at once."""
        if (known := strings.known_ids) and known[0] is self:
            return known[1].copy()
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
        scratch = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint8)
        table = self._slots, self._data, self._offsets, self._size
        return _look_up(*table, _SEEDS, *scratch, *request)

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
        if used + longest + LANES >= len(self._data):
            self._data = _extended(self._data[:used], 2 * (used + longest + LANES) + 12 * capacity)


def _read_only(array: Array) -> Array:
    view = array.view()
    view.setflags(write=False)
    return view


def _extended(array: Array, size: int) -> Array:
    extended = np.empty(size, array.dtype)
    extended[: len(array)] = array
    return extended


@kernel
def _look_up(
    slots: Array, known: Bytes, offsets: Ints, size: int, seeds: Array, hashes: Array,
    doubts: Bytes, data: Bytes, all_starts: Ints, all_ends: Ints, all_ids: Ids, first: int,
    add: bool,
) -> tuple[int, int]:  # fmt: skip
    """Fill the ids from `first` on. Returns how far it got until the table was full, and its size.

    A block goes through each stage together, so that its waits for memory overlap. Only a string
    that is new, long or far from its slot takes a branch.
    """
    for block in range(first, len(all_ids), _BLOCK):
        part = slice(block, block + _BLOCK)
        starts, ends, ids = all_starts[part], all_ends[part], all_ids[part]
        _hash_all(data, starts, ends, seeds, hashes)
        _guess_ids(slots, known, offsets, hashes, ids)
        _find_doubts(known, offsets, size, data, starts, ends, ids, doubts)
        for some in range(0, len(ids), 64):
            rows = bytes_with(doubts, some, len(ids), 1)
            while rows:
                row = np.uint64(some + lowest_bit(rows))
                rows &= rows - np.uint64(1)
                start, length, hashed = starts[row], ends[row] - starts[row], hashes[row]
                slot = _slot_of(slots, known, offsets, data, start, length, hashed)
                if add and not slots[slot]:
                    if size + 1 == len(offsets) or offsets[size] + length + LANES > len(known):
                        return block + int(np.int64(row)), size
                    offsets[size + 1] = copy_bytes(data, start, length, known, offsets[size], 0)
                    slots[slot] = hashed | np.uint64(size)
                    size += 1
                ids[row] = np.int64(slots[slot] & _ID) if slots[slot] else -1
    return len(all_ids), size


@kernel
def _hash_all(data: Bytes, starts: Ints, ends: Ints, seeds: Array, hashes: Array) -> None:
    """A hash is the high half of a word, and never 0."""
    keys = seeds[0], seeds[1], seeds[2], seeds[3]
    for row in range(len(starts)):
        start, length = starts[row], ends[row] - starts[row]
        state, at = hash_lanes(data, start, min(length, LANES), keys) + np.uint64(length), LANES
        while at < length:
            state = _mixed(state) + hash_lanes(data, start + at, min(length - at, LANES), keys)
            at += LANES
        hashes[row] = state
    for row in range(len(starts)):
        hashes[row] = _mixed(hashes[row]) & ~_ID | _ID + np.uint64(1)


@kernel(forceinline=True)
def _mixed(state: Any) -> Any:
    return (state ^ state >> _HALF) * np.uint64(0x9E3779B97F4A7C15)


@kernel
def _guess_ids(slots: Array, known: Bytes, offsets: Ints, hashes: Array, ids: Ids) -> None:
    """The id beside an equal hash in a string's first two slots, or else 0."""
    for row in range(len(ids) if len(slots) > _LARGE else 0):
        prefetch(slots, np.int64(_home(hashes[row], slots)))
    for row in range(len(ids)):
        slot = _home(hashes[row], slots)
        index = min(slots[slot] ^ hashes[row], slots[_next(slot, slots)] ^ hashes[row])
        ids[row] = index = index * np.uint64(index <= _ID)
        prefetch(offsets, np.int64(index))
    for row in range(len(ids) if len(slots) > _LARGE else 0):
        prefetch(known, offsets[np.uint32(ids[row])])


@kernel
def _find_doubts(
    known: Bytes, offsets: Ints, size: int, data: Bytes, starts: Ints, ends: Ints, ids: Ids,
    doubts: Bytes,
) -> None:  # fmt: skip
    """Flag the rows whose guess one comparison does not prove."""
    for row in range(len(ids)):
        index, length = np.uint64(np.uint32(ids[row])), ends[row] - starts[row]
        at, end = offsets[index], offsets[index + np.uint64(1)]
        differs = (end - at != length) | (equal_lanes(data, starts[row], known, at) < length)
        doubts[row] = differs | (size == 0)


@kernel(forceinline=True)
def _slot_of(
    slots: Array, known: Bytes, offsets: Ints, data: Bytes, start: int, length: int, hashed: Any
) -> Any:
    """The slot that holds a string, or the empty one where it belongs."""
    slot = _home(hashed, slots)
    while slots[slot]:
        index = slots[slot] ^ hashed
        if index <= _ID and offsets[index + np.uint64(1)] - offsets[index] == length:
            same, more = 0, LANES
            while more == LANES and same < length:
                more = equal_lanes(data, start + same, known, offsets[index] + same)
                same += more
            if same >= length:
                break
        slot = _next(slot, slots)
    return slot


@kernel(forceinline=True)
def _home(entry: Any, slots: Array) -> Any:
    """Where the search starts: at the hash's top bits, so that growing writes in order."""
    return entry >> np.uint64(64 - lowest_bit(np.uint64(len(slots))))


@kernel(forceinline=True)
def _next(slot: Any, slots: Array) -> Any:
    return (slot + np.uint64(1)) & np.uint64(len(slots) - 1)


@kernel
def _move_slots(old: Array, new: Array) -> None:
    filled = 0
    for entry in old:  # to the front, as a branch on each would often be mispredicted
        old[np.uint64(filled)] = entry
        filled += entry != 0
    for at in range(filled):
        slot = _home(old[at], new)
        while new[slot]:
            slot = _next(slot, new)
        new[slot] = old[at]
