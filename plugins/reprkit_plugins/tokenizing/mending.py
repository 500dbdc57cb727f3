"""How the `words` rule mends ICU's words, so that one word is one term in any language."""

import unicodedata

import numpy as np
import regex

from reprkit import kernel
from reprkit.arrays import Bytes, Ints
from reprkit.strings import previous_start, read_character
from reprkit_plugins.tokenizing.normal_form import normal_form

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
_APOSTROPHE = regex.compile(r"(?<=\p{L})[‘ʼ](?=\p{L})")

# The words that French, Italian, Catalan and Irish elide before a vowel. Those that end in l are
# articles, which stand before a spelled-out consonant too: l'FBI.
_ELIDED = "b c ç d j m n s t v qu jusqu lorsqu puisqu quoiqu un alcun ciascun nessun qualcun buon "
_ELIDED += "anch com cos dov mezz quant quest sant senz tutt"
_ARTICLES = "l gl all bell coll dall dell nell quell sull"
_VOWELS = "aàáâäeèéêëiìíîïoòóôöuùúûüyæœh"
_BREAK = "\r"  # stands between two segments, as no piece holds one
_POSSESSIVE = regex.compile(r"'(?<=[^\r]')[sS](?=\r)")
_ELISION = regex.compile(
    rf"'(?<=[\r']\L<elided>')(?=[{_VOWELS}])|'(?<=[\r']\L<articles>')(?=\p{{L}})",
    regex.IGNORECASE,
    elided=_ELIDED.split(),
    articles=_ARTICLES.split(),
)
_SIGNS = regex.compile(r"(?<=[A-Za-z])\r(?:(\+)\r(\+)|(#))(?=\r)")


def plain_form(text: str) -> str:
    """The normal form, without invisible characters, ligatures, or wide and narrow forms."""
    if text.isascii() or not _ALTERED.search(text):
        return normal_form(text)
    text = _VARIANTS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = normal_form(_INVISIBLE.sub("", text))
    return normal_form(_APOSTROPHE.sub("'", _IDLE_JOINERS.sub("", text)))


def is_altered(character: str) -> bool:
    """Whether `plain_form` may change the character where `normal_form` does not."""
    return bool(_ALTERED.match(character))


def may_cut_before(character: str) -> bool:
    """Whether a word may be cut at an apostrophe that this character follows."""
    return character.lower()[0] in f"{_VOWELS}s"


def may_cut_after(character: str) -> bool:
    """Whether a word may be cut at an apostrophe after this character, whatever follows."""
    return character in "lL"


def may_recut(text: str) -> bool:
    return "'" in text or "+" in text or "#" in text


def recut(segments: list[str]) -> list[str]:
    """ICU's segments, with elided words and 's cut off, and the signs of C++ and C# put back."""
    text = _BREAK.join(["", *segments, ""])
    text = _ELISION.sub("'\r", _POSSESSIVE.sub("\r\\g<0>", text))
    return _SIGNS.sub(r"\1\2\3", text).split(_BREAK)[1:-1]


@kernel
def keep_signs(data: Bytes, bounds: Ints, starts: Ints, ends: Ints, offsets: Ints) -> None:
    """Lengthen each piece by a ++ after a word, or a # after a lone letter."""
    for row in range(len(offsets) - 1):
        last = bounds[row + 1]
        for piece in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            end = ends[piece]
            byte = data[np.uint64(min(end, last - 1))]
            if (byte == 0x2B) | (byte == 0x23) | (byte == 0xEF):  # the last starts a wide form
                ends[piece] = _end_of_signs(data, starts[piece], end, last)


@kernel
def _end_of_signs(data: Bytes, start: int, end: int, last: int) -> int:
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
