"""The loops that train word2vec and fastText (Mikolov et al. 2013; Bojanowski et al. 2017).

They are here for speed, in place of gensim's.

A word's vector is the mean of its parts: itself and, for fastText, its subwords. Text is taken a
piece at a time. The piece's distinct words are put together once, are trained in a small table that
stays in the cache, and then pass what they learned on to their parts. All the words around one
position are contrasted with the same noise words, whose rows are therefore fetched once.
"""

from typing import Any

import numpy as np

from reprkit import Tokens, kernel
from reprkit.arrays import Array, Ids, Ints, aligned_rows
from reprkit_plugins.embeddings.rows import GROUP, blend, dots, exchange, prefetch_row

PIECE = 128
"""Positions in a piece. In a long one, words that share a subword would all correct it at once."""
SPARE_ROWS = 2
"""The first rows of the small table: the mean of a window, and the change to it."""

_APART = Tokens.APART
_LIMIT, _STEPS = np.float32(8), np.float32(64)
_SIGMOID = (1 / (1 + np.exp(_LIMIT - (np.arange(1025) + 0.5) / _STEPS))).astype(np.float32)


@kernel
def subsample(
    ids: Ids, distances: Array, word_of: Ids, chances: Array, draws: Array,
    words: Ids, sentences: Ids,
) -> int:  # fmt: skip
    """List the words of the tokens that are drawn, and their sentences. Returns how many."""
    size = sentence = 0
    for token in range(len(ids)):
        kind = np.uint64(ids[token])
        sentence += distances[token] == _APART
        words[np.uint64(size)], sentences[np.uint64(size)] = word_of[kind], sentence
        size += draws[token] < chances[kind]
    return size


def new_scratch(words: int, dim: int, window: int, negative: int) -> tuple[Array, ...]:
    """The last arguments of `train`, for a vocabulary of so many words."""
    slots = SPARE_ROWS + PIECE + 2 * window + 1
    table, before = aligned_rows(slots, dim), aligned_rows(slots, dim)
    slot_of, members = np.zeros(words, np.int32), np.empty(slots, np.int32)
    picks, steps = np.full(negative + GROUP, words), np.empty(GROUP, np.float32)
    return table, before, slot_of, members, picks, steps


@kernel
def train(
    words: Ids, sentences: Ids, reaches: Ids, noise: Ids, window: int, cbow: bool,
    first_rate: float, last_rate: float, parts: Ids, bounds: Ints, inputs: Array, outputs: Array,
    table: Array, before: Array, slot_of: Ids, members: Ids, picks: Ints, steps: Array,
) -> None:  # fmt: skip
    """One pass over `words`. The arrays from `table` on come from `new_scratch`."""
    size = len(words)
    for start in range(0, size, PIECE):
        stop = min(start + PIECE, size)
        rate = np.float32(first_rate + (last_rate - first_rate) * start / size)
        used = SPARE_ROWS
        for at in range(max(start - window, 0), min(stop + window, size)):
            word = np.uint64(words[np.uint64(at)])
            new = slot_of[word] == 0
            members[np.uint64(used)] = word
            slot_of[word] += used * new
            used += new
        _compose(members[:used], parts, bounds, inputs, table, before)

        for at in range(start, stop):
            ahead = np.uint64(min(at + 2, size - 1))
            prefetch_row(outputs, words[ahead])
            for k in range(noise.shape[1]):
                prefetch_row(outputs, noise[ahead, k])
            first, last = max(at - reaches[at], 0), min(at + reaches[at], size - 1)
            while sentences[np.uint64(first)] != sentences[at]:
                first += 1
            while sentences[np.uint64(last)] != sentences[at]:
                last -= 1
            if first == last:
                continue
            picks[0] = words[at]
            for k in range(noise.shape[1]):
                picks[k + 1] = noise[at, k]
            count, weight = noise.shape[1] + 1, np.float32(0)
            if cbow:
                blend(0.0, table, 0, 0.0, table, 0)
                blend(0.0, table, 1, 0.0, table, 1)
                for near in range(first, last):
                    word = np.uint64(words[np.uint64(near + (near >= at))])
                    share = np.float32(bounds[word + np.uint64(1)] - bounds[word])
                    blend(1.0, table, 0, share, table, slot_of[word])
                    weight += share
                blend(0.0, table, 0, 1 / weight, table, 0)
                _contrast(table, np.int32(0), np.int32(1), outputs, picks, count, rate, steps)
            for near in range(first, last):
                slot = slot_of[np.uint64(words[np.uint64(near + (near >= at))])]
                if cbow:
                    blend(1.0, table, slot, 1.0, table, 1)
                else:
                    _contrast(table, slot, slot, outputs, picks, count, rate, steps)

        for slot in range(SPARE_ROWS, used):
            word = np.uint64(members[slot])
            slot_of[word] = 0
            blend(1.0, table, slot, -1.0, before, slot)
            for part in range(bounds[word], bounds[word + np.uint64(1)]):
                blend(1.0, inputs, parts[np.uint64(part)], 1.0, table, slot)


@kernel(forceinline=True)
def _compose(
    members: Ids, parts: Ids, bounds: Ints, inputs: Array, table: Array, before: Array
) -> None:
    """Put the mean of each member's parts in both tables."""
    for slot in range(SPARE_ROWS, len(members)):
        word = np.uint64(members[min(slot + 3, len(members) - 1)])
        for part in range(bounds[word], bounds[word + np.uint64(1)]):
            prefetch_row(inputs, parts[np.uint64(part)])
        word = np.uint64(members[slot])
        first, end = bounds[word], bounds[word + np.uint64(1)]
        share = np.float32(1) / np.float32(end - first)
        blend(0.0, table, slot, share, inputs, parts[np.uint64(first)])
        for part in range(first + 1, end):
            blend(1.0, table, slot, share, inputs, parts[np.uint64(part)])
        blend(0.0, before, slot, 1.0, table, slot)


@kernel(forceinline=True)
def _contrast(
    table: Array, row: Any, change: Any, outputs: Array, picks: Ints, count: int, rate: Any,
    steps: Array,
) -> None:  # fmt: skip
    """Make `table[row]` likelier with the first of `count` picks, and less so with the others."""
    for group in range(0, count, GROUP):
        dots(table, row, outputs, picks[group:], steps)
        for k in range(GROUP):
            score = steps[k] if steps[k] > -_LIMIT else -_LIMIT  # also if it is NaN
            score = score if score < _LIMIT else _LIMIT
            chance = _SIGMOID[np.uint32(np.int32((score + _LIMIT) * _STEPS))]
            pick = group + k
            is_noise = (pick < count) & (picks[np.uint64(pick)] != picks[0])
            steps[k] = rate * (np.float32(pick == 0) - chance) * ((pick == 0) | is_noise)
        exchange(table, row, change, outputs, picks[group:], steps)
