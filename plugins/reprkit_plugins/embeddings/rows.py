"""Arithmetic on `aligned_rows`, a cache line at a time. Only kernels can call the operations.

They are written as vector instructions: a loop that the compiler has to vectorise by itself
spends as long on alias checks and scalar tails as on a row of 100 numbers.
"""

from collections.abc import Callable
from typing import Any

from reprkit import kernel
from reprkit.arrays import LINE, Array
from reprkit.compiled import intrinsic, prefetch

GROUP = 6
"""How many rows `dots` and `exchange` take at once: their sums just fit the registers."""


@kernel(forceinline=True)
def prefetch_row(rows: Array, row: int) -> None:
    width = rows.shape[1]
    for at in range(row * width, (row + 1) * width, LINE):
        prefetch(rows, at)


@intrinsic
def blend(_: Any, keep: Any, target: Any, i: Any, scale: Any, source: Any, j: Any) -> Any:
    """`target[i] = keep * target[i] + scale * source[j]`"""

    def write(code: _Code, keep: Any, target: Any, i: Any, scale: Any, source: Any, j: Any) -> None:
        keep, scale = code.spread(keep), code.spread(scale)
        for mine, other in code.lines(target, code.row(target, i), code.row(source, j)):
            kept = code.times(keep, code.load(mine))
            code.store(code.plus(kept, scale, code.load(other)), mine)

    return _operation(write, keep, target, i, scale, source, j)


@intrinsic
def dots(_: Any, source: Any, i: Any, others: Any, picks: Any, scores: Any) -> Any:
    """`scores[k] = source[i] @ others[picks[k]]`, for a group."""

    def write(code: _Code, source: Any, i: Any, others: Any, picks: Any, scores: Any) -> None:
        rows = [code.row(others, code.load(pick)) for pick in code.group(picks)]
        sums = [code.variable() for _ in rows]
        for mine, *theirs in code.lines(source, code.row(source, i), *rows):
            line = code.load(mine)
            for total, other in zip(sums, theirs, strict=True):
                code.store(code.plus(code.load(total), line, code.load(other)), total)
        for total, score in zip(sums, code.group(scores), strict=True):
            code.store(code.across(code.load(total)), score)

    return _operation(write, source, i, others, picks, scores)


@intrinsic
def exchange(_: Any, source: Any, i: Any, j: Any, others: Any, picks: Any, steps: Any) -> Any:
    """For a group, add `steps[k] * source[i]` to `others[picks[k]]`, and `steps[k]` times what
    that row held to `source[j]`."""

    def write(
        code: _Code, source: Any, i: Any, j: Any, others: Any, picks: Any, steps: Any
    ) -> None:
        rows = [code.row(others, code.load(pick)) for pick in code.group(picks)]
        scales = [code.spread(code.load(step)) for step in code.group(steps)]
        ends = code.row(source, i), code.row(source, j)
        for mine, change, *theirs in code.lines(source, *ends, *rows):
            line, total = code.load(mine), code.load(change)
            for scale, other in zip(scales, theirs, strict=True):
                old = code.load(other)
                total = code.plus(total, scale, old)
                code.store(code.plus(old, scale, line), other)
            code.store(total, change)

    return _operation(write, source, i, j, others, picks, steps)


def _operation(write: Callable[..., None], *kinds: Any) -> Any:
    """What an intrinsic returns. `write` gets arrays as structures, and numbers as values."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        write(_Code(builder), *values)
        return context.get_dummy_value()

    widened = {types.Integer: types.int64, types.Float: types.float32}
    plain = map(types.unliteral, kinds)
    return types.void(*(widened.get(type(kind), kind) for kind in plain)), generate


class _Code:
    """Writes LLVM instructions on whole lines."""

    def __init__(self, builder: Any) -> None:
        from llvmlite import ir
        from numba.core import cgutils

        self.ir, self.tools, self.builder = ir, cgutils, builder
        self.load, self.store = builder.load, builder.store
        self.line, self.index = ir.VectorType(ir.FloatType(), LINE), ir.IntType(64)

    def row(self, rows: Any, index: Any) -> Any:
        first = self.builder.mul(index, self.builder.extract_value(rows.shape, 1))
        return self.builder.bitcast(self.builder.gep(rows.data, [first]), self.line.as_pointer())

    def group(self, array: Any) -> list[Any]:
        return [self.builder.gep(array.data, [self.index(k)]) for k in range(GROUP)]

    def lines(self, rows: Any, *starts: Any) -> Any:
        """The body of a `for` over this becomes a loop over the lines of some rows."""
        count = self.builder.udiv(self.builder.extract_value(rows.shape, 1), self.index(LINE))
        self.builder.assume(self.builder.icmp_signed(">", count, self.index(0)))
        with self.tools.for_range(self.builder, count) as loop:
            yield [self.builder.gep(start, [loop.index]) for start in starts]

    def variable(self) -> Any:
        return self.tools.alloca_once_value(self.builder, self.line(None))

    def spread(self, number: Any) -> Any:
        first = self.builder.insert_element(self.line(None), number, self.index(0))
        everywhere = self.ir.VectorType(self.ir.IntType(32), LINE)(None)
        return self.builder.shuffle_vector(first, first, everywhere)

    def times(self, left: Any, right: Any) -> Any:
        return self.builder.fmul(left, right, flags=["fast"])

    def plus(self, total: Any, left: Any, right: Any) -> Any:
        return self.builder.fadd(total, self.times(left, right), flags=["contract", "nsz"])

    def across(self, line: Any) -> Any:
        """The sum of a line's numbers."""
        number = self.line.element
        kind = self.ir.FunctionType(number, [number, self.line])
        name = f"llvm.vector.reduce.fadd.v{LINE}f32"
        function = self.tools.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, [number(0), line], fastmath=["fast"])
