"""Tokens as the matches of a regular expression, which runs once on each distinct piece of text.

The scanner cuts the pieces at characters that the pattern can neither match nor tell from the end
of a text. If there may be none, such as with `^`, a piece is a whole document.
"""

import functools
import re
from collections.abc import Iterator
from itertools import chain, repeat
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from reprkit import Strings, StringTable
from reprkit.arrays import Ints, lengths_of, take_runs
from reprkit.strings import CharacterTable
from reprkit_plugins.tokenizing.scanner import INSIDE, Spans, new_rule

_WORD = re.compile(r"\w")  # as `\b` looks at these, a piece never ends at one


@functools.lru_cache(16)
def rule_for(pattern: str) -> CharacterTable:
    """The scanner's rule for the pattern's pieces."""
    tree = _parser.parse(pattern)
    atoms = list(_atoms(tree))
    if None in atoms:
        return new_rule(lambda _: INSIDE)
    tests = [_WORD, *(_compiler.compile(_parser.SubPattern(tree.state, [a])) for a in atoms)]
    return new_rule(lambda character: INSIDE * any(test.match(character) for test in tests))


def matches_in(pieces: Spans, texts: Strings, pattern: str) -> Spans:
    """Where the pattern's non-empty matches lie, given the pieces that `rule_for` cuts."""
    table = StringTable()
    ids = table.add_spans(texts.data, pieces.starts, pieces.ends)
    # All pieces go through the pattern as one text, if some character can stand between them.
    outside = np.flatnonzero(rule_for(pattern).values[:128] & INSIDE == 0)
    distinct = table.strings.wrap(suffix="".join(map(chr, outside[:1])))
    joined = Strings(distinct.data, distinct.offsets[[0, -1]]) if len(outside) else distinct
    starts, ends = _matches(joined, re.compile(pattern))
    places, bounds = take_runs(np.searchsorted(starts, distinct.offsets), ids)
    shifts = np.repeat(pieces.starts - distinct.offsets.take(ids), lengths_of(bounds))
    return Spans(starts.take(places) + shifts, ends.take(places) + shifts, bounds[pieces.offsets])


def _atoms(tree: Any) -> Iterator[Any]:
    """The parts of a parsed pattern that read a character. None for one that may read any."""
    for kind, content in tree:
        match str(kind):
            case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY":
                yield kind, content
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT" | "ASSERT" | "ASSERT_NOT":
                yield from _atoms(content[-1])
            case "SUBPATTERN" if not any(content[1:3]):  # a group that sets no flags
                yield from _atoms(content[-1])
            case "BRANCH":
                yield from chain.from_iterable(map(_atoms, content[-1]))
            case "AT" if content is _constants.AT_BOUNDARY:
                pass
            case _:
                yield None


def _matches(texts: Strings, pattern: re.Pattern[str]) -> tuple[Ints, Ints]:
    """The bytes at which the non-empty matches start and end."""
    parts, before = [np.empty((0, 2), np.int64)], 0
    for text in texts:
        # Straight into an array: a list of spans would take longer to collect than to find.
        found = map(re.Match.span, pattern.finditer(text), repeat(pattern.groups))
        parts.append(np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 2) + before)
        before += len(text)
    spans = np.concatenate(parts)
    starts, ends = texts.character_starts()[spans[spans[:, 0] < spans[:, 1]].T]
    return starts, ends
