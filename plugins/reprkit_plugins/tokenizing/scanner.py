"""Finds the runs of word characters in UTF-8. A rule is a table of the flags below."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import regex

from reprkit import Strings, kernel
from reprkit.arrays import Array, Bytes, Ints
from reprkit.compiled import bytes_with, count_bits, lowest_bit
from reprkit.strings import LEAD, CharacterTable, previous_start, read_character

# The low eight are written beside each byte of the text, as its kind.
INSIDE = 1  # belongs to a run
NOT_ALONE = 2  # is no token when it is the whole run
LINK = 4  # joins the runs on both sides of it, as in can't and 3.14
ATTACHES = 8  # takes in the character before it, as a combining mark does
KEEPS_LINK = 16  # takes in an apostrophe after it, as a Hebrew letter does
SPACE = 32
MAY_END = 64  # has one of the last three flags
KNOWN = 128  # so that no character's flags are 0
STOP = 256  # ends a sentence when a space follows
FULL_STOP = 512  # ends one in any case
NEWLINE = 1024

_STOP = regex.compile(r"[\p{Sentence_Terminal}\u037e]")
_SIZES = np.repeat(np.array([1, 2, 3, 4], np.uint8), [0xC0, 0x20, 0x10, 0x10])  # by first byte


class Spans(NamedTuple):
    """The bytes of each token, and where each document starts among the tokens."""

    starts: Ints
    ends: Ints
    offsets: Ints


def new_rule(in_words: Callable[[str], int]) -> CharacterTable:
    """A table of a character's part in words, and of its part in ending sentences."""

    def flags(character: str) -> int:
        ending = (
            STOP * bool(_STOP.match(character))
            | FULL_STOP * (character in "。！？｡\u2029")
            | NEWLINE * (character in "\n\r\x85\u2028")
        )
        space = SPACE * character.isspace()
        return in_words(character) | space | ending | MAY_END * bool(ending) | KNOWN

    return CharacterTable(flags, np.uint32)


def kinds_of(texts: Strings, rule: CharacterTable) -> Bytes:
    """The low flags of the character that each byte belongs to, and eight zeros."""
    kinds = np.empty(len(texts.data) + 8, np.uint8)
    rule.run(texts, lambda flags: _classify(texts.data, flags, kinds))
    return kinds


def room_for(blocks: list[Strings]) -> Ints:
    """Scratch for `scan`, to use again for each block. Pages never written cost no memory."""
    # A run and the gap after it take two bytes or more.
    return np.empty(3 * max(len(texts.data) // 2 + len(texts) + 8 for texts in blocks), np.int64)


def scan(texts: Strings, kinds: Bytes, room: Ints) -> Spans:
    ends, edges = room[: len(room) // 3], room[len(room) // 3 :]
    offsets = np.empty(len(texts) + 1, np.int64)
    count = _scan(texts.data, kinds, texts.offsets, edges, ends, offsets)
    return Spans(edges[:count], ends[:count], offsets)


@kernel
def _classify(data: Bytes, flags: Array, kinds: Bytes) -> int:
    """Take every byte for ASCII, then put the others right. Returns -1 at an unknown one."""
    for at in range(len(data)):
        kinds[at] = flags[data[at]]
    for at in range(len(data), len(kinds)):
        kinds[np.uint64(at)] = 0
    for block in range(0, len(data), 64):
        leads = bytes_with(data, block, len(data), LEAD)
        while leads:
            start = block + lowest_bit(leads)
            leads &= leads - np.uint64(1)
            code, size = read_character(data, start)
            kind = flags[np.uint64(code)]
            if not kind:
                return -1
            kinds[np.uint64(start)] = kinds[np.uint64(start + 1)] = kind
            kinds[np.uint64(start + size - 2)] = kinds[np.uint64(start + size - 1)] = kind
    return 0


@kernel
def _scan(data: Bytes, kinds: Bytes, bounds: Ints, starts: Ints, ends: Ints, offsets: Ints) -> int:
    count = offsets[0] = 0
    for row in range(len(bounds) - 1):
        # A document's edges are noted in the unused part of `starts`, then turned into spans.
        floor, last = bounds[row], bounds[row + 1]
        edge, stop = count, _find_edges(kinds, floor, last, starts, count)
        while edge < stop:
            start, end = starts[np.uint64(edge)], starts[np.uint64(edge + 1)]
            edge += 2
            while _may_go_on(kinds, end) and end < last:
                code, size = read_character(data, end)
                adjacent = edge < stop and starts[np.uint64(edge)] == end + size
                if adjacent and not kinds[np.uint64(end + size)] & SPACE:
                    end = starts[np.uint64(edge + 1)]
                    edge += 2
                    continue
                if (code == 0x27 or code == 0x2019) and kinds[np.uint64(end - 1)] & KEEPS_LINK:
                    end += size
                break
            opening = kinds[np.uint64(start)]
            if opening & ATTACHES:
                start = _start_of_base(data, kinds, start, floor)
            starts[np.uint64(count)], ends[np.uint64(count)] = start, end
            count += (end - start > _SIZES[data[np.uint64(start)]]) | (opening & NOT_ALONE == 0)
            floor = end
        offsets[row + 1] = count
    return count


@kernel(forceinline=True)
def _find_edges(kinds: Bytes, start: int, end: int, edges: Ints, count: int) -> int:
    """Note each place where a run starts or ends. Returns the new count."""
    first, carry = count, np.uint64(0)
    for block in range(start, end, 64):
        inside = bytes_with(kinds, block, end, INSIDE)
        changes = inside ^ (inside << np.uint64(1) | carry)
        carry = inside >> np.uint64(63)
        noted, count = count, count + count_bits(changes)
        while noted < count:  # eight at a time, so that the branch is mostly the same
            for step in range(8):
                edges[np.uint64(noted + step)] = block + lowest_bit(changes)
                changes &= changes - np.uint64(1)
            noted += 8
    edges[count] = end
    return count + (count - first) % 2


@kernel(forceinline=True)
def _may_go_on(kinds: Bytes, end: int) -> bool:
    """Whether a link follows a run, and is not just the comma or stop before a space."""
    around = kinds[np.uint64(end - 1)] & KEEPS_LINK | kinds[np.uint64(end + 1)] & (INSIDE | LINK)
    return bool((kinds[np.uint64(end)] & LINK) * around)


@kernel(forceinline=True)
def _start_of_base(data: Bytes, kinds: Bytes, start: int, floor: int) -> int:
    """Step back over one character, or over a run of spaces, but not over a line end."""
    after_space = False
    while start > floor and data[start - 1] != 0x0A and data[start - 1] != 0x0D:
        space = kinds[start - 1] & SPACE != 0
        if space or not after_space:
            start = previous_start(data, start)
        if not space:
            break
        after_space = True
    return start
