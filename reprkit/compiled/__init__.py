"""Compiled loops: the `kernel` decorator, and the machine operations that kernels may call."""

from reprkit.compiled.kernel import intrinsic, kernel
from reprkit.compiled.machine import (
    bytes_with,
    count_bits,
    fold_multiply,
    load_word,
    lowest_bit,
    prefetch,
    read_pair,
    read_word,
    store_word,
)

__all__ = [
    "bytes_with",
    "count_bits",
    "fold_multiply",
    "intrinsic",
    "kernel",
    "load_word",
    "lowest_bit",
    "prefetch",
    "read_pair",
    "read_word",
    "store_word",
]
