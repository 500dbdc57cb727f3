"""An immutable sequence of strings, laid out as Arrow's `large_string`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from reprkit.arrays import Array, Bytes, Ids, Ints, are_offsets, concat_offsets
from reprkit.compiled import LANES, copy_lanes, kernel, prefetch
from reprkit.strings.encoding import encode_all

if TYPE_CHECKING:
    from reprkit.strings.table import StringTable


class Strings(Sequence[str]):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    __slots__ = ("data", "known_ids", "offsets")

    known_ids: "tuple[StringTable, Ids] | None"
    """A table that has these strings, and their ids there, which spares looking them up again."""

    def __init__(self, data: Bytes, offsets: Ints) -> None:
        # Always read-only, as Arrow's buffers are, so that each kernel is compiled once.
        self.data, self.offsets, self.known_ids = data.view(), offsets.view(), None
        self.data.setflags(write=False)
        self.offsets.setflags(write=False)

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        return strings if isinstance(strings, Strings) else cls(*encode_all(strings))

    @classmethod
    def from_arrow(cls, array: Any) -> "Strings":
        """Share the text of an Arrow `large_string` array that has no nulls."""
        _, offsets, text = array.buffers()
        bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
        start = bounds[0]
        data = np.frombuffer(text, np.uint8, bounds[-1] - start, start)
        return cls(data, bounds - start if start else bounds)

    @classmethod
    def concat(cls, parts: Sequence["Strings"]) -> "Strings":
        if len(parts) == 1:
            return parts[0]
        data = np.concatenate([part.data for part in parts])
        return cls(data, concat_offsets([part.offsets for part in parts]))

    def to_arrow(self) -> Any:
        import pyarrow as pa

        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(len(self), *buffers)

    def tolist(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def character_starts(self) -> Ints:
        """Where each character starts in `data`, and where the last one ends."""
        return np.append(np.flatnonzero(self.data & 0xC0 != 0x80), len(self.data))

    def blocks(self, size: int) -> list["Strings"]:
        """One or more consecutive parts of about `size` bytes."""
        if len(self.data) <= size:
            return [self]
        cuts = np.searchsorted(self.offsets, np.arange(size, len(self.data), size))
        return [self[a:b] for a, b in pairwise(sorted({0, *cuts.tolist(), len(self)}))]

    def take(self, indices: Array) -> "Strings":
        """The strings at `indices`."""
        if len(indices) == len(self) and (indices == np.arange(len(self), dtype=np.int32)).all():
            return self
        return self.join(np.asarray(indices).reshape(-1, 1))

    def replaced(self, rows: Array, others: Iterable[str]) -> "Strings":
        """The same strings, with others in place of those at some indices."""
        choice = np.arange(len(self))
        choice[rows] = len(self) + np.arange(len(rows))
        return Strings.concat([self, Strings.of(others)]).take(choice)

    def join(self, tuples: Array, separator: str = " ") -> "Strings":
        """One string per row of indices: the strings it names, joined. A -1 ends a row early."""
        tuples = np.ascontiguousarray(tuples, np.int32)
        between = np.frombuffer(separator.encode(), np.uint8)
        offsets = np.empty(len(tuples) + 1, np.int64)
        if not _measure_joins(self.offsets, tuples, len(between), offsets):
            raise IndexError("string index out of range")
        data = np.empty(offsets[-1] + LANES, np.uint8)
        _write_joins(self.data, self.offsets, tuples, between, data)
        return Strings(data[:-LANES], offsets)

    def wrap(self, prefix: str = "", suffix: str = "") -> "Strings":
        """Each string between a prefix and a suffix."""
        tuples = np.empty((len(self), 3), np.int32)
        tuples[:] = len(self), 0, len(self) + 1
        tuples[:, 1] = np.arange(len(self))
        return Strings.concat([self, Strings.of([prefix, suffix])]).join(tuples, "")

    def is_valid(self) -> bool:
        """Whether the offsets fit the data, and every string is UTF-8."""
        if self.data.dtype != np.uint8 or self.offsets.dtype != np.int64 or self.data.ndim != 1:
            return False
        if not self.data.flags.c_contiguous or not are_offsets(self.offsets, len(self.data)):
            return False
        try:
            str(self.data.tobytes(), "utf-8")
        except UnicodeDecodeError:
            return False
        firsts = self.data[self.offsets[self.offsets < len(self.data)]]
        return not (firsts & 0xC0 == 0x80).any()  # none starts inside a character

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Strings": ...
    def __getitem__(self, index: int | slice) -> "str | Strings":
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return self.data[self.offsets[chosen] : self.offsets[chosen + 1]].tobytes().decode()
        if chosen.step != 1:
            return self.take(np.array(chosen))
        bounds = self.offsets[chosen.start : chosen.start + len(chosen) + 1]
        return Strings(self.data[bounds[0] : bounds[-1]], bounds - bounds[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self.tolist())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Strings):
            return self is other or (
                np.array_equal(self.offsets, other.offsets)
                and np.array_equal(self.data, other.data)
            )
        return isinstance(other, list) and self.tolist() == other

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, (self.data, self.offsets)

    def __repr__(self) -> str:
        more = f", and {len(self) - 8:,} more" if len(self) > 8 else ""
        return f"Strings({self[:8].tolist()}{more})"


@kernel(forceinline=True)
def copy_bytes(
    source: Bytes, start: int, length: int, target: Bytes, at: int, case_bit: int
) -> int:
    """Copy a run as `copy_lanes` does, and return where it ends. `LANES` more bytes must fit."""
    step = 0
    while step < length:
        copy_lanes(source, start + step, target, at + step, case_bit)
        step += LANES
    return at + length


@kernel
def _measure_joins(offsets: Ints, tuples: Array, between: int, joined: Ints) -> bool:
    """Returns whether every index that counts is in range."""
    size = joined[0] = 0
    for row in range(tuples.shape[0]):
        for column in range(tuples.shape[1]):
            index = tuples[row, column]
            if index == -1:
                break
            if np.uint64(index) >= np.uint64(len(offsets) - 1):
                return False
            size += offsets[index + 1] - offsets[index] + (between if column else 0)
        joined[row + 1] = size
    return True


@kernel
def _write_joins(data: Bytes, offsets: Ints, tuples: Array, between: Bytes, out: Bytes) -> None:
    at = 0
    for row in range(tuples.shape[0]):
        prefetch(offsets, tuples[min(row + 32, len(tuples) - 1), 0])
        prefetch(data, offsets[max(tuples[min(row + 16, len(tuples) - 1), 0], 0)])
        for column in range(tuples.shape[1]):
            index = tuples[row, column]
            if index < 0:
                break
            for step in range(len(between) if column else 0):
                out[at] = between[step]
                at += 1
            length = offsets[index + 1] - offsets[index]
            at = copy_bytes(data, offsets[index], length, out, at, 0)
