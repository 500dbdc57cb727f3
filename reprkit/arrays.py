"""Flat arrays: names for their types, ways to allocate them, and the arithmetic of offsets."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ids: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]

LINE = 16
"""The float32 numbers in a cache line."""


def offsets_of(lengths: Array | Sequence[int]) -> Ints:
    """Where each of a series of runs starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets, out=offsets)


def cleared(shape: int | tuple[int, ...], dtype: Any = np.int64) -> Array:
    """Zeros to add to. `np.zeros` maps them lazily, and reading first faults each page twice."""
    array: Array = np.empty(shape, dtype)
    array.fill(0)
    return array


def aligned_rows(count: int, width: int) -> Array:
    """Rows of float32 zeros. Each starts on a cache line, and is padded to whole lines."""
    width = math.ceil(width / LINE) * LINE
    memory = np.zeros(count * width + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + count * width].reshape(count, width)


def counter_for(most: int) -> type:
    """A type that counts up to `most`, and takes little of the cache."""
    return np.int32 if most < 2**31 else np.int64


def lengths_of(offsets: Ints) -> Ints:
    """The length of each run."""
    return offsets[1:] - offsets[:-1]


def sum_runs(counts: Array, offsets: Ints) -> Ints:
    """The sum of each run of whole numbers or flags."""
    return lengths_of(offsets_of(counts)[offsets])


def take_runs(offsets: Ints, runs: Array) -> tuple[Ints, Ints]:
    """The positions that the chosen runs cover, and the offsets of those runs among them."""
    lengths = lengths_of(offsets)[runs]
    taken = offsets_of(lengths)
    return np.repeat(offsets[:-1][runs] - taken[:-1], lengths) + np.arange(taken[-1]), taken


def concat_offsets(parts: Sequence[Ints]) -> Ints:
    """The offsets of several series of runs laid end to end."""
    return offsets_of(np.concatenate([lengths_of(part) for part in parts]))


def are_offsets(offsets: Ints, size: int) -> bool:
    """Whether `offsets` cut `size` items into consecutive runs."""
    return bool(
        offsets.ndim == 1
        and len(offsets)
        and offsets[0] == 0
        and offsets[-1] == size
        and (offsets[1:] >= offsets[:-1]).all()
    )


def are_below(indices: Array, limit: int) -> bool:
    """Whether every index lies in `range(limit)`."""
    return not len(indices) or bool(indices.min() >= 0 and indices.max() < limit)
