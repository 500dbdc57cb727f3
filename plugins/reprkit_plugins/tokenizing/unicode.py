"""The `unicode` and `words` rules. The word rules are ICU's alone; the scanner only spares it work.

The scanner cuts where ICU always would. A piece of plain letters and digits, linked as in can't or
3.14, is one word as it stands. Every other distinct piece is handed to ICU once.
"""

import math
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import regex
from icu4py.breakers import WordBreaker

from reprkit import Strings, StringTable, Tokens, kernel
from reprkit.arrays import Array, Bytes, Flags, Ids, Ints
from reprkit.strings import read_character
from reprkit_plugins.tokenizing import mending
from reprkit_plugins.tokenizing.normal_form import MAY_MERGE, composes, normal_form
from reprkit_plugins.tokenizing.scanner import (
    ATTACHES,
    BLENDS,
    INSIDE,
    KEEPS_APOSTROPHE,
    NO_DIGIT,
    NO_LETTER,
    new_rule,
)

_OPENS, _CONTINUES = 1 << 11, 1 << 12  # may be the first, or a later, character of a plain word
_AS_LETTER, _AS_DIGIT = 1 << 13, 1 << 14  # a link may stand between two characters of its own kind
# Normalising changes a word only where a mark follows another, or a letter that it may merge with.
_STACKS, _MERGES = 1 << 15, 1 << 16
_BARS = 2  # the flag that bars the next character from doing so lies this many bits higher
_BARS_STACKING, _BARS_MERGING = _STACKS << _BARS, _MERGES << _BARS
_WORDY, _SIGN = 1 << 19, 1 << 20  # makes a segment a word: always, or if drawn as an emoji
_LINES = 512  # pieces for each call of ICU
_SEGMENTS = 1 << 16  # that are Python's strings at a time

_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3"
_WORD = regex.compile(rf"[\p{{L}}\p{{N}}{_EMOJI}]")
# ICU cuts these scripts with a dictionary.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}\u30fc\uff70\uff9e\uff9f"
_FOR_ICU = regex.compile(rf"[{_UNSPACED}{_EMOJI}]|..", regex.DOTALL)
_SEPARATOR = regex.compile(r"[\p{P}\p{S}\p{Z}\p{Cc}]")
_LETTER = regex.compile(r"[\p{L}\p{Nd}]")


def _breaker(text: str) -> WordBreaker:
    return WordBreaker(text, "en")


def _classify(character: str) -> int:
    """Find a character's part in words by showing it to ICU."""

    def joins(*contexts: str) -> bool:
        return any(len(list(_breaker(context.replace("?", normal)))) == 1 for context in contexts)

    normal = normal_form(character)
    flags = _SIGN if character in "©®™" else _WORDY * bool(_WORD.match(character))
    if not _LETTER.match(normal) or character in "ﾞﾟ":
        flags |= (ATTACHES | KEEPS_APOSTROPHE) * joins("-?")
    if _FOR_ICU.match(normal):
        return flags | INSIDE | KEEPS_APOSTROPHE * (len(normal) > 1)
    if _SEPARATOR.match(normal) and not joins("a?", "ア?"):
        letters, digits = joins("a?a"), joins("1?1")
        if letters or digits or joins("א?א"):
            flags |= BLENDS | NO_LETTER * (not letters) | NO_DIGIT * (letters and not digits)
        return flags | (_AS_LETTER * letters | _AS_DIGIT * digits) * (normal == character)
    if normal == character and joins("a??1"):
        flags |= _CONTINUES | _MERGES * bool(MAY_MERGE.match(character))
        flags |= (_STACKS | _BARS_STACKING | _BARS_MERGING) * (unicodedata.combining(character) > 0)
        flags |= _BARS_MERGING * composes(character)
        if _LETTER.match(character):
            letter, digit = joins("?.a.?"), joins("?.1.?")
            flags |= _OPENS | _AS_LETTER * letter | (_AS_DIGIT | NO_LETTER) * digit
            flags |= NO_DIGIT * (letter and not joins('?"?'))
    return flags | INSIDE | KEEPS_APOSTROPHE * joins("?'")


def _classify_for_mending(character: str) -> int:
    """The same pieces, of which none is plain that mending may change."""
    flags = _classify(character)
    plain = _OPENS | _CONTINUES | _AS_LETTER | _AS_DIGIT
    return flags & ~plain if mending.is_altered(character) else flags


UNICODE, WORDS = new_rule(_classify), new_rule(_classify_for_mending)


def words_in(pieces: Tokens, table: StringTable, mend: bool) -> Tokens:
    """Replace each of the scanner's pieces by the words in it. `table` holds the pieces."""
    rule, plain = WORDS if mend else UNICODE, np.empty(len(table), np.bool_)
    _find_plain(pieces.types.data, pieces.types.offsets, rule.values, plain)
    if plain.all():
        return pieces
    cut = _segments_of(pieces.types, (~plain).nonzero()[0], mend)
    parts = np.empty(len(plain) + len(cut), np.int32)
    bounds = np.empty(len(plain) + 1, np.int64)
    source = cut.data, cut.offsets, table.add(cut), rule.covering(cut)
    parts = parts[: _list_words(plain, *source, parts, bounds)]
    # Without the pieces that were replaced, a vocabulary can take the types as they are.
    numbers, used = np.full(len(table), -1, np.int32), np.empty(len(table), np.int32)
    count = _renumber(parts, numbers, used)
    return pieces.expand_types(table.strings.take(used[:count]), parts, bounds)


def _segments_of(pieces: Strings, chosen: Ints, mend: bool) -> Strings:
    """ICU's segments of the chosen pieces, with a line feed after those of each."""
    rows = np.full((math.ceil(len(chosen) / _LINES), _LINES), -1, np.int32)
    rows.ravel()[: len(chosen)] = chosen
    blocks = pieces.join(rows, "\n")
    return Strings.concat([some for lines in blocks for some in segments(lines, mend)])


def segments(lines: str, mend: bool) -> Iterator[Strings]:
    """The segments of some lines, words or not, a few at a time. A line feed ends each line."""
    lines = mending.plain_form(lines) if mend else normal_form(lines)
    has_signs = mend and ("+" in lines or "#" in lines)
    # How ICU cuts at ー depends on whether it has met a Han word yet, so it always meets one first.
    found = chain(_breaker(f"你好\n{lines}\n"))  # `iter` would rewind a breaker
    while next(found) != "\n":
        pass
    while some := list(islice(found, _SEGMENTS)):
        while has_signs and some[-1] != "\n":  # a word must not be parted from its signs
            some.append(next(found))
        yield mending.mend_segments(some, has_signs) if mend else Strings.of(some)


@kernel
def _list_words(
    plain: Flags, data: Bytes, offsets: Ints, ids: Ids, flags: Array, parts: Ids, bounds: Ints
) -> int:
    """A plain piece is its own word. Any other has those of the next line of segments."""
    size = segment = bounds[0] = 0
    for piece in range(len(plain)):
        parts[size] = piece
        size += plain[piece]
        while not plain[piece] and ids[segment] != ids[-1]:
            parts[size] = ids[segment]
            size += _is_word(data, offsets[segment], offsets[segment + 1], flags)
            segment += 1
        segment += not plain[piece]
        bounds[piece + 1] = size
    return size


@kernel(forceinline=True)
def _is_word(data: Bytes, at: int, end: int, flags: Array) -> bool:
    after_sign = False
    while at < end:
        code, size = read_character(data, at)
        if flags[np.uint64(code)] & _WORDY or (after_sign and code == 0xFE0F):
            return True
        at, after_sign = at + size, flags[np.uint64(code)] & _SIGN != 0
    return False


@kernel
def _renumber(ids: Ids, numbers: Ids, used: Ids) -> int:
    """Number the ids in order of first use, in place, and list the old ones in that order."""
    count = 0
    for at, old in enumerate(ids):
        if numbers[old] < 0:
            numbers[old], used[count] = count, old
            count += 1
        ids[at] = numbers[old]
    return count


@kernel
def _find_plain(data: Bytes, offsets: Ints, flags: Array, plain: Flags) -> None:
    for item in range(len(plain)):
        at, last, needed = offsets[item], np.int64(0), np.int64(_OPENS)
        while at < offsets[item + 1]:
            code, size = read_character(data, at)
            kind = np.int64(flags[np.uint64(code)])
            barred = (last >> _BARS) & (_STACKS | _MERGES)
            if kind & needed and kind & INSIDE and not kind & barred:
                needed = np.int64(_CONTINUES)
            elif kind & BLENDS and last & INSIDE:
                needed = kind & last & (_AS_LETTER | _AS_DIGIT)
            else:
                break
            at, last = at + size, kind
        # Only mending leaves an apostrophe at the edge of such a piece, as in l' and 's.
        end = offsets[item + 1]
        whole = needed == _CONTINUES or (needed & _AS_LETTER != 0 and data[end - 1] == 0x27)
        clitic = end - offsets[item] == 2 and data[end - 2] == 0x27
        plain[item] = (at == end and whole) or (clitic and data[end - 1] | 0x20 == ord("s"))
