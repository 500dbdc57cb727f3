import math
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np

from reprkit import ConfigError, Range, Step, Tokens, hookimpl, kernel, require_memory
from reprkit.arrays import Array, Ids, Ints
from reprkit.strings import join_distinct

Size = Annotated[int, Range(1, 32)]
MOST_SHAPES = 500
_APART = Tokens.APART


class Ngrams(Step):
    """Runs of neighbouring words, joined by a space. They stop at sentence ends and gaps.

    A document's shorter n-grams come first.
    """

    min: Size = 1
    """The fewest words in an n-gram."""
    max: Size = 2
    """The most words in an n-gram."""
    skip: Annotated[int, Range(0, 100)] = 0
    """How many words an n-gram may leave out, in all. A gap counts as one."""

    def check(self) -> None:
        check_sizes(self.min, self.max)
        shapes = sum(math.comb(n - 1 + self.skip, n - 1) for n in range(self.min, self.max + 1))
        if shapes > MOST_SHAPES:
            raise ConfigError(
                f"this makes {shapes:,} n-grams per token, and the limit is {MOST_SHAPES}. "
                "Lower max or skip."
            )

    def transform(self, tokens: Tokens) -> Tokens:
        most = len(tokens.ids) * len(self._shapes)
        require_memory(most * (14 + 4 * self.max), "These n-grams", "Lower max or skip.")
        tuples, distances = np.empty((most + 1, self.max), np.int32), np.empty(most + 1, np.uint16)
        offsets = np.empty_like(tokens.offsets)
        source = tokens.ids, tokens.offsets, tokens.distances
        count = _list_ngrams(*source, self._shapes, self.skip, tuples, offsets, distances)
        types, ids = join_distinct(tokens.types, tuples[:count], " ")
        return Tokens(types, ids, offsets, distances[:count])

    def shard_limit(self) -> int:
        """As many n-grams as a usual shard has words, unless merging them would cost too much."""
        return max(4_500_000 // len(self._shapes), 1_000_000)

    @cached_property
    def _shapes(self) -> Array:
        """A row per kind of n-gram: its size, then how far each word is from the first."""
        rows = [
            [size, 0, *places] + [0] * (self.max - size)
            for size in range(self.min, self.max + 1)
            for places in combinations(range(1, size + self.skip), size - 1)
        ]
        return np.array(rows, np.int64)


def check_sizes(smallest: int, largest: int) -> None:
    if smallest > largest:
        raise ConfigError(f"min ({smallest}) is above max ({largest}). Give both.")


@kernel
def _list_ngrams(
    ids: Ids, offsets: Ints, distances: Array, shapes: Ints, skip: int,
    tuples: Array, new_offsets: Ints, new_distances: Array,
) -> int:  # fmt: skip
    count = new_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for shape in range(len(shapes)):
            size = shapes[shape, 0]
            reach = shapes[shape, size]
            distance = _APART
            for first in range(offsets[row], offsets[row + 1] - reach):
                span = 0
                for step in range(1, reach + 1):
                    span += distances[np.uint64(first + step)]
                for word in range(tuples.shape[1]):
                    token = ids[np.uint64(first + shapes[shape, 1 + word])]
                    tuples[np.uint64(count), word] = token if word < size else -1
                distance = max(distance, distances[np.uint64(first)])
                new_distances[np.uint64(count)] = distance
                fits = span < size + skip
                count += fits
                distance *= not fits
        new_offsets[row + 1] = count
    return count


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"ngrams": Ngrams}
