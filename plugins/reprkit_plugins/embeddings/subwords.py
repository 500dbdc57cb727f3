"""fastText's subwords: the runs of characters in `<word>`, each known by its hash."""

from typing import TypedDict

import numpy as np

from reprkit import Strings, kernel, require_memory
from reprkit.arrays import Array, Bytes, Flags, Ints, lengths_of, offsets_of
from reprkit.strings import read_character
from reprkit_plugins.embeddings.combining import combine


class Subwords(TypedDict):
    sizes: tuple[int, int]
    """The fewest and the most characters."""
    buckets: int
    """A subword's key is its hash modulo this."""
    keys: Ints
    """The keys that have a vector, sorted."""
    vectors: Array


def hash_subwords(words: Strings, smallest: int, largest: int) -> tuple[Ints, Ints]:
    """The hashes of all the words' subwords, and where each word's start."""
    marked = words.wrap("<", ">")
    most = len(marked.data) * max(largest - smallest + 1, 0)
    require_memory(32 * most, "The subwords", "Drop very long tokens, or narrow min_n and max_n.")
    hashes, bounds = np.empty(most, np.int64), np.zeros(len(words) + 1, np.int64)
    _hash(marked.data, marked.offsets, smallest, largest, hashes, bounds)
    return hashes[: bounds[-1]], bounds


def parts_of_words(subword_rows: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each word's own row, which is its number, then its subwords' rows; and where each starts."""
    words = np.arange(len(bounds))
    return np.insert(subword_rows, bounds[:-1], words[:-1]), bounds + words


def compose(words: Strings, subwords: Subwords) -> tuple[Array, Flags]:
    """The mean of each word's known subwords, and whether it has any."""
    hashes, bounds = hash_subwords(words, *subwords["sizes"])
    wanted, keys = hashes % subwords["buckets"], subwords["keys"]
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = keys[rows] == wanted
    bounds = offsets_of(found)[bounds]
    return combine(subwords["vectors"], rows[found], bounds), lengths_of(bounds) > 0


@kernel
def _hash(
    data: Bytes, offsets: Ints, smallest: int, largest: int, hashes: Ints, bounds: Ints
) -> None:
    """32-bit FNV-1a, on signed bytes as in fastText. A lone `<` or `>` is no subword."""
    count = 0
    for word in range(len(offsets) - 1):
        start, last = offsets[word], offsets[word + 1]
        while start < last:
            end, size, value = start, 0, 2166136261
            while end < last and size < largest:
                for _ in range(read_character(data, end)[1]):
                    value = (value ^ int(np.int8(data[end]))) * 16777619 & 0xFFFFFFFF
                    end += 1
                size += 1
                if size >= smallest and (size > 1 or (start > offsets[word] and end < last)):
                    hashes[count] = value
                    count += 1
            start += read_character(data, start)[1]
        bounds[word + 1] = count
