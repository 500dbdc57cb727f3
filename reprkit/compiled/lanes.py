"""Operations on many bytes at once, which LLVM turns into each machine's vector instructions.

They may read up to the end of an array, beyond which they see zeros. Only kernels can call them.
"""

from typing import Any

from reprkit.compiled.emitting import Call
from reprkit.compiled.kernel import intrinsic

LANES = 32
"""The bytes that one operation copies, compares or hashes."""


def _vector(bits: int, count: int) -> Any:
    from llvmlite import ir

    return ir.VectorType(ir.IntType(bits), count)


def _repeated(builder: Any, byte: Any, count: int = LANES) -> Any:
    zeros = _vector(32, count)(None)
    one = builder.insert_element(_vector(8, count)(None), byte, zeros.type.element(0))
    return builder.shuffle_vector(one, one, zeros)


def _load(call: Call, count: int = LANES) -> Any:
    """The bytes from `array[index]` on, the first two arguments."""
    from numba.core import cgutils

    builder, kind = call.builder, _vector(8, count)
    left, address = builder.sub(call.array(0).nitems, call.arguments[1]), call.address(0, kind)
    source = cgutils.alloca_once_value(builder, address)
    with builder.if_then(builder.icmp_signed("<", left, left.type(count)), likely=False):
        with builder.goto_entry_block():
            padded = builder.alloca(kind)
        builder.store(kind(None), padded)
        cgutils.raw_memcpy(builder, padded, address, left, 1)
        builder.store(padded, source)
    return builder.load(builder.load(source), align=1)


def _matching(data: Any, other_bits: bool) -> Any:
    """Compares 64 bytes with one, in all their bits or only in those that it has set."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, first, last, byte = arguments
        loaded = _load(Call(context, builder, signature, arguments), 64)
        wanted = _repeated(builder, byte, 64)
        seen = loaded if other_bits else builder.and_(loaded, wanted)
        matches = builder.bitcast(builder.icmp_unsigned("==", seen, wanted), first.type)
        word, size = first.type, builder.sub(last, first)
        short = builder.icmp_signed("<", size, word(64))
        past_end = builder.select(short, builder.shl(word(-1), size), word(0))
        return builder.and_(matches, builder.not_(past_end))

    return types.uint64(data, types.int64, types.int64, types.uint8), generate


@intrinsic
def bytes_with(_: Any, data: Any, start: Any, end: Any, flags: Any) -> Any:
    """A bit for each of the first 64 bytes of `data[start:end]`: whether it has all the flags."""
    return _matching(data, other_bits=False)


@intrinsic
def bytes_equal(_: Any, data: Any, start: Any, end: Any, byte: Any) -> Any:
    """The same, for whether it is this byte."""
    return _matching(data, other_bits=True)


@intrinsic
def copy_lanes(_: Any, data: Any, start: Any, target: Any, at: Any, case_bit: Any) -> Any:
    """Copy to `target[at]`, which must have room for all lanes. ASCII capitals get the bit set."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        loaded = _load(call)
        kind = loaded.type
        capital = builder.icmp_unsigned("<", builder.sub(loaded, kind(ord("A"))), kind(26))
        bits = builder.select(capital, _repeated(builder, arguments[4]), kind(None))
        builder.store(builder.or_(loaded, bits), call.checked_address(2, kind), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, target, types.int64, types.uint8), generate


@intrinsic
def equal_lanes(_: Any, data: Any, start: Any, other: Any, at: Any) -> Any:
    """How many lanes from the first on equal those at `other[at]`, which must have them all."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        loaded = _load(call)
        address = call.checked_address(2, loaded.type)
        differ = builder.icmp_unsigned("!=", loaded, builder.load(address, align=1))
        bits = builder.bitcast(differ, context.get_value_type(types.uint32))
        return builder.zext(builder.cttz(bits, differ.type.element(0)), arguments[1].type)

    return types.int64(data, types.int64, other, types.int64), generate


@intrinsic
def hash_lanes(_: Any, data: Any, start: Any, count: Any, keys: Any) -> Any:
    """The NH hash (Black et al. 1999) of the first `count` lanes, under a tuple of four words."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        loaded = _load(call)
        words, halves = _vector(64, LANES // 8), _vector(32, LANES // 4)
        count, key = _repeated(builder, builder.trunc(arguments[2], ir.IntType(8))), words(None)
        inside = builder.icmp_signed("<", loaded.type(list(range(LANES))), count)
        for place, word in enumerate(cgutils.unpack_tuple(builder, arguments[3])):
            key = builder.insert_element(key, word, halves.element(place))
        parts = builder.select(inside, loaded, loaded.type(None)), key
        pairs = builder.bitcast(builder.add(*(builder.bitcast(p, halves) for p in parts)), words)
        low, high = builder.and_(pairs, words(0xFFFFFFFF)), builder.lshr(pairs, words(32))
        return call.function("llvm.vector.reduce.add.v4i64", words.element, builder.mul(low, high))

    return types.uint64(data, types.int64, types.int64, keys), generate
