"""Regular expressions, which run once on each distinct piece of text.

The pieces are cut at characters that the pattern can neither match nor tell from the end of a
text. If there may be none, such as with `^`, a piece is a whole document.
"""

import functools
import re
from itertools import chain, repeat

import numpy as np

from reprkit import ConfigError, Strings, StringTable
from reprkit.arrays import Ints, lengths_of, take_runs
from reprkit.strings import CharacterTable
from reprkit.strings.patterns import piece_test
from reprkit_plugins.tokenizing.scanner import INSIDE, Spans, new_rule


def compile_pattern(pattern: str) -> re.Pattern[str]:
    if "\b" in pattern:
        raise ConfigError(
            r'pattern holds a backspace, which is what "\b" means in double quotes. For a word '
            r"boundary write '\b' in YAML, or r'\b' in Python. For a backspace write '\x08'."
        )
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ConfigError(
            f"pattern is not a regular expression: {error}. In YAML, put it in single quotes."
        ) from None


@functools.lru_cache(16)
def rule_for(pattern: str) -> CharacterTable:
    """The scanner's rule for the pattern's pieces."""
    inside = piece_test(pattern) or bool
    return new_rule(lambda character: INSIDE * bool(inside(character)))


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
