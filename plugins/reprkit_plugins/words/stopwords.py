import re
from functools import cached_property
from pathlib import Path

from reprkit import Step, Strings, StringTable, Tokens, hookimpl, read_text
from reprkit.languages import language_name
from reprkit.strings import CharacterMap
from reprkit_plugins.tokenizing.normal_form import in_context, normal_form
from reprkit_plugins.words.stop_lists import LANGUAGES, stop_list


def _fold(word: str) -> str:
    """One spelling for every letter case, apostrophe and way of writing an accent."""
    return normal_form(word).replace("İ", "i").casefold()


_FOLD = CharacterMap(_fold, in_context)
_ENTRY_END = re.compile(r"\n|(?<=[^\W\d])[,;\t]")


class Stopwords(Step):
    """Drop function words, in any letter case. The bundled lists keep negation.

    Words are compared with whole tokens, so one that `tokenize` splits, such as `e-mail`, never
    matches.
    """

    language: str | None = None
    """Whose bundled list to use. English, unless `words` or `file` is given."""
    words: list[str] | None = None
    """Words to drop, besides the language's."""
    file: Path | None = None
    """A UTF-8 file of words to drop, one a line or with commas between."""
    keep: list[str] = []  # noqa: RUF012
    """Words to keep although a list holds them."""
    gaps: bool = False
    """Whether a dropped word leaves a gap, so that its neighbours do not become neighbours."""
    exact: bool = False
    """Whether to drop a word only as it is listed, in that letter case, as scikit-learn does."""

    words_: Strings

    def check(self) -> None:
        self._language()

    def prepare(self) -> None:
        language = self._language()
        words = [*(stop_list(language) if language else []), *(self.words or [])]
        words += map(str.strip, _ENTRY_END.split(read_text(self.file)) if self.file else [])
        if language == "turkish":  # whose capital of ı is I
            words += [word.replace("ı", "I") for word in words]
        fold = str if self.exact else lambda word: _fold(word.strip())
        stops = set(map(fold, words)) - {"", *map(fold, self.keep)}
        self.words_ = Strings.of(sorted(stops))

    def transform(self, tokens: Tokens) -> Tokens:
        types = tokens.types if self.exact else _FOLD(tokens.types)
        return tokens.keep_types(self._table.find(types) < 0, self.gaps)

    def explain(self, before: Tokens, after: Tokens) -> tuple[str, dict[str, str]]:
        sources = [self._language(), self.words and "words", self.file]
        reason = f"a stop word ({', '.join(str(source) for source in sources if source)})"
        return "", dict.fromkeys(set(before[0]) - set(after[0]), reason)

    def _language(self) -> str | None:
        if self.language:
            return language_name(self.language, LANGUAGES)
        return "english" if self.words is None and self.file is None else None

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.words_)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"stopwords": Stopwords}
