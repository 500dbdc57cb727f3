"""Single machine operations that numba has no name for. Only kernels can call them."""

from typing import Any

import numpy as np

from reprkit.arrays import Bytes
from reprkit.compiled.kernel import intrinsic, kernel


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """A pointer to a `kind` at `array[index]`, the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())


def _bytes_at(context: Any, builder: Any, signature: Any, arguments: Any, size: int) -> Any:
    """A pointer to a number of `size` bytes, which is checked if numba checks bounds."""
    from llvmlite import ir
    from numba.core import cgutils

    if context.enable_boundscheck:
        length = context.make_array(signature.args[0])(context, builder, arguments[0]).nitems
        for byte in (arguments[1], builder.add(arguments[1], length.type(size - 1))):
            cgutils.do_boundscheck(context, builder, byte, length)
    return _address(context, builder, signature, arguments, ir.IntType(8 * size))


@intrinsic
def load_word(_: Any, data: Any, index: Any) -> Any:
    """The eight bytes from `data[index]` on, as a little-endian uint64."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_bytes_at(context, builder, signature, arguments, 8), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def store_word(_: Any, data: Any, index: Any, word: Any) -> Any:
    """Write a uint64 over the eight bytes from `data[index]` on."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _bytes_at(context, builder, signature, arguments, 8), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the element at a flat index into the cache."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def fold_multiply(_: Any, left: Any, right: Any) -> Any:
    """The two halves of a 128-bit product, xored: a hash mixer in one multiplication."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        high = builder.trunc(builder.lshr(product, wide(64)), narrow)
        return builder.xor(high, builder.trunc(product, narrow))

    return types.uint64(types.uint64, types.uint64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set in a uint64, or 64."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    """How many bits of a uint64 are set."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def _test_64_bytes(_: Any, data: Any, index: Any, flags: Any) -> Any:
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, lanes = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(32), 64)
        address = _bytes_at(context, builder, signature, arguments, 64)
        loaded = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        wanted = builder.shuffle_vector(first, first, lanes(None))
        matches = builder.icmp_unsigned("==", builder.and_(loaded, wanted), wanted)
        return builder.bitcast(matches, ir.IntType(64))

    return types.uint64(data, types.int64, types.uint8), generate


@kernel(forceinline=True)
def bytes_with(flags: int, data: Bytes, start: int, end: int) -> Any:
    """A bit for each of the first 64 bytes of `data[start:end]`: whether it has all the flags."""
    if start + 64 <= len(data):
        past_end = np.uint64(max(start + 64 - end, 0))
        return _test_64_bytes(data, start, flags) << past_end >> past_end
    bits = np.uint64(0)
    for at in range(start, end):
        bits |= np.uint64(data[np.uint64(at)] & flags == flags) << np.uint64(at - start)
    return bits


@kernel(forceinline=True)
def read_word(data: Bytes, start: int) -> Any:
    """Like `load_word`, with zeros for the bytes past the end of `data`."""
    if start + 8 <= len(data):
        return load_word(data, start)
    word = np.uint64(0)
    for at in range(start, len(data)):
        word |= np.uint64(data[np.uint64(at)]) << np.uint64(8 * (at - start))
    return word
