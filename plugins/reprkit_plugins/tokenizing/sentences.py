"""Where sentences end: at a stop before a space, at 。！？ and at a blank line."""

import numpy as np

from reprkit import Tokens, kernel
from reprkit.arrays import Array, Bytes, Ints
from reprkit.compiled import load_word
from reprkit.strings import previous_start, read_character
from reprkit_plugins.tokenizing.scanner import FULL_STOP, MAY_END, NEWLINE, SPACE, STOP

_APART = Tokens.APART
_MAY_END_EACH = np.uint64(0x0101010101010101 * MAY_END)


@kernel
def mark_sentences(
    data: Bytes, kinds: Bytes, starts: Ints, ends: Ints, flags: Array, distances: Array
) -> None:
    """Set the first token of each sentence apart in `distances`."""
    for token in range(np.uint64(1), np.uint64(len(starts))):
        end, start = ends[token - np.uint64(1)], starts[token]
        if _may_end(kinds, max(end - 2, 0), start) and _ends_sentence(
            data, previous_start(data, end), start, ends[token], flags
        ):
            distances[token] = _APART


@kernel(forceinline=True)
def _may_end(kinds: Bytes, first: int, last: int) -> bool:
    """A quick look at the bytes from `first` to `last`, which rules out most gaps."""
    if np.uint64(last - first) > np.uint64(6):
        return True
    word = load_word(kinds, first) << np.uint64(8 * (6 - last + first))
    # Every end has a mark before a space, or before the mark's own second byte.
    following = (word | word * np.uint64(MAY_END // SPACE)) >> np.uint64(8)
    return bool(word & following & _MAY_END_EACH)


@kernel(forceinline=True)
def _ends_sentence(data: Bytes, at: int, start: int, end: int, flags: Array) -> bool:
    """Read from one token's last character up to the first of the next, `data[start:end]`."""
    before = previous = lines = 0
    while at <= start:
        code, size = read_character(data, at)
        kind = flags[np.uint64(code)]
        at += size
        if kind & NEWLINE:
            lines += not (code == 0x0A and previous == 0x0D)
        elif not kind & SPACE:
            lines = 0
        # A mark that is a token itself still belongs to the sentence that it ends.
        if (kind & FULL_STOP and at < end) or (before & STOP and kind & SPACE) or lines == 2:
            return True
        before, previous = kind, code
    return False
