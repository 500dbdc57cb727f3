"""Sixteen floats that a kernel keeps in vector registers. numba has no such type of its own."""

import functools
from typing import Any

from reprkit.arrays import LINE
from reprkit.compiled import intrinsic

LANES = LINE
"""`load` and `store` take `aligned_rows` of this width."""


@functools.cache
def _vector() -> Any:
    from llvmlite import ir
    from numba import types
    from numba.extending import models, register_model

    kind = type("Lanes", (types.Type,), {})
    layout = ir.VectorType(ir.FloatType(), LANES)
    register_model(kind)(lambda manager, own: models.PrimitiveModel(manager, own, layout))
    return kind("lanes")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = builder.gep(array.data, [builder.mul(arguments[1], arguments[1].type(LANES))])
    return builder.bitcast(first, context.get_value_type(_vector()).as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _vector()(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, lanes), generate


@intrinsic
def add_scaled(_: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """`total + lanes * factor`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = arguments[0].type(None)
        for lane in range(LANES):
            index = context.get_constant(types.int32, lane)
            factors = builder.insert_element(factors, arguments[2], index)
        return builder.fadd(arguments[0], builder.fmul(arguments[1], factors))

    return total(total, lanes, types.float32), generate
