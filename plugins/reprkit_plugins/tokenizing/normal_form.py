"""One spelling for texts that look the same."""

import functools
import unicodedata
from itertools import groupby

import numpy as np
import regex

from reprkit.strings import CharacterMap

MAY_MERGE = regex.compile(r"\p{NFC_QC=Maybe}")  # into the character before it
_MANY_MARKS = regex.compile(r"\p{M}{100,}")


def normal_form(text: str) -> str:
    """NFC, with ’ read as an apostrophe."""
    if not unicodedata.is_normalized("NFC", text):
        ordered = _MANY_MARKS.sub(_in_order, text) if len(text) >= 100 else text
        text = unicodedata.normalize("NFC", ordered)
    return text.replace("’", "'")


def caseless(word: str) -> str:
    """One spelling for every letter case, apostrophe and way of writing an accent."""
    return normal_form(word).replace("İ", "i").casefold()


def in_context(character: str) -> bool:
    """Whether normalising may join the character to the one before, or move it."""
    return bool(regex.match(r"[\p{NFC_QC=Maybe}\P{ccc=0}\p{NFC_QC=No}]", character))


def composes(character: str) -> bool:
    """Whether there is a mark that normalising would merge into the character."""
    return not unicodedata.is_normalized("NFC", character.join(["", *_merging_marks()]))


@functools.cache
def _merging_marks() -> list[str]:
    planes = np.r_[:0xD800, 0xE000:0x20000].astype("<u4")  # the later ones hold no such mark
    return MAY_MERGE.findall(planes.tobytes().decode("utf-32-le"))


def _in_order(marks: regex.Match[str]) -> str:
    """Python puts a pile of marks in order in quadratic time, unless they are in order already."""
    parts = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(parts, lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


fold_case = CharacterMap(caseless, in_context)
normal_forms = CharacterMap(normal_form, in_context)
