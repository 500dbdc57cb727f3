import functools
import unicodedata
from collections.abc import Callable
from typing import Literal

import regex

from reprkit import Step, Words, hookimpl
from reprkit.strings import CharacterMap

Script = Literal["latin", "greek", "cyrillic", "arabic", "hebrew"]

# Unicode counts a stroke as part of the letter; readers count it as an accent.
_STROKES = str.maketrans("ØøŁłĐđĦħŦŧ", "OoLlDdHhTt")


class StripAccents(Step):
    """Take the accents off letters: café becomes cafe.

    In most scripts a mark makes another letter (バ, й) or is a vowel (कि), so those stay.
    """

    scripts: list[Script] = ["latin"]  # noqa: RUF012
    """The scripts whose letters lose their marks."""
    rule: Literal["scripts", "unicode", "ascii"] = "scripts"
    """`unicode` and `ascii` are scikit-learn's rules, for all scripts. Both decompose by NFKD;
    the first drops every combining mark, and the second all that is not ASCII."""

    def transform(self, words: Words) -> Words:
        return words.map_strings(_DECOMPOSING.get(self.rule) or _stripper(*self.scripts))


def _decomposing(keep: Callable[[str], bool]) -> CharacterMap:
    def strip(text: str) -> str:
        return "".join(filter(keep, unicodedata.normalize("NFKD", text)))

    return CharacterMap(strip, in_context=lambda _: False)


_DECOMPOSING = {
    "unicode": _decomposing(lambda character: not unicodedata.combining(character)),
    "ascii": _decomposing(str.isascii),
}


@functools.cache
def _stripper(*scripts: str) -> CharacterMap:
    own = "|".join(rf"\p{{Script={script}}}" for script in scripts) or "(?!)"
    mark = rf"(?={own}|\p{{Script=Inherited}})(?!\p{{Variation_Selector}})\p{{Mn}}"
    accented = regex.compile(rf"(?:{own})(?:{mark})*")

    def strip(text: str) -> str:
        bare = accented.sub(lambda match: unicodedata.normalize("NFD", match[0][0])[0], text)
        return bare.translate(_STROKES) if "latin" in scripts else bare

    return CharacterMap(strip, in_context=lambda character: bool(regex.match(mark, character)))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"strip_accents": StripAccents}
