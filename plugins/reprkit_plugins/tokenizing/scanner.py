"""Finds the runs of word characters in UTF-8. A rule is a table of the flags below."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import regex

from reprkit import Strings, kernel
from reprkit.arrays import Array, Bytes, Ints
from reprkit.compiled import bytes_equal, bytes_with, count_bits, lowest_bit
from reprkit.strings import LEAD, CharacterTable, previous_start, read_character

# The low eight are written beside each byte of the text, as its kind.
INSIDE = 1  # belongs to a run
BLENDS = 2  # counts as both its neighbours do: the link in can't and 3.14, or a lone letter
# Is no letter, or links none; and the same for digits. A link with both in reach does not blend.
NO_LETTER, NO_DIGIT = 4, 8
ATTACHES = 16  # takes in the character before it, as a combining mark does
KEEPS_APOSTROPHE = 32  # takes in one after it, as a Hebrew letter does
SPACE = 64
MAY_END = 128  # has one of the next three flags
STOP = 256  # ends a sentence when a space follows
FULL_STOP = 512  # ends one in any case
NEWLINE = 1024
KNOWN = 1 << 31  # so that no character's flags are 0

_STOP = regex.compile(r"[\p{Sentence_Terminal}\u037e]")
_STRIDE = 60  # of the 64 bytes in view, so that the last character is seen whole
_ONE = np.uint64(1)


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
    """Rows for the starts and ends of any block's spans. Pages never written cost no memory."""
    # A span and the gap after it take two bytes or more.
    most = max(len(texts.data) // 2 + len(texts) for texts in blocks)
    return np.empty((2, most + 16), np.int64)


def scan(texts: Strings, kinds: Bytes, room: Ints) -> Spans:
    offsets = np.empty(len(texts) + 1, np.int64)
    count = _scan(texts.data, kinds, texts.offsets, room[0], room[1], offsets)
    return Spans(room[0, :count], room[1, :count], offsets)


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
    """Works on words that hold a bit for each byte. An edge is where a run starts or ends."""
    opened = closed = offsets[0] = 0
    own, stride = (_ONE << np.uint64(_STRIDE)) - _ONE, np.uint64(_STRIDE)
    for row in range(len(bounds) - 1):
        last = bounds[row + 1]
        was_inside = blended = unusual = np.uint64(0)
        for block in range(bounds[row], last + 1, _STRIDE):
            inside = bytes_with(kinds, block, last, INSIDE)
            edges = inside ^ (inside << _ONE | was_inside)
            blended = (blended >> stride) | _blended(data, kinds, block, last, edges, own)
            edges &= own & ~blended
            opening, closing = edges & inside, edges & ~inside
            unusual |= _may_widen(data, kinds, block, last, opening, closing)
            was_inside = (inside >> (stride - _ONE)) & _ONE
            opened = _note(opening, block, starts, opened)
            closed = _note(closing, block, ends, closed)
        offsets[row + 1] = closed
        if unusual:
            runs = slice(offsets[row], closed)
            _widen(data, kinds, bounds[row], last, starts[runs], ends[runs])
    return closed


@kernel(forceinline=True)
def _blended(data: Bytes, kinds: Bytes, block: int, last: int, edges: Any, own: Any) -> Any:
    """The two edges of each character that blends in. A link does not reach over to a space."""
    trailing = bytes_with(data, block, last, 0x80) & ~bytes_with(data, block, last, LEAD)
    before_edge = (edges & ~bytes_with(kinds, block, last, INSIDE | SPACE)) >> _ONE
    for _ in range(3):  # back to the character's first byte
        before_edge |= (before_edge & trailing) >> _ONE
    clash = _near(kinds, block, last, NO_LETTER) & _near(kinds, block, last, NO_DIGIT)
    firsts = edges & own & before_edge & ~clash & bytes_with(kinds, block, last, BLENDS)
    seconds = ((firsts << _ONE) + trailing) & ~trailing  # the carry runs to the next character
    return firsts | seconds


@kernel(forceinline=True)
def _near(kinds: Bytes, block: int, last: int, flag: int) -> Any:
    """The bytes that have the flag, and their neighbours in view."""
    bits = bytes_with(kinds, block, last, flag)
    return bits | bits << _ONE | bits >> _ONE


@kernel(forceinline=True)
def _note(bits: Any, block: int, places: Ints, count: int) -> int:
    """Append the place of each bit, and return the new count."""
    noted, count = count, count + int(count_bits(bits))
    while True:  # eight at a time, so that the branch is mostly the same
        for step in range(8):
            places[np.uint64(noted + step)] = block + lowest_bit(bits)
            bits &= bits - _ONE
        noted += 8
        if not bits:
            return count


@kernel(forceinline=True)
def _may_widen(data: Bytes, kinds: Bytes, block: int, last: int, opening: Any, closing: Any) -> Any:
    """The edges that `_widen` may move, and a few more."""
    quotes = bytes_equal(data, block, last, 0x27) | bytes_equal(data, block, last, 0xE2)  # ', ’
    quotes &= bytes_with(kinds, block, last, BLENDS)
    kept = bytes_with(kinds, block, last, KEEPS_APOSTROPHE) << _ONE | _ONE
    return (closing & quotes & kept) | (opening & bytes_with(kinds, block, last, ATTACHES))


@kernel
def _widen(data: Bytes, kinds: Bytes, floor: int, last: int, starts: Ints, ends: Ints) -> None:
    """Let the runs of a document take in what attaches to them."""
    for run in range(len(starts)):
        if kinds[starts[run]] & ATTACHES:
            starts[run] = _start_of_base(data, kinds, starts[run], floor)
        end = ends[run]
        if end < last and kinds[end - 1] & KEEPS_APOSTROPHE:
            code, size = read_character(data, end)
            ends[run] += size * (code == 0x27 or code == 0x2019)
        floor = ends[run]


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
