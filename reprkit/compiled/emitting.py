"""What intrinsics share in writing LLVM's code."""

from typing import Any, NamedTuple


class Call(NamedTuple):
    """One use of an intrinsic, as numba describes it."""

    context: Any
    builder: Any
    signature: Any
    arguments: Any

    def array(self, place: int) -> Any:
        """The array that is passed at a place."""
        kind = self.context.make_array(self.signature.args[place])
        return kind(self.context, self.builder, self.arguments[place])

    def address(self, place: int, kind: Any) -> Any:
        """A pointer to a `kind` in that array, at the index that is passed after it."""
        element = self.builder.gep(self.array(place).data, [self.arguments[place + 1]])
        return self.builder.bitcast(element, kind.as_pointer())

    def checked_address(self, place: int, kind: Any) -> Any:
        """The same in an array of bytes, all of which are checked if numba checks bounds."""
        from numba.core import cgutils

        if self.context.enable_boundscheck:
            first, length = self.arguments[place + 1], self.array(place).nitems
            last = self.builder.add(first, first.type(self.context.get_abi_sizeof(kind) - 1))
            for byte in first, last:
                cgutils.do_boundscheck(self.context, self.builder, byte, length)
        return self.address(place, kind)

    def function(self, name: str, gives: Any, *values: Any) -> Any:
        """Call one of LLVM's or Python's own functions."""
        from llvmlite import ir
        from numba.core import cgutils

        kind = ir.FunctionType(gives, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)
