import re
from itertools import chain, repeat
from typing import Literal

import numpy as np

from reprkit import ConfigError, Step, Strings, StringTable, Texts, Tokens, hookimpl
from reprkit.arrays import Array, Ids, Ints, concat_offsets, offsets_of
from reprkit_plugins.cleaning.replace import compile_pattern
from reprkit_plugins.tokenizing import unicode
from reprkit_plugins.tokenizing.scanner import (
    INSIDE,
    NOT_ALONE,
    Spans,
    kinds_of,
    new_rule,
    room_for,
    scan,
)
from reprkit_plugins.tokenizing.sentences import mark_sentences, one_sentence_each

_RULES = {
    "unicode": unicode.RULE,
    "whitespace": new_rule(lambda character: INSIDE * (not character.isspace())),
    "sklearn": new_rule(lambda character: (INSIDE | NOT_ALONE) * bool(re.match(r"\w", character))),
}
_BLOCK = 1 << 18  # bytes of text at a time, whose spans stay in the cache


class Tokenize(Step):
    """Cut texts into words, in any script.

    The `unicode` rule normalises to NFC, reads ’ as ', and keeps the segments of ICU's word
    iterator that hold a letter, a digit or an emoji. `whitespace` is Python's `str.split`.
    `sklearn` is scikit-learn's default: runs of two or more word characters.
    """

    bridge = True

    rule: Literal["unicode", "whitespace", "sklearn"] = "unicode"
    """Where words begin and end."""
    pattern: str | None = None
    """In place of a rule: a regular expression whose matches, or their one group, are tokens."""
    sentences: bool = True
    """Whether n-grams and windows stop at the end of a sentence."""

    def check(self) -> None:
        if self.pattern is not None and self.rule != "unicode":
            raise ConfigError("give either a rule or a pattern, not both.")
        if self.pattern is not None and compile_pattern(self.pattern).groups > 1:
            raise ConfigError("pattern may capture one group. Write the others as (?:...).")

    def transform(self, texts: Texts) -> Tokens:
        table, parts = StringTable(), texts.strings.blocks(_BLOCK)
        room = room_for(parts)
        blocks = [self._cut(part, table, room) for part in parts]
        ids, offsets, distances = blocks[0]
        if blocks[1:]:
            ids = np.concatenate([block[0] for block in blocks])
            offsets = concat_offsets([block[1] for block in blocks])
            distances = np.concatenate([block[2] for block in blocks])
        tokens = Tokens(table.strings, ids, offsets, distances)
        if self.pattern is None and self.rule == "unicode":
            return unicode.settle(tokens, table)
        return tokens

    def _cut(self, texts: Strings, table: StringTable, room: Ints) -> tuple[Ids, Ints, Array]:
        """The ids, offsets and distances of the pieces of some texts."""
        rule = _RULES[self.rule if self.pattern is None else "whitespace"]
        kinds = kinds_of(texts, rule)
        spans = scan(texts, kinds, room) if self.pattern is None else _matches(texts, self.pattern)
        distances = one_sentence_each(spans)
        if self.sentences:
            mark_sentences(texts.data, kinds, spans.starts, spans.ends, rule.values, distances)
        return table.add_spans(texts.data, spans.starts, spans.ends), spans.offsets, distances


def _matches(texts: Strings, expression: str) -> Spans:
    """Where the pattern's non-empty matches lie."""
    pattern = re.compile(expression)
    strings, group = texts.tolist(), repeat(pattern.groups)
    # Straight into an array, with a mark after each text: lists of spans would take longer to
    # collect than to find.
    found = (
        chain(map(re.Match.span, pattern.finditer(text), group), [(0, -2)]) for text in strings
    )
    spans = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int64).reshape(-1, 2)
    bounds = np.append(0, np.flatnonzero(spans[:, 1] == -2) + 1)
    spans += np.repeat(offsets_of(list(map(len, strings)))[:-1], np.diff(bounds))[:, None]
    filled, byte_of_character = spans[:, 0] < spans[:, 1], texts.character_starts()
    starts, ends = (byte_of_character[column[filled]] for column in spans.T)
    return Spans(starts, ends, offsets_of(filled)[bounds])


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"tokenize": Tokenize}
