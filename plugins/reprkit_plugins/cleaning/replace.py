import functools
import re

import numpy as np

from reprkit import ConfigError, Step, Strings, Tokens, Words, hookimpl, kernel
from reprkit.arrays import Bytes, Ints
from reprkit.compiled import bytes_with, lowest_bit
from reprkit.strings import CharacterTable, rewrite
from reprkit.strings.patterns import piece_test, required_test
from reprkit_plugins.tokenizing.pattern import compile_pattern
from reprkit_plugins.tokenizing.scanner import INSIDE, KNOWN, kinds_of, room_for

_REQUIRED = 2  # the one flag of these tables besides INSIDE
_BLOCK = 1 << 23  # bytes of text at a time


class Replace(Step):
    """Replace every match of a regular expression. A token that becomes empty is dropped."""

    pattern: str
    """A regular expression, in the syntax of Python's `re`."""
    by: str = ""
    r"""The replacement, in which `\1` is the first group."""

    def check(self) -> None:
        try:
            compile_pattern(self.pattern).sub(self.by, "")
        except (re.error, IndexError) as error:
            raise ConfigError(f"by is not a valid replacement: {error}.") from None

    def transform(self, words: Words) -> Words:
        return words.map_strings(
            lambda strings: Strings.concat(list(map(self._replace, strings.blocks(_BLOCK))))
        )

    def explain(self, before: Words, after: Words) -> tuple[str, dict[str, str]]:
        words: list[str] = before[0] if isinstance(before, Tokens) else []
        emptied = [word for word in words if not re.sub(self.pattern, self.by, word)]
        return "", dict.fromkeys(emptied, f"nothing is left without {self.pattern}")

    def _replace(self, strings: Strings) -> Strings:
        substitute = functools.partial(re.compile(self.pattern).sub, self.by)
        if (rule := _rule(self.pattern)) is None:
            return Strings.of(map(substitute, strings))
        starts, ends = room_for([strings])
        count = _find_pieces(kinds_of(strings, rule), strings.offsets, starts, ends)
        return rewrite(strings, starts[:count], ends[:count], substitute)


@functools.lru_cache(16)
def _rule(pattern: str) -> CharacterTable | None:
    """Flags the pattern's pieces, and what a match requires. None if it needs whole texts."""
    inside, is_required = piece_test(pattern), required_test(pattern)
    if inside is None or is_required is None:
        return None
    return CharacterTable(
        lambda one: INSIDE * bool(inside(one)) | _REQUIRED * bool(is_required(one)) | KNOWN,
        np.uint32,
    )


@kernel
def _find_pieces(kinds: Bytes, offsets: Ints, starts: Ints, ends: Ints) -> int:
    """Note the pieces that hold a required character, and return how many there are."""
    count = 0
    for row in range(len(offsets) - 1):
        at, last = offsets[row], offsets[row + 1]
        while at < last:
            step = lowest_bit(bytes_with(kinds, at, last, INSIDE | _REQUIRED))
            start = at = at + step
            if step == 64:
                continue
            while start > offsets[row] and kinds[start - 1] & INSIDE:
                start -= 1
            step = 64
            while step == 64:
                step = lowest_bit(~bytes_with(kinds, at, last, INSIDE))
                at += step
            starts[count], ends[count] = start, at
            count += 1
    return count


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"replace": Replace}
