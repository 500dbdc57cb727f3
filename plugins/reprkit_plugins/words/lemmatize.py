from functools import cached_property
from typing import Any, ClassVar

from reprkit import Step, Tokens, hookimpl, import_extra
from reprkit.languages import CODES, language_name

_CODES = CODES | {"norwegian": "nb", "bosnian": "hbs", "croatian": "hbs", "serbian": "hbs"}


class Lemmatize(Step):
    """Replace each word by its dictionary form, with simplemma (the `lemmatize` extra)."""

    libraries: ClassVar[tuple[str, ...]] = ("simplemma",)

    language: str = "english"
    """An English name or an ISO code. If it is not given, the chain's language comes first."""

    def check(self) -> None:
        self._code()

    def transform(self, tokens: Tokens) -> Tokens:
        lemmatize, code = self._lemmatizer.lemmatize, self._code()
        return tokens.map_types(lambda word: word and lemmatize(word, code))

    def _code(self) -> str:
        factory = import_extra("simplemma.strategies.dictionaries.dictionary_factory", "lemmatize")
        supported = [name for name, code in _CODES.items() if code in factory.SUPPORTED_LANGUAGES]
        return _CODES[language_name(self.language, supported)]

    @cached_property
    def _lemmatizer(self) -> Any:
        # A large cache, as every shard asks about the common words again.
        return import_extra("simplemma", "lemmatize").Lemmatizer(cache_max_size=1 << 19)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"lemmatize": Lemmatize}
