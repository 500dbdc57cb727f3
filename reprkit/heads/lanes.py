"""A few floats that a kernel keeps in vector registers. numba has no such type of its own.

They add, subtract and multiply lane by lane, and a number on the right stands for itself
in every lane. Their count is the length of a tuple, so a kernel is compiled once for each count.
"""

import functools
import operator
from typing import Any

from reprkit.compiled import intrinsic
from reprkit.compiled.emitting import Call

_REGISTER = 8  # floats. LLVM would split a single vector of 24 into 24 numbers.
_ARITHMETIC = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul"}


@functools.cache
def _lanes(count: int) -> Any:
    """The type: an array of vectors."""
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, models, register_model, type_callable

    kind = type(f"Lanes{count}", (types.Type,), {})
    lanes, vector = kind(f"lanes{count}"), ir.VectorType(ir.FloatType(), min(count, _REGISTER))
    layout = ir.ArrayType(vector, count // vector.count)
    register_model(kind)(lambda manager, own: models.PrimitiveModel(manager, own, layout))

    def generate(name: str, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[1] == lanes:
            return _each(builder, getattr(builder, name), left, right)
        number, spread = (
            context.cast(builder, right, signature.args[1], types.float32),
            vector(None),
        )
        for lane in range(vector.count):
            spread = builder.insert_element(spread, number, ir.IntType(32)(lane))
        return _each(builder, lambda part: getattr(builder, name)(part, spread), left)

    for function, name in _ARITHMETIC.items():
        type_callable(function)(lambda _: lambda left, right: lanes if left == lanes else None)
        lower_builtin(function, kind, types.Any)(functools.partial(generate, name))
    return lanes


def _each(builder: Any, operation: Any, *operands: Any) -> Any:
    """Apply an operation vector by vector."""
    from numba.core.cgutils import pack_array, unpack_tuple

    vectors = [unpack_tuple(builder, lanes) for lanes in operands]
    return pack_array(builder, list(map(operation, *vectors)))


def _address(call: Call, lanes: Any) -> Any:
    layout = call.context.get_value_type(lanes)
    rows = call.builder.bitcast(call.array(0).data, layout.as_pointer())
    return call.builder.gep(rows, [call.arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any, shape: Any) -> Any:
    """`array[row]`, from a float32 array with a column for each item of the tuple `shape`."""
    from numba import types

    lanes = _lanes(len(shape))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(Call(context, builder, signature, arguments), lanes), align=4)

    return lanes(array, types.int64, shape), generate


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(Call(context, builder, signature, arguments), lanes)
        builder.store(arguments[2], address, align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, lanes), generate


@intrinsic
def positive_part(_: Any, lanes: Any) -> Any:
    """`np.maximum(lanes, 0)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = arguments[0].type.element(None)

        def clip(vector: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", vector, zeros), vector, zeros)

        return _each(builder, clip, arguments[0])

    return lanes(lanes), generate


@intrinsic
def any_positive(_: Any, lanes: Any) -> Any:
    """`(lanes > 0).any()`."""
    from llvmlite import ir
    from numba import types
    from numba.core.cgutils import unpack_tuple

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = unpack_tuple(builder, arguments[0])
        flags = [builder.fcmp_ordered(">", vector, vector.type(None)) for vector in vectors]
        word = ir.IntType(vectors[0].type.count)
        bits = builder.bitcast(functools.reduce(builder.or_, flags), word)
        return builder.icmp_unsigned("!=", bits, word(0))

    return types.boolean(lanes), generate
