"""The hash table that turns strings into ids: for tokens, n-grams and vocabularies alike.

A slot is one word: half of a string's hash, then its id. The strings lie apart, in order of id.
"""

import os
from functools import cached_property
from typing import Any, Self

import numpy as np

from reprkit.arrays import Array, Bytes, Ids, Ints, cleared
from reprkit.compiled import fold_multiply, kernel, load_word, prefetch, read_pair
from reprkit.errors import InputError
from reprkit.strings.strings import Strings, copy_bytes

_HALF = np.uint64(32)
_ID = np.uint64(0xFFFFFFFF)
_HEAD = 16  # the bytes of a string that are compared at once
_BLOCK = 256  # strings that are looked up together
_LOWS, _HIGHS, _DOUBTS = _BLOCK, 2 * _BLOCK, 3 * _BLOCK  # where these follow a block's hashes
_LARGE = 1 << 19  # slots, beyond which a table does not stay in the cache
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

    @classmethod
    def holding(cls, distinct: Strings) -> Self:
        """A table that has adopted strings known to differ. It hashes them only when it must."""
        table = cls.__new__(cls)
        table._data = _extended(distinct.data, len(distinct.data) + 2 * _HEAD)
        table._offsets, table._size = distinct.offsets.copy(), len(distinct)
        distinct.move_into(table, np.arange(len(distinct), dtype=np.int32))
        return table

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
            self._grow(self._size + max(left >> 5, min(left, 8192)), ends[done] - starts[done])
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

    def shrink(self) -> None:
        """Let go of a large table's slots. They are made again if a string is looked up."""
        if 2 * self._size > _LARGE:
            self._offsets = self._offsets[: self._size + 1]
            vars(self).pop("_slots", None)

    @cached_property
    def _slots(self) -> Array:
        return StringTable(self.strings)._slots

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return StringTable, (self.strings,)  # another process has other seeds

    def _look_up(self, *request: Any) -> tuple[int, int]:
        scratch = np.empty(4 * _BLOCK, np.uint64)
        table = self._slots, self._data, self._offsets, self._size
        return _look_up(*table, _SEEDS, scratch, *request)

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
        if used + longest + _HEAD >= len(self._data):
            self._data = _extended(self._data[:used], 2 * (used + longest + _HEAD) + 12 * capacity)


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
    slots: Array, known: Bytes, offsets: Ints, size: int, seeds: Array, scratch: Array,
    data: Bytes, all_starts: Ints, all_ends: Ints, all_ids: Ids, first: int, add: bool,
) -> tuple[int, int]:  # fmt: skip
    """Fill the ids from `first` on. Returns how far it got until the table was full, and its size.

    A block goes through each stage together, so that its waits for memory overlap. Only a string
    that is new, long or far from its slot takes a branch.
    """
    for block in range(first, len(all_ids), _BLOCK):
        part = slice(block, block + _BLOCK)
        starts, ends, ids = all_starts[part], all_ends[part], all_ids[part]
        _hash_all(data, starts, ends, seeds[0], seeds[1], slots, scratch)
        _guess_ids(slots, known, offsets, scratch, ids)
        for doubt in range(_list_doubts(known, offsets, size, starts, ends, ids, scratch)):
            row = int(np.int64(scratch[_DOUBTS + doubt]) & _BLOCK - 1)
            start, length, hashed = starts[row], ends[row] - starts[row], scratch[row]
            slot = _home(hashed, slots)
            while slots[slot]:
                index = slots[slot] ^ hashed
                if (
                    index <= _ID
                    and not _head_differs(known, offsets, index, length, scratch, row)
                    and not _tail_differs(known, offsets[index], data, start, length)
                ):
                    break
                slot = _next(slot, slots)
            if add and not slots[slot]:
                if size + 1 == len(offsets) or offsets[size] + length + _HEAD > len(known):
                    return block + row, size
                copy_bytes(data, start, length, known, offsets[size])
                offsets[size + 1] = offsets[size] + length
                slots[slot] = hashed | np.uint64(size)
                size += 1
            ids[row] = np.int64(slots[slot] & _ID) if slots[slot] else -1
    return len(all_ids), size


@kernel
def _hash_all(
    data: Bytes, starts: Ints, ends: Ints, left: Any, right: Any, slots: Array, scratch: Array
) -> None:
    """Note each string's head, and its hash: the high half of a word, and never 0."""
    for row in range(len(starts)):
        start, length = starts[row], ends[row] - starts[row]
        low, high = scratch[_LOWS + row], scratch[_HIGHS + row] = _head(data, start, length)
        state = fold_multiply(low ^ left, high ^ right) + np.uint64(length)
        at = _HEAD
        while at < length:
            low, high = _head(data, start + at, length - at)
            state = fold_multiply(low ^ left, high ^ right ^ state)
            at += _HEAD
        scratch[row] = hashed = state * np.uint64(0x9E3779B97F4A7C15) & ~_ID | _ID + np.uint64(1)
        prefetch(slots, np.int64(_home(hashed, slots)))


@kernel
def _guess_ids(slots: Array, known: Bytes, offsets: Ints, hashes: Array, ids: Ids) -> None:
    """The id beside an equal hash in a string's first two slots, or else 0."""
    for row in range(len(ids)):
        slot = _home(hashes[row], slots)
        index = min(slots[slot] ^ hashes[row], slots[_next(slot, slots)] ^ hashes[row])
        ids[row] = index = index * np.uint64(index <= _ID)
        prefetch(offsets, np.int64(index))
    for row in range(len(ids) if len(slots) > _LARGE else 0):
        prefetch(known, offsets[np.uint32(ids[row])])


@kernel
def _list_doubts(
    known: Bytes, offsets: Ints, size: int, starts: Ints, ends: Ints, ids: Ids, scratch: Array
) -> int:
    """Note the rows whose guess their head does not prove, and return how many there are."""
    count, longest = 0, _HEAD if size else -1
    for row in range(len(ids)):
        index, length = np.uint64(np.uint32(ids[row])), ends[row] - starts[row]
        scratch[np.uint64(_DOUBTS + count)] = row
        count += _head_differs(known, offsets, index, length, scratch, row) | (length > longest)
    return count


@kernel(forceinline=True)
def _head(data: Bytes, start: int, length: int) -> tuple[Any, Any]:
    """The first bytes of a string as two words, filled up with zeros."""
    low, high = read_pair(data, start)
    mask = np.uint64(2 * min(length, _HEAD))
    return low & _MASKS[mask], high & _MASKS[mask + np.uint64(1)]


@kernel(forceinline=True)
def _head_differs(
    known: Bytes, offsets: Ints, index: Any, length: int, scratch: Array, row: Any
) -> bool:
    """Whether a known string has another length or head than the one in a row of the block."""
    start, mask = offsets[index], np.uint64(2 * min(length, _HEAD))
    low = load_word(known, start) & _MASKS[mask] ^ scratch[np.uint64(_LOWS + row)]
    high = load_word(known, start + 8) & _MASKS[mask + np.uint64(1)]
    high ^= scratch[np.uint64(_HIGHS + row)]
    return bool(low | high | np.uint64(offsets[index + np.uint64(1)] - start - length))


@kernel(forceinline=True)
def _tail_differs(known: Bytes, other: int, data: Bytes, start: int, length: int) -> bool:
    for at in range(_HEAD, length, 8):
        step = min(at, length - 8)
        if load_word(known, other + step) != load_word(data, start + step):
            return True
    return False


@kernel(forceinline=True)
def _home(entry: Any, slots: Array) -> Any:
    """Where the search starts: at the hash's top bits, so that growing writes in order."""
    return (entry >> _HALF) * np.uint64(len(slots)) >> _HALF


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
