from functools import cached_property

from reprkit import Step, Words, hookimpl
from reprkit.languages import language_name
from reprkit.strings import CharacterMap


def _lower_turkic(text: str) -> str:
    return text.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı").lower()


# Σ has another small form at the end of a word, and a dot above makes I an İ.
lower = CharacterMap(str.lower, in_context="Σ".__contains__)
_LOWER_TURKIC = CharacterMap(_lower_turkic, in_context="Σ\u0307".__contains__)


class Lowercase(Step):
    """Make every letter small, as Python's `str.lower` does."""

    language: str | None = None
    """Turkish and Azerbaijani pair I with ı, and İ with i. Other languages need no mention."""

    def check(self) -> None:
        if self.language:
            language_name(self.language)

    def transform(self, words: Words) -> Words:
        return words.map_strings(self._lower)

    @cached_property
    def _lower(self) -> CharacterMap:
        turkic = self.language and language_name(self.language) in ("turkish", "azerbaijani")
        return _LOWER_TURKIC if turkic else lower


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"lowercase": Lowercase}
