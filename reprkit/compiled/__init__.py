"""Compiled loops: the `kernel` decorator, and the machine operations that kernels may call."""

from reprkit.compiled.gathering import gather
from reprkit.compiled.kernel import compile_seconds, intrinsic, kernel
from reprkit.compiled.lanes import (
    LANES,
    bytes_equal,
    bytes_with,
    copy_lanes,
    equal_lanes,
    hash_lanes,
)
from reprkit.compiled.machine import count_bits, lowest_bit, prefetch, store_word

__all__ = [
    "LANES",
    "bytes_equal",
    "bytes_with",
    "compile_seconds",
    "copy_lanes",
    "count_bits",
    "equal_lanes",
    "gather",
    "hash_lanes",
    "intrinsic",
    "kernel",
    "lowest_bit",
    "prefetch",
    "store_word",
]
