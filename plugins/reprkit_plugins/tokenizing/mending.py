"""How the `words` rule mends ICU's words, so that one word is one term in any language."""

import unicodedata

import numpy as np
import regex

from reprkit import Strings, StringTable, kernel
from reprkit.arrays import Bytes, Ints
from reprkit.compiled import bytes_equal, lowest_bit
from reprkit.strings import CharacterMap, previous_start, read_character
from reprkit_plugins.tokenizing.normal_form import in_context, normal_form, normal_forms
from reprkit_plugins.tokenizing.scanner import Spans

# What is left of Unicode's invisible characters separates words (U+200B), or is spelling: the
# joiners, Mongolian's selectors and the tags of a flag. Tatweel only stretches an Arabic word.
_UNSPELLED = r"[[\p{DI}\u0640]--[\u200b-\u200d\u180b-\u180f\U000e0020-\U000e007f]]"
# Ligatures, Arabic's positional forms, and wide and narrow forms. NFKC would also make ² a 2.
_VARIANT = r"[ĲĳǄ-ǌǱ-ǳ\ufb00-\ufdff\ufe70-\ufefc\uff01-\uffee]"
_JOINER = r"[\u200c\u200d]"
_NEVER_JOINED = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hangul}\p{P}\s0-9]"

_ALTERED = regex.compile(rf"[{_UNSPELLED}{_VARIANT}{_JOINER}‘ʼ]", regex.V1)
_INVISIBLE = regex.compile(_UNSPELLED, regex.V1)
_VARIANTS = regex.compile(f"{_VARIANT}+")
_IDLE_JOINERS = regex.compile(rf"(?<=^|{_NEVER_JOINED}){_JOINER}+|\u200c++(?![\p{{L}}\p{{M}}])")
_APOSTROPHE = regex.compile(r"[‘ʼ](?<=\p{L}.)(?=\p{L})")
_SIGNS = regex.compile(r"(?<=[A-Za-z])\r(?:(\+)\r(\+)|(#))(?=\r)")

# The words that French, Italian, Catalan and Irish elide before a vowel. Those that end in l are
# articles, which stand before a spelled-out consonant too: l'FBI. Each is its bytes as a number.
_ELIDED_WORDS = """
    b c ç d j m n s t v qu jusqu lorsqu puisqu quoiqu un alcun ciascun nessun qualcun buon anch com
    cos dov mezz quant quest sant senz tutt l gl all bell coll dall dell nell quell sull"""
_ELIDED = np.array([int.from_bytes(word.encode()) for word in _ELIDED_WORDS.split()])
_VOWELS = sum(1 << (ord(letter) & 31) for letter in "aeiouyh")  # a bit for each letter


def plain_form(text: str) -> str:
    """The normal form, without invisible characters, ligatures, or wide and narrow forms."""
    text = text.replace("，", ",")  # all that most Chinese needs
    if text.isascii() or not _ALTERED.search(text):
        return normal_form(text)
    text = _VARIANTS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = _APOSTROPHE.sub("'", normal_form(_INVISIBLE.sub("", text)))
    joined = "\u200c" in text or "\u200d" in text
    return normal_form(_IDLE_JOINERS.sub("", text)) if joined else text


def is_altered(character: str) -> bool:
    """Whether `plain_form` may change the character where `normal_form` does not."""
    return bool(_ALTERED.match(character))


plain_forms = CharacterMap(plain_form, lambda one: in_context(one) or is_altered(one))


def other_spellings(words: Strings, mended: bool) -> dict[str, str]:
    """The words of a user's list, by the spelling of their token if that is not listed too."""
    spelled = plain_forms(words) if mended else normal_forms(words)
    if spelled == words:
        return {}
    unlisted = np.flatnonzero(StringTable(words).find(spelled) < 0)[::-1]  # the first one wins
    return dict(zip(spelled.take(unlisted), words.take(unlisted), strict=True))


def mend_pieces(texts: Strings, spans: Spans, room: Ints) -> Spans:
    """The scanner's pieces, whose spans lie in `room`, with their signs and without clitics."""
    cuts = np.empty(len(texts.data) // 2 + 1, np.int64)
    count = _mend(texts.data, texts.offsets, room[0], room[1], spans.offsets, _ELIDED, cuts)
    return Spans(room[0, :count], room[1, :count], spans.offsets)


def mend_segments(segments: list[str], has_signs: bool) -> Strings:
    """The same for ICU's segments of pieces that were not plain. No segment holds a CR."""
    if has_signs:
        segments = _SIGNS.sub(r"\1\2\3", "\r".join([*segments, ""])).split("\r")[:-1]
    whole = Strings.of(segments)
    cuts = np.empty(len(whole.data) // 2 + 1, np.int64)
    count = _find_cuts(whole.data, whole.offsets[:-1], whole.offsets[1:], _ELIDED, cuts)
    return Strings(whole.data, np.sort(np.append(whole.offsets, cuts[:count]))) if count else whole


@kernel
def _mend(
    data: Bytes, bounds: Ints, starts: Ints, ends: Ints, offsets: Ints, elided: Ints, cuts: Ints
) -> int:
    """Change the pieces in place, and return how many there are now."""
    whole, piece, row = ends[: offsets[-1]], 0, 0
    for block in range(0, len(data), 64):
        marks = bytes_equal(data, block, len(data), 0x2B) | bytes_equal(
            data, block, len(data), 0x23
        )
        marks |= bytes_equal(data, block, len(data), 0xEF)  # which starts a wide form
        while marks:
            at = block + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            piece, row = _first_above(whole, piece, at - 1), _first_above(bounds, row, at)
            if piece < offsets[row] and piece >= offsets[row - 1] and ends[piece] == at:
                ends[piece] = _end_of_signs(data, starts[piece], at, bounds[row])
    count, stop = _find_cuts(data, starts[: offsets[-1]], whole, elided, cuts), offsets[-1]
    for shift in range(count, 0, -1):  # from the back, each piece moves up by the cuts before it
        cut, last = cuts[shift - 1], np.uint64(stop - 1)
        while starts[last] > cut:
            starts[last + np.uint64(shift)], ends[last + np.uint64(shift)] = (
                starts[last],
                ends[last],
            )
            last -= np.uint64(1)
        starts[last + np.uint64(shift)], ends[last + np.uint64(shift)] = cut, ends[last]
        ends[last], stop = cut, np.int64(last) + 1
    before = 0
    for row in range(len(offsets)):
        before = _first_above(cuts[:count], before, bounds[row])
        offsets[row] += before
    return int(offsets[-1])


@kernel
def _find_cuts(data: Bytes, starts: Ints, ends: Ints, elided: Ints, cuts: Ints) -> int:
    """Note where a word is cut: before 's, and after an elided word. Returns how often."""
    count = word = 0
    for block in range(0, len(data), 64):
        marks = bytes_equal(data, block, len(data), 0x27)
        while marks:
            at = block + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            word = _first_above(ends, word, at + 1)
            if word == len(ends) or starts[word] >= at:
                continue
            start = max(starts[word], cuts[count - 1] if count else 0)
            if ends[word] == at + 2 and data[at + 1] | 0x20 == ord("s"):
                cuts[count] = at
                count += _is_letter(data[at - 1]) or data[at - 1] >= 0x80
            elif _is_elided(data, start, at, elided):
                cuts[count] = at + 1
                count += 1
    return count


@kernel(forceinline=True)
def _first_above(rising: Ints, at: int, value: int) -> int:
    """The first place from `at` on that holds more than `value`, or the length."""
    while at + 16 < len(rising) and rising[np.uint64(at + 16)] <= value:
        at += 16
    while at < len(rising) and rising[np.uint64(at)] <= value:
        at += 1
    return at


@kernel(forceinline=True)
def _is_elided(data: Bytes, start: int, apostrophe: int, elided: Ints) -> bool:
    word, following = 0, np.int64(data[apostrophe + 1])
    for at in range(start, apostrophe if apostrophe - start < 8 else start):
        word = word << 8 | data[at] | 0x20  # in lower case
    fits = following == 0xC3 or following == 0xC5  # as é and œ start
    if _is_letter(data[apostrophe + 1]):
        fits = word & 0xFF == ord("l") or _VOWELS >> (following & 31) & 1 == 1
    for known in elided:
        if word == known:
            return bool(fits)
    return False


@kernel
def _end_of_signs(data: Bytes, start: int, end: int, last: int) -> int:
    """Where a piece ends with a ++ after its word, or a # after its lone letter."""
    letter, before = _narrow_before(data, start, end)
    sign, after = _narrow_at(data, end, last)
    if sign == 0x2B:
        second, after = _narrow_at(data, after, last)
        fits = second == sign
    else:
        previous = _narrow_before(data, start, before)[0]
        fits = sign == 0x23 and not _is_letter(previous) and not 0x30 <= previous <= 0x39
    following = _narrow_at(data, after, last)[0]
    # As in a++b, C+++ and x#1. A version may follow C++, and a script without spaces either.
    goes_on = _is_letter(following) or following == sign
    goes_on |= sign == 0x23 and 0x30 <= following <= 0x39
    return after if fits and _is_letter(letter) and not goes_on else end


@kernel(forceinline=True)
def _narrow_at(data: Bytes, at: int, last: int) -> tuple[int, int]:
    """The character at `at`, a wide form read as ASCII, and where it ends. 0 if there is none."""
    if at >= last:
        return 0, at
    code, size = read_character(data, at)
    return code - 0xFEE0 * (0xFF01 <= code <= 0xFF5E), at + size


@kernel(forceinline=True)
def _narrow_before(data: Bytes, first: int, end: int) -> tuple[int, int]:
    """The same for the character before `end`, and where it starts."""
    start = previous_start(data, end) if end > first else end
    return _narrow_at(data, start, end)[0], start


@kernel(forceinline=True)
def _is_letter(code: int) -> bool:
    return 0x61 <= code | 0x20 <= 0x7A
