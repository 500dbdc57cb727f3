import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from reprkit import Step, Strings, StringTable, Tokens, Upstream, hookimpl, read_text
from reprkit.arrays import Flags, lengths_of, sum_runs
from reprkit.languages import language_name
from reprkit_plugins.tokenizing.normal_form import caseless, fold_case
from reprkit_plugins.words.expressions import Expressions, without
from reprkit_plugins.words.stop_lists import negations, recipes, stop_list

Entry = tuple[str, ...]  # the tokens of a listed word

_ENTRY_END = re.compile(r"\n|(?<=[^\W\d])[,;\t]")


class Stopwords(Step):
    """Drop function words, in any letter case. The bundled lists keep negation.

    A listed word also matches as the earlier steps leave it: without accents, as a stem, or cut
    into several tokens, as `e-mail` is. Those tokens are dropped only where they stand together.
    """

    in_place_of_language: ClassVar[tuple[str, ...]] = ("words", "file")

    language: str | None = None
    """Whose bundled list to use. Unless `words` or `file` is given, the chain's, or English."""
    words: list[str] | None = None
    """Words to drop, besides the language's."""
    file: Path | None = None
    """A UTF-8 file of words to drop, one a line or with commas between."""
    keep: list[str] = []  # noqa: RUF012
    """Words to keep although a list holds them."""
    keep_negations: bool = True
    """Whether the language's list spares words such as `not`."""
    keep_acronyms: bool = False
    """Whether to keep a word in capitals, such as `WHO`, unless most of its sentence is in them."""
    gaps: bool = False
    """Whether a dropped word leaves a gap, so that its neighbours do not become neighbours."""
    exact: bool = False
    """Whether to drop a word only as it is listed, in that letter case, as scikit-learn does."""

    words_: Strings
    expressions_: tuple[Entry, ...] = ()
    kept_expressions_: tuple[Entry, ...] = ()

    def check(self) -> None:
        self._language()

    def prepare(self, upstream: Upstream) -> None:
        own = [*(self.words or [])]
        own += map(str.strip, _ENTRY_END.split(read_text(self.file)) if self.file else [])
        stops, kept = self._entries(own, upstream), self._entries(self.keep, upstream)
        if language := self._language():
            listed = self._entries(stop_list(language), upstream)
            negating = self._entries(negations(language), upstream)
            stops |= listed - negating if self.keep_negations else listed | negating
        stops -= kept
        words = {entry[0] for entry in stops if len(entry) == 1}
        self.words_ = Strings.of(sorted(words))
        self.expressions_ = tuple(sorted(entry for entry in stops if not words.issuperset(entry)))
        self.kept_expressions_ = tuple(sorted(entry for entry in kept if len(entry) > 1))

    def transform(self, tokens: Tokens) -> Tokens:
        types = tokens.types if self.exact else fold_case(tokens.types)
        listed = self._table.find(types) >= 0
        if not (self.expressions_ or self.kept_expressions_ or self.keep_acronyms):
            return tokens.keep_types(~listed, self.gaps)
        dropped = listed[tokens.ids]
        if self.expressions_:
            dropped |= self._expressions.covered(tokens, types)
        if self.kept_expressions_:
            dropped &= ~self._kept_expressions.covered(tokens, types)
        if self.keep_acronyms:
            dropped &= ~_acronyms(tokens)
        return without(tokens, dropped, self.gaps)

    def explain(self, before: Tokens, after: Tokens) -> tuple[str, dict[str, str]]:
        sources = [self._language(), self.words and "words", self.file]
        reason = f"a stop word ({', '.join(str(source) for source in sources if source)})"
        return "", dict.fromkeys(set(before[0]) - set(after[0]), reason)

    def _entries(self, listed: Iterable[str], upstream: Upstream) -> set[Entry]:
        """Each word as it is listed, and as it comes out of the earlier steps."""
        if self.exact:
            return {(word,) for word in listed if word}
        words = [word.strip() for word in listed if word.strip()]
        words += [word.replace("ё", "е") for word in words if "ё" in word]  # the dots are optional
        if self._language() == "turkish":  # whose capital of ı is I
            words += [word.replace("ı", "I") for word in words if "ı" in word]
        arriving = filter(None, upstream(words).map_strings(fold_case)) if words else ()
        return {(caseless(word),) for word in words} | set(map(tuple, arriving))

    def _language(self) -> str | None:
        if self.language:
            return language_name(self.language, recipes())
        return "english" if self.words is None and self.file is None else None

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.words_)

    @cached_property
    def _expressions(self) -> Expressions:
        return Expressions(Tokens.from_lists(self.expressions_))

    @cached_property
    def _kept_expressions(self) -> Expressions:
        return Expressions(Tokens.from_lists(self.kept_expressions_))


def _acronyms(tokens: Tokens) -> Flags:
    """Whether each token has several letters, all capitals, in a sentence that has small words."""
    capitals = np.array([word.isupper() for word in tokens.types], np.bool_)[tokens.ids]
    several = np.array([len(word) > 1 for word in tokens.types], np.bool_)[tokens.ids]
    sentences = np.append(np.flatnonzero(tokens.distances == Tokens.APART), len(tokens.ids))
    lengths = lengths_of(sentences)
    shouted = 4 * sum_runs(capitals, sentences) > 3 * lengths
    acronyms: Flags = capitals & several & ~np.repeat(shouted, lengths)
    return acronyms


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"stopwords": Stopwords}
