"""How often each term occurs in a batch, and in how many of its documents."""

import numpy as np

from reprkit import Tally, Tokens, kernel
from reprkit.arrays import Array, Ids, Ints, cleared, counter_for


def tally_terms(tokens: Tokens) -> Tally:
    """The `count` and `df` of each type that is used, in order of first use."""
    sums = cleared((len(tokens.types), 3), counter_for(len(tokens.ids) + len(tokens)))
    order = np.empty(len(tokens.types) + 1, np.int32)
    used = order[: _tally(tokens.ids, tokens.offsets, sums, order)]
    counts, df = sums[:, 0].take(used), sums[:, 1].take(used)
    return Tally(tokens.types.take(used), {"count": counts, "df": df}, documents=len(tokens))


@kernel
def _tally(ids: Ids, offsets: Ints, sums: Array, order: Ids) -> int:
    """Fill each type's row of `sums`: its count, its documents, and the last one that held it."""
    used = 0
    for document in range(1, len(offsets)):
        for token in range(np.uint64(offsets[document - 1]), np.uint64(offsets[document])):
            kind = np.uint64(ids[token])
            order[np.uint64(used)] = kind
            used += sums[kind, 0] == 0
            sums[kind, 0] += 1
            sums[kind, 1] += sums[kind, 2] != document
            sums[kind, 2] = document
    return used
