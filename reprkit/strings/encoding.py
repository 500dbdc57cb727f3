"""Copies Python's strings into one UTF-8 buffer, reading their characters where they lie.

`str.encode` would make an object of each and hold the GIL meanwhile. Arrow's converter imports
pandas, and leaves a second copy inside each `str`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from reprkit.arrays import Array, Bytes, Ints
from reprkit.compiled import intrinsic, kernel, store_word
from reprkit.compiled.emitting import Call

_RUN = 32  # characters that are copied at once if they are all ASCII


def encode_all(strings: Iterable[str]) -> tuple[Bytes, Ints]:
    """The bytes of the strings, and their offsets. Raises whatever `str.encode` would."""
    held = tuple(strings)  # so that no other thread frees one while it is read
    places, offsets = np.empty((len(held), 3), np.int64), np.empty(len(held) + 1, np.int64)
    done, most = _locate(id(held), places)
    if done == len(held):
        data = np.empty(most + 8, np.uint8)
        done = _encode(places, np.empty(_RUN, np.uint64), data, offsets)
    if done < len(held):
        str.encode(held[done])  # it is no string, or holds a surrogate
    data.resize(offsets[-1], refcheck=False)
    return data, offsets


@intrinsic
def _string_in(_: Any, strings: Any, index: Any) -> Any:
    """An item of the tuple at an address: where its characters lie, how many there are or -1 if
    it is no string, the bytes that each takes, and whether all are ASCII. Needs the GIL."""
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments).function
        python, (address, row) = context.get_python_api(builder), arguments
        item = call("PyTuple_GetItem", python.pyobj, builder.inttoptr(address, python.pyobj), row)
        failed = builder.icmp_signed("<", call("PyUnicode_GetLength", row.type, item), row.type(0))
        found = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, [row.type(-1)] * 4))
        with builder.if_else(failed) as (no_string, string):
            with no_string:
                python.err_clear()
            with string:
                _, start, length, width, is_ascii, _ = python.string_as_string_size_and_kind(item)
                fields = [builder.ptrtoint(start, row.type), length]
                fields += [builder.zext(field, row.type) for field in (width, is_ascii)]
                builder.store(cgutils.pack_array(builder, fields), found)
        return builder.load(found)

    return types.UniTuple(types.int64, 4)(types.int64, types.int64), generate


@intrinsic
def _pointer(_: Any, address: Any, dtype: Any) -> Any:
    """An address that can be indexed as numbers of a type."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(dtype.dtype)(types.int64, dtype), generate


@kernel(nogil=False)
def _locate(strings: int, places: Ints) -> tuple[int, int]:
    """Returns how many items from the first on are strings, and the most bytes that they need."""
    most = 0
    for row in range(len(places)):
        address, length, width, is_ascii = _string_in(strings, row)
        if length < 0:
            return row, most
        places[row, 0], places[row, 1], places[row, 2] = address, length, width
        most += length * (1 if is_ascii else min(width + 1, 4))
    return len(places), most


@kernel
def _encode(places: Ints, words: Array, data: Bytes, offsets: Ints) -> int:
    """Returns how many strings from the first on are free of surrogates."""
    written = offsets[0] = 0
    for row in range(len(places)):
        address, length, width = places[row, 0], places[row, 1], places[row, 2]
        if width == 1:
            written = _append(_pointer(address, np.uint8), length, words, data, written)
        elif width == 2:
            written = _append(_pointer(address, np.uint16), length, words, data, written)
        else:
            written = _append(_pointer(address, np.uint32), length, words, data, written)
        if written < 0:
            return row
        offsets[row + 1] = written
    return len(places)


@kernel(forceinline=True)
def _append(codes: Array, length: int, words: Array, data: Bytes, written: int) -> int:
    """Returns where the string ends in `data`, or -1 if it holds a surrogate."""
    for start in range(0, length, _RUN):
        count = min(_RUN, length - start)
        if count == _RUN:
            seen = codes[start]
            for step in range(_RUN):
                seen |= codes[start + step]
                data[np.uint64(written + step)] = codes[start + step]
            if seen < 0x80:
                written += _RUN
                continue
        surrogates = False
        for step in range(count):  # without a branch, and so many at a time
            words[step] = _utf8(np.int64(codes[start + step]))
            surrogates |= codes[start + step] >> 11 == 0xD800 >> 11
        if surrogates:
            return -1
        for step in range(count):
            store_word(data, written, words[step])
            written += int(np.int64(words[step]) >> 32)
    return written


@kernel(forceinline=True)
def _utf8(code: Any) -> Any:
    """A character's bytes in the low half of a word, and how many there are in the high half."""
    last, middle, high = code & 0x3F, code >> 6 & 0x3F, code >> 12 & 0x3F
    if code < 0x80:
        return 1 << 32 | code
    if code < 0x800:
        return 2 << 32 | 0x80C0 | middle | last << 8
    if code < 0x10000:
        return 3 << 32 | 0x8080E0 | high | middle << 8 | last << 16
    return 4 << 32 | 0x808080F0 | code >> 18 | high << 8 | middle << 16 | last << 24
