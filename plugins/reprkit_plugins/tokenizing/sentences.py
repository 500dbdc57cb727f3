"""Where sentences end: at a stop before a space, at 。！？ and at a blank line."""

import numpy as np

from reprkit import Tokens, kernel
from reprkit.arrays import Array, Bytes, Ints
from reprkit.compiled import bytes_with, lowest_bit
from reprkit.strings import LEAD, read_character
from reprkit_plugins.tokenizing.scanner import FULL_STOP, MAY_END, NEWLINE, SPACE, STOP

_APART = Tokens.APART


@kernel
def mark_sentences(
    data: Bytes, kinds: Bytes, starts: Ints, ends: Ints, flags: Array, distances: Array
) -> None:
    """Set the first token of each sentence apart in `distances`."""
    token, size = np.uint64(0), len(data)
    for block in range(0, size, 64):
        # An ASCII mark needs a space after it. Any other is looked at by its first byte.
        spaced = bytes_with(kinds, block + 1, size, SPACE) & ~bytes_with(data, block, size, 0x80)
        marks = bytes_with(kinds, block, size, MAY_END)
        marks &= spaced | bytes_with(data, block, size, LEAD)
        while marks:
            after, resumes = _sentence_end(data, kinds, block + lowest_bit(marks), flags)
            marks &= marks - np.uint64(1)
            # A mark that ends a token, or is one, still belongs to the sentence that it ends.
            while resumes >= 0 and token < len(ends):
                if ends[token] > after:
                    distances[token] = _APART if starts[token] >= resumes else distances[token]
                    break
                token += np.uint64(1)


@kernel(forceinline=True)
def _sentence_end(data: Bytes, kinds: Bytes, at: int, flags: Array) -> tuple[int, int]:
    """Where the mark at `at` ends, and where the next sentence may start: -1 if it ends none."""
    code, size = read_character(data, at)
    kind, after = flags[np.uint64(code)], at + size
    if kind & FULL_STOP:
        return after, at
    if kind & STOP:
        return after, after if kinds[np.uint64(after)] & SPACE else -1
    at = after + (code == 0x0D and after < len(data) and data[np.uint64(after)] == 0x0A)
    while kinds[np.uint64(at)] & SPACE:
        code, size = read_character(data, at)
        if flags[np.uint64(code)] & NEWLINE:
            return after, at
        at += size
    return after, -1
