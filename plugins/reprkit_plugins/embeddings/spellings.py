"""Cuts and spells tokens as the maker of a file of vectors did, whose tokenizer was another."""

import re
from dataclasses import replace

import numpy as np

from reprkit import Strings, StringTable, Texts, Tokens, kernel
from reprkit.arrays import Flags, Ids, Ints, offsets_of
from reprkit.strings import CharacterMap
from reprkit_plugins.tokenizing.mending import is_altered, plain_form
from reprkit_plugins.tokenizing.normal_form import caseless, in_context
from reprkit_plugins.tokenizing.tokenize import Tokenize
from reprkit_plugins.words.expressions import Expressions, without

_PHRASE = re.compile(r"[^\W_]+(?:[-_'’][^\W_]+)+")
# The ways to cut at an apostrophe, the Penn Treebank's first: do n't, we 're; l' eau; don t, l.
_CUTS = [re.compile(cut) for cut in (r"(?i)(?=n't$)|(?<!n)(?=')|(?='[^t])", "(?<=')", "'")]


def _loose_form(word: str) -> str:
    return caseless(plain_form(word)).replace(" ", "_").replace("-", "_")


_loosely = CharacterMap(_loose_form, lambda one: in_context(one) or is_altered(one))


class Spellings:
    """The words of a file, by the other ways in which a text may hold them."""

    def __init__(self, words: StringTable) -> None:
        self._words, self._loose = words, StringTable()
        self._firsts = np.unique(self._loose.add(_loosely(words.strings)), return_index=True)[1]
        self._phrases = Strings.of(filter(_PHRASE.fullmatch, words.strings))
        spaced = Texts(phrase.replace("_", " ") for phrase in self._phrases)
        self._expressions = Expressions(Tokenize(rule="words").transform(spaced))
        # Other compounds, such as of-the, may be in the file by accident.
        self._deliberate = np.array(["_" in phrase for phrase in self._phrases], np.bool_)

    def respelled(self, tokens: Tokens) -> Tokens:
        """A token that the file lacks becomes the file's word or words for it, if it has any."""
        if len(self._phrases):
            tokens = self._joined(tokens)
        lacking = np.flatnonzero(self._words.find(tokens.types) < 0)
        if not len(lacking):
            return tokens
        words, rows = tokens.types.take(lacking), lacking.tolist()
        matches = self._loose.find(_loosely(words))
        found = self._words.strings.take(self._firsts[matches[matches >= 0]])
        others = dict(zip(lacking[matches >= 0].tolist(), ([one] for one in found), strict=True))
        for row, word in zip(rows, words, strict=True):
            if "'" in word and row not in others:
                others[row] = self._parts(word)
        return _replaced(tokens, others) if others else tokens

    def _parts(self, word: str) -> list[str]:
        for cut in _CUTS:
            parts = Strings.of(filter(None, cut.split(word)))
            exact, loose = self._words.find(parts), self._loose.find(_loosely(parts))
            if len(parts) and (loose >= 0).all():
                rows = np.where(exact >= 0, exact, self._firsts[loose])
                return self._words.strings.take(rows).tolist()
        return [word]

    def _joined(self, tokens: Tokens) -> Tokens:
        """Join the longest phrases from the left: those with _, and those that fill a lack."""
        lacks = offsets_of((self._words.find(tokens.types) < 0)[tokens.ids])
        sizes, phrases = np.ones(len(tokens.ids), np.int32), np.zeros(len(tokens.ids), np.int64)
        for size, starts, rows in self._expressions.find(tokens, tokens.types):
            wanted = self._deliberate[rows] | (lacks[starts + size] > lacks[starts])
            sizes[starts[wanted]], phrases[starts[wanted]] = size, rows[wanted]
        starts = np.flatnonzero(sizes > 1)
        if not len(starts):
            return tokens
        inner = np.zeros(len(sizes), np.bool_)
        _mark_inner(starts, sizes, inner)
        table, ids = StringTable(tokens.types), tokens.ids.copy()
        ids[starts] = table.add(self._phrases.take(phrases[starts]))
        return without(replace(tokens, types=table.strings, ids=ids), inner)


def _replaced(tokens: Tokens, others: dict[int, list[str]]) -> Tokens:
    """The tokens, with other words in place of some types."""
    kinds = sorted(others)
    words = Tokens.from_lists(others[kind] for kind in kinds)
    sizes = np.ones(len(tokens.types), np.int64)
    sizes[kinds] = words.lengths
    parts = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    table = StringTable(tokens.types)
    parts[np.isin(parts, kinds)] = table.add(words.types)[words.ids]
    return tokens.expand_types(table.strings, parts, offsets_of(sizes))


@kernel
def _mark_inner(starts: Ints, sizes: Ids, inner: Flags) -> None:
    """Flag the tokens of each phrase but its first. A phrase cannot start inside another."""
    for start in starts:
        for token in range(start + 1, start + sizes[start] * (not inner[start])):
            inner[token] = True
