"""Makes Python's strings of a UTF-8 buffer, with no `bytes` object between."""

from typing import Any

import numpy as np

from reprkit.arrays import Bytes, Ints
from reprkit.compiled import intrinsic, kernel
from reprkit.compiled.emitting import Call


def decode_all(data: Bytes, offsets: Ints) -> list[str]:
    """The strings between the offsets. Raises whatever `bytes.decode` would."""
    strings = [""] * (len(offsets) - 1)
    if (done := _decode(np.ascontiguousarray(data), offsets, id(strings))) < len(strings):
        if not 0 <= offsets[done] <= offsets[done + 1] <= len(data):
            raise IndexError(f"the offsets of string {done} lie outside its data")
        data[offsets[done] : offsets[done + 1]].tobytes().decode()
        raise MemoryError
    return strings


@intrinsic
def _decode_into(_: Any, data: Any, start: Any, end: Any, strings: Any, index: Any) -> Any:
    """Set an item of the list at an address, and tell whether that worked. Needs the GIL."""
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        python, (_, start, end, address, row) = context.get_python_api(builder), arguments
        request = call.address(0, cgutils.int8_t), builder.sub(end, start), python.cstring(None)
        string = call.function("PyUnicode_DecodeUTF8", python.pyobj, *request)
        made = cgutils.is_not_null(builder, string)
        with builder.if_else(made, likely=True) as (success, failure):
            with success:
                python.list_setitem(builder.inttoptr(address, python.pyobj), row, string)
            with failure:
                python.err_clear()
        return made

    return types.boolean(data, types.int64, types.int64, types.int64, types.int64), generate


@kernel(nogil=False)
def _decode(data: Bytes, offsets: Ints, strings: int) -> int:
    """Returns how many strings from the first on were made."""
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        if not (0 <= start <= end <= len(data) and _decode_into(data, start, end, strings, row)):
            return row
    return len(offsets) - 1
