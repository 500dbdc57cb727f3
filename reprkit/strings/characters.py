"""Rules about characters, written in Python, asked once per character, applied by kernels."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from reprkit.arrays import Array, Bytes, Flags, Ids, Ints
from reprkit.compiled import LANES, bytes_with, kernel, lowest_bit, store_word
from reprkit.strings.strings import Strings, copy_bytes

LEAD = 0xC0  # the bits that the first byte of a character has, unless it is ASCII
_UNCHANGED = 1
_MAPPED = 1 << 62
_IN_CONTEXT = 1 << 63  # a character that cannot be mapped alone


@kernel(forceinline=True)
def read_character(data: Bytes, at: int) -> tuple[Any, int]:
    """The code point that starts at `data[at]`, and its size in bytes."""
    lead = np.int64(data[np.uint64(at)])
    if lead < 0x80:
        return lead, 1
    code = (lead << 6) + data[np.uint64(at + 1)]  # the bytes' fixed bits are taken off at the end
    if lead < 0xE0:
        return code - 0x3080, 2
    code = (code << 6) + data[np.uint64(at + 2)]
    if lead < 0xF0:
        return code - 0xE2080, 3
    return (code << 6) + data[np.uint64(at + 3)] - 0x3C82080, 4


@kernel(forceinline=True)
def previous_start(data: Bytes, end: int) -> int:
    """Where the character that ends at `end` starts."""
    start = end - 1
    while data[np.uint64(start)] & 0xC0 == 0x80:
        start -= 1
    return start


class CharacterTable:
    """A number per code point, filled in as characters are met. Until then it is 0."""

    def __init__(self, rule: Callable[[str], int], dtype: type) -> None:
        self._rule = rule
        # Made here, so that all threads fill the same ones. Pages never written cost no memory.
        self._values: Array = np.zeros(sys.maxunicode + 1, dtype)
        self._known = np.zeros(sys.maxunicode + 1, np.bool_)

    @functools.cached_property
    def values(self) -> Array:
        """The table, valid for the characters met so far."""
        self._values[:128] = [self._rule(chr(code)) for code in range(128)]
        return self._values

    def run(self, strings: Strings, work: Callable[[Array], int]) -> int:
        """Call a kernel with the table, and again if it returns -1 on meeting a 0 there."""
        result = work(self.values)
        return work(self.covering(strings)) if result < 0 else result

    def covering(self, strings: Strings) -> Array:
        """The table, valid for every character of `strings`."""
        values, known = self.values, self._known
        unknown = np.empty(256, np.int32)
        at = 0
        while at < len(strings.data):
            at, count = _find_unknown(strings.data, at, known, unknown)
            for code in set(unknown[:count].tolist()):
                values[code] = self._rule(chr(code))
                known[code] = True
        return values


class CharacterMap:
    """Applies a function such as `str.lower` to many strings at compiled speed.

    The function must treat each character alone, except those that `in_context` picks out.
    A string that holds one of these is given to the function whole.
    """

    def __init__(self, function: Callable[[str], str], in_context: Callable[[str], bool]) -> None:
        def pack(character: str) -> int:
            mapped = function(character).encode()
            if in_context(character) or len(mapped) > min(7, 2 * len(character.encode())):
                return _IN_CONTEXT
            if mapped == character.encode():
                return _UNCHANGED
            return _MAPPED | len(mapped) << 56 | int.from_bytes(mapped, "little")

        self._function = function
        self._table = CharacterTable(pack, np.uint64)
        # If all it does to ASCII is lower the capitals, or nothing, many bytes go at a time.
        ascii_text = bytes(range(128)).decode()
        self._case_bit = {ascii_text: 0, ascii_text.lower(): 0x20}.get(function(ascii_text), -1)

    def __call__(self, strings: Strings) -> Strings:
        data = np.empty(2 * len(strings.data) + LANES, np.uint8)
        offsets = np.empty(len(strings) + 1, np.int64)
        whole = np.empty(len(strings), np.int32)
        rest = strings.data, strings.offsets, self._case_bit, data, offsets, whole
        count = self._table.run(strings, lambda table: _map_characters(table, *rest))
        mapped = Strings(data[: offsets[-1]], offsets)
        rows = whole[:count]
        return mapped.replaced(rows, map(self._function, strings.take(rows))) if count else mapped


@kernel
def _find_unknown(data: Bytes, at: int, known: Flags, unknown: Ids) -> tuple[int, int]:
    count = 0
    while at < len(data) and count + 64 < len(unknown):
        leads = bytes_with(data, at, len(data), LEAD)
        while leads:
            unknown[count] = code = read_character(data, at + lowest_bit(leads))[0]
            count += not known[np.uint64(code)]
            leads &= leads - np.uint64(1)
        at += 64
    return at, count


@kernel
def _map_characters(
    table: Array, data: Bytes, offsets: Ints, case_bit: int,
    out: Bytes, out_offsets: Ints, whole: Ids,
) -> int:  # fmt: skip
    """Map each string, and list in `whole` those that need context. Returns how many do."""
    written = count = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        seen = np.uint64(0)
        for block in range(at, end, 64):
            looked_up = bytes_with(data, block, end, LEAD)
            if case_bit < 0:
                looked_up |= bytes_with(data, block, end, 0) ^ bytes_with(data, block, end, 0x80)
            while looked_up:
                start = block + lowest_bit(looked_up)
                looked_up &= looked_up - np.uint64(1)
                code, size = read_character(data, start)
                entry = table[np.uint64(code)]
                if entry == _UNCHANGED:
                    continue
                if not entry:
                    return -1
                written = copy_bytes(data, at, start - at, out, written, max(case_bit, 0))
                store_word(out, written, entry)
                written += int(np.int64(entry) >> 56 & 7)
                seen |= entry
                at = start + size
        written = copy_bytes(data, at, end - at, out, written, max(case_bit, 0))
        out_offsets[row + 1] = written
        whole[count] = row
        count += bool(seen >> np.uint64(63))
    return count
