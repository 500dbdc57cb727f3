"""Single machine operations that numba has no name for. Only kernels can call them."""

from typing import Any

from reprkit.compiled.kernel import intrinsic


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


def _load_padded(
    context: Any, builder: Any, signature: Any, arguments: Any, kind: Any, size: int
) -> Any:
    """The `size` bytes at `array[index]` as a `kind`. Those past the array's end are zeros."""
    from numba.core import cgutils

    length = context.make_array(signature.args[0])(context, builder, arguments[0]).nitems
    address = _address(context, builder, signature, arguments, kind)
    left, source = builder.sub(length, arguments[1]), cgutils.alloca_once_value(builder, address)
    with builder.if_then(builder.icmp_signed("<", left, left.type(size)), likely=False):
        padded = cgutils.alloca_once(builder, kind)
        builder.store(kind(None), padded)
        cgutils.raw_memcpy(builder, padded, address, left, 1)
        builder.store(padded, source)
    return builder.load(builder.load(source), align=1)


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
def read_word(_: Any, data: Any, index: Any) -> Any:
    """Like `load_word`, with zeros for the bytes past the end of `data`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load_padded(context, builder, signature, arguments, arguments[1].type, 8)

    return types.uint64(data, types.int64), generate


@intrinsic
def read_pair(_: Any, data: Any, index: Any) -> Any:
    """The same for sixteen bytes, as two words."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = ir.ArrayType(ir.IntType(64), 2)
        return _load_padded(context, builder, signature, arguments, pair, 16)

    return types.UniTuple(types.uint64, 2)(data, types.int64), generate


@intrinsic
def bytes_with(_: Any, data: Any, start: Any, end: Any, flags: Any) -> Any:
    """A bit for each of the first 64 bytes of `data[start:end]`: whether it has all the flags."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, first, last, flags = arguments
        vector, lanes = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(32), 64)
        loaded = _load_padded(context, builder, signature, arguments, vector, 64)
        one = builder.insert_element(vector(None), flags, ir.IntType(32)(0))
        wanted = builder.shuffle_vector(one, one, lanes(None))
        matches = builder.icmp_unsigned("==", builder.and_(loaded, wanted), wanted)
        word, size = first.type, builder.sub(last, first)
        short = builder.icmp_signed("<", size, word(64))
        past_end = builder.select(short, builder.shl(word(-1), size), word(0))
        return builder.and_(builder.bitcast(matches, word), builder.not_(past_end))

    return types.uint64(data, types.int64, types.int64, types.uint8), generate
