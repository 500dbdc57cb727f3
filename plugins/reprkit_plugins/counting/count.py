import numpy as np

from reprkit import Matrix, Step, Strings, Tokens, hookimpl, kernel
from reprkit.arrays import Array, Ids, Ints, cleared, counter_for
from reprkit_plugins.counting.vocabulary import Vocabulary


class Count(Vocabulary):
    """How often each term occurs in each document: the bag of words."""

    bridge = True

    def transform(self, tokens: Tokens) -> Matrix:
        tokens = self.as_given(tokens)
        return count_columns(tokens, self.look_up(tokens), self.terms_)


def count_columns(tokens: Tokens, columns: Ids, names: Strings) -> Matrix:
    """Count each type in its column, or as unknown if that is -1."""
    data, indices = np.empty(len(tokens.ids), np.int64), np.empty(len(tokens.ids), np.int32)
    offsets, unknown = np.empty(len(tokens) + 1, np.int64), np.empty(len(tokens), np.int64)
    counts = cleared(len(columns), counter_for(len(tokens.ids)))
    size = _count(tokens.ids, tokens.offsets, columns, counts, data, indices, offsets, unknown)
    data.resize(size, refcheck=False)
    indices.resize(size, refcheck=False)
    return Matrix(data, indices, offsets, names, tokens.lengths, unknown)


@kernel
def _count(
    ids: Ids, bounds: Ints, columns: Ids, counts: Array,
    data: Ints, indices: Ids, offsets: Ints, unknown: Ints,
) -> int:  # fmt: skip
    """List each document's types as they are met, then collect their counts. Nothing is sorted."""
    size = offsets[0] = 0
    for row in range(len(bounds) - 1):
        listed = size
        for token in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            kind = np.uint64(ids[token])
            indices[np.uint64(listed)] = kind
            listed += counts[kind] == 0
            counts[kind] += 1
        missing = 0
        for at in range(np.uint64(size), np.uint64(listed)):
            kind = np.uint64(indices[at])
            column, count = columns[kind], counts[kind]
            indices[np.uint64(size)], data[np.uint64(size)], counts[kind] = column, count, 0
            size += column >= 0
            missing += count * (column < 0)
        offsets[row + 1], unknown[row] = size, missing
    return size


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"count": Count}
