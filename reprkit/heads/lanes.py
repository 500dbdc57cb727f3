"""A few floats that a kernel keeps in vector registers. numba has no such type of its own.

They add, subtract, multiply and divide lane by lane, and a number on the right stands for itself
in every lane. Their count is the length of a tuple, so a kernel is compiled once for each count.
"""

import functools
import operator
from typing import Any

from reprkit.compiled import intrinsic

_ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}


@functools.cache
def _lanes(count: int) -> Any:
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, models, register_model, type_callable

    kind = type(f"Lanes{count}", (types.Type,), {})
    lanes, layout = kind(f"lanes{count}"), ir.VectorType(ir.FloatType(), count)
    register_model(kind)(lambda manager, own: models.PrimitiveModel(manager, own, layout))

    def generate(name: str, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[1] != lanes:
            number = context.cast(builder, right, signature.args[1], types.float32)
            right = layout(None)
            for lane in range(count):
                right = builder.insert_element(right, number, ir.IntType(32)(lane))
        return getattr(builder, name)(left, right)

    for function, name in _ARITHMETIC.items():
        type_callable(function)(lambda _: lambda left, right: lanes if left == lanes else None)
        lower_builtin(function, kind, types.Any)(functools.partial(generate, name))
    return lanes


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Any) -> Any:
    layout = context.get_value_type(lanes)
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = builder.gep(array.data, [builder.mul(arguments[1], arguments[1].type(layout.count))])
    return builder.bitcast(first, layout.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any, shape: Any) -> Any:
    """`array[row]`, from a float32 array with a column for each item of the tuple `shape`."""
    from numba import types

    lanes = _lanes(len(shape))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=4)

    return lanes(array, types.int64, shape), generate


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes)
        builder.store(arguments[2], address, align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, lanes), generate


@intrinsic
def positive_part(_: Any, lanes: Any) -> Any:
    """`np.maximum(lanes, 0)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = arguments[0].type(None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[0], zeros)

    return lanes(lanes), generate


@intrinsic
def any_positive(_: Any, lanes: Any) -> Any:
    """`(lanes > 0).any()`."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">", arguments[0], arguments[0].type(None))
        bits = builder.bitcast(flags, ir.IntType(arguments[0].type.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(lanes), generate
