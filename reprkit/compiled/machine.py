"""Single machine operations that numba has no name for. Only kernels can call them."""

from typing import Any

from reprkit.compiled.emitting import Call
from reprkit.compiled.kernel import intrinsic


@intrinsic
def store_word(_: Any, data: Any, index: Any, word: Any) -> Any:
    """Write a uint64 over the eight bytes from `data[index]` on."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        builder.store(arguments[2], call.checked_address(0, arguments[2].type), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the element at a flat index into the cache."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        reading = map(ir.IntType(32), (0, 3, 1))  # data, to keep in every cache
        call.function("llvm.prefetch.p0", ir.VoidType(), call.address(0, ir.IntType(8)), *reading)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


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
