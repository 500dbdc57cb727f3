import re
from typing import Literal

import numpy as np

from reprkit import ConfigError, Step, Strings, StringTable, Texts, Tokens, hookimpl
from reprkit.arrays import Array, Ids, Ints, concat_offsets
from reprkit_plugins.tokenizing import unicode
from reprkit_plugins.tokenizing.mending import mend_pieces
from reprkit_plugins.tokenizing.pattern import compile_pattern, matches_in, rule_for
from reprkit_plugins.tokenizing.scanner import (
    BLENDS,
    INSIDE,
    kinds_of,
    new_rule,
    room_for,
    scan,
)
from reprkit_plugins.tokenizing.sentences import mark_sentences

_RULES = {
    "words": unicode.WORDS,
    "unicode": unicode.UNICODE,
    "whitespace": new_rule(lambda character: INSIDE * (not character.isspace())),
    "sklearn": new_rule(lambda character: (INSIDE | BLENDS) * bool(re.match(r"\w", character))),
}
_BLOCK = 1 << 19  # bytes of text at a time, whose spans stay in the cache
_PATTERN_BLOCK = 1 << 23  # more, so that fewer pieces are matched twice


class Tokenize(Step):
    """Cut texts into words, in any script.

    The `unicode` rule normalises to NFC, reads ’ as ', and keeps the segments of ICU's word
    iterator that hold a letter, a digit or an emoji. `words` mends those: it drops invisible
    characters, folds ligatures and wide forms, cuts off `l'` and `'s`, and keeps `C++` and `C#`.
    `whitespace` is Python's `str.split`.
    `sklearn` is scikit-learn's default: runs of two or more word characters.
    """

    bridge = True

    rule: Literal["words", "unicode", "whitespace", "sklearn"] = "words"
    """Where words begin and end."""
    pattern: str | None = None
    """In place of a rule: a regular expression whose matches, or their one group, are tokens."""
    sentences: bool = True
    """Whether n-grams and windows stop at the end of a sentence."""

    def check(self) -> None:
        if self.pattern is not None and self.rule not in ("words", "unicode"):
            raise ConfigError("give either a rule or a pattern, not both.")
        if self.pattern is not None and compile_pattern(self.pattern).groups > 1:
            raise ConfigError("pattern may capture one group. Write the others as (?:...).")

    def transform(self, texts: Texts) -> Tokens:
        size = _BLOCK if self.pattern is None else _PATTERN_BLOCK
        table, parts = StringTable(), texts.strings.blocks(size)
        room = room_for(parts)
        blocks = [self._cut(part, table, room) for part in parts]
        ids, offsets, distances = blocks[0]
        if blocks[1:]:
            ids = np.concatenate([block[0] for block in blocks])
            offsets = concat_offsets([block[1] for block in blocks])
            distances = np.concatenate([block[2] for block in blocks])
        tokens = Tokens(table.strings, ids, offsets, distances)
        if self.pattern is None and self.rule in ("words", "unicode"):
            return unicode.words_in(tokens, table, mend=self.rule == "words")
        return tokens

    def _cut(self, texts: Strings, table: StringTable, room: Ints) -> tuple[Ids, Ints, Array]:
        """The ids, offsets and distances of the pieces of some texts."""
        rule = _RULES[self.rule] if self.pattern is None else rule_for(self.pattern)
        kinds = kinds_of(texts, rule)
        spans = scan(texts, kinds, room)
        if self.pattern is not None:
            spans = matches_in(spans, texts, self.pattern)
        elif self.rule == "words":
            spans = mend_pieces(texts, spans, room)
        distances = Tokens.one_sentence_each(spans.offsets)
        if self.sentences:
            mark_sentences(texts.data, kinds, spans.starts, spans.ends, rule.values, distances)
        return table.add_spans(texts.data, spans.starts, spans.ends), spans.offsets, distances


def mends(step: Step) -> bool:
    """Whether a step cuts by the `words` rule."""
    return isinstance(step, Tokenize) and step.rule == "words" and step.pattern is None


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"tokenize": Tokenize}
