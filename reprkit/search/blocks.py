"""Operations on the scores of many documents at once. Only kernels can call them."""

from typing import Any

from reprkit.compiled import intrinsic
from reprkit.compiled.emitting import Call

BLOCK = 64
"""The documents in a block: one for each bit of a word."""
RUN = 4
"""The postings that are added at once."""


def _floats() -> Any:
    from llvmlite import ir

    return ir.VectorType(ir.FloatType(), BLOCK)


def _load(call: Call) -> Any:
    """The block at `array[index]`, the first two arguments."""
    return call.builder.load(call.address(0, _floats()), align=4)


def _element(call: Call, array: int, index: Any) -> Any:
    return call.builder.load(call.builder.gep(call.array(array).data, [index]))


def _repeated(call: Call, number: Any) -> Any:
    from llvmlite import ir

    zeros = ir.VectorType(ir.IntType(32), BLOCK)(None)
    one = call.builder.insert_element(_floats()(None), number, zeros.type.element(0))
    return call.builder.shuffle_vector(one, one, zeros)


@intrinsic
def largest(_: Any, scores: Any, at: Any) -> Any:
    """The largest number in the block at `scores[at]`."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        most = call.function(f"llvm.vector.reduce.fmax.v{BLOCK}f32", _floats().element, _load(call))
        most.fastmath.add("nnan")
        return most

    return types.float32(scores, types.int64), generate


@intrinsic
def add_columns(
    _: Any, scores: Any, at: Any, cells: Any, places: Any, weights: Any, least: Any
) -> Any:
    """Add each weight times the block at `cells[place]` to the block at `scores[at]`.

    Returns a bit for each score that is then `least` or more.
    """
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = Call(context, builder, signature, arguments)
        first = call.array(2).data
        total = cgutils.alloca_once_value(builder, _floats()(None))
        with cgutils.for_range(builder, call.array(3).nitems) as loop:
            place, weight = (_element(call, array, loop.index) for array in (3, 4))
            column = builder.bitcast(builder.gep(first, [place]), _floats().as_pointer())
            parts = _repeated(call, weight), builder.load(column, align=4), builder.load(total)
            builder.store(call.function(f"llvm.fmuladd.v{BLOCK}f32", _floats(), *parts), total)
        sums = builder.fadd(_load(call), builder.load(total))
        builder.store(sums, call.address(0, _floats()), align=4)
        above = builder.fcmp_ordered(">=", sums, _repeated(call, arguments[5]))
        return builder.bitcast(above, context.get_value_type(types.uint64))

    return types.uint64(scores, types.int64, cells, places, weights, types.float32), generate


@intrinsic
def add_run(_: Any, scores: Any, first: Any, rows: Any, at: Any, weights: Any, factor: Any) -> Any:
    """`scores[rows[i] - first] += factor * weights[i]` for the run of i from `at` on.

    The rows differ, which a compiler cannot know, so all scores are read before any is written.
    """
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call, index = Call(context, builder, signature, arguments), arguments[3].type
        origin = builder.gep(call.array(0).data, [builder.neg(arguments[1])])
        sums = []
        for step in range(RUN):
            place = builder.add(arguments[3], index(step))
            row, weight = (_element(call, array, place) for array in (2, 4))
            score = builder.gep(origin, [builder.zext(row, index)])
            product = builder.fmul(arguments[5], weight)
            sums.append((builder.fadd(builder.load(score), product), score))
        for total, score in sums:
            builder.store(total, score)
        return context.get_dummy_value()

    return types.void(scores, types.uint64, rows, types.uint64, weights, types.float32), generate
