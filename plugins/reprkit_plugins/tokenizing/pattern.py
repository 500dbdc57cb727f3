"""Regular expressions, which run once on each distinct piece of text.

The pieces are cut at characters that the pattern can neither match nor tell from the end of a
text. If there may be none, such as with `^`, a piece is a whole document.
"""

import functools
import re
import string
from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from reprkit import ConfigError, Strings, StringTable
from reprkit.arrays import Ints, lengths_of, take_runs
from reprkit.strings import CharacterTable
from reprkit_plugins.tokenizing.scanner import INSIDE, Spans, new_rule

_parse = functools.lru_cache(1)(_parser.parse)
_WORD = _parse(r"\w")[0]
_ATOMS = "LITERAL", "NOT_LITERAL", "IN", "ANY"
_REPEATS = "MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT"
_USUAL = string.ascii_lowercase + "etaoinshr" * 2 + "     ,.01"  # about as often as in prose


def compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ConfigError(
            f"pattern is not a regular expression: {error}. In YAML, put it in single quotes."
        ) from None


@functools.lru_cache(16)
def rule_for(pattern: str) -> CharacterTable:
    """The scanner's rule for the pattern's pieces."""
    return new_rule(piece_test(pattern) or (lambda _: INSIDE))


def piece_test(pattern: str) -> Callable[[str], int] | None:
    """Gives `INSIDE` for a character of the pattern's pieces. None if they are whole documents."""
    tree = _parse(pattern)
    atoms = list(_atoms(tree))
    if None in atoms:
        return None
    test = _test(tree, atoms)
    return lambda character: INSIDE * bool(test(character))


def clue_test(pattern: str) -> Callable[[str], Any] | None:
    """Tests for a rare kind of character that every match holds. None if a match may be empty."""
    tree = _parse(pattern)
    if not tree.getwidth()[0]:
        return None
    tests = [_test(tree, [atom]) for atom in islice(_needed_atoms(tree), 20)]
    return min(tests, key=lambda test: sum(map(bool, map(test, _USUAL))), default=bool)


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


def _test(tree: Any, atoms: list[Any]) -> Callable[[str], Any]:
    """Whether any of the atoms matches a character, under the pattern's flags."""
    distinct = {repr(atom): atom for atom in atoms}.values() or [_WORD]  # a choice needs one
    choice = _constants.BRANCH, (None, [_parser.SubPattern(tree.state, [a]) for a in distinct])
    test: Callable[[str], Any] = _compiler.compile(_parser.SubPattern(tree.state, [choice])).match
    return test


def _atoms(tree: Any) -> Iterator[Any]:
    """The parts of a parsed pattern that read a character. None for one that may read any."""
    for kind, content in tree:
        match str(kind):
            case name if name in _ATOMS:
                yield kind, content
            case name if name in (*_REPEATS, "ASSERT", "ASSERT_NOT"):
                yield from _atoms(content[-1])
            case "SUBPATTERN" if not any(content[1:3]):  # a group that sets no flags
                yield from _atoms(content[-1])
            case "BRANCH":
                yield from chain.from_iterable(map(_atoms, content[-1]))
            case "AT" if content is _constants.AT_BOUNDARY:
                yield _WORD
            case _:
                yield None


def _needed_atoms(tree: Any) -> Iterator[Any]:
    """Some of the parts that take a character in every match."""
    for kind, content in tree:
        name = str(kind)
        if name in _ATOMS:
            yield kind, content
        elif (name in _REPEATS and content[0]) or (name == "SUBPATTERN" and not any(content[1:3])):
            yield from _needed_atoms(content[-1])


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
