"""The randomized SVD of Halko, Martinsson and Tropp (2011), with scikit-learn's result.

It is faster than scikit-learn's because the sparse products run in threads, and each round
normalises only the matrix's shorter side.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from reprkit.arrays import Floats
from reprkit.threads import in_threads

SPARE = 10  # directions that are followed besides those asked for
_COLUMNS = 28  # of a dense factor at a time


def randomized_svd(rows: Any, rank: int, iterations: int, seed: int) -> tuple[Floats, Floats]:
    """A sparse matrix's largest singular values, and a column for each one's right vector."""
    from scipy import linalg

    wide = rows.shape[0] < rows.shape[1]
    tall = rows.T.tocsr() if wide else rows
    basis = np.random.RandomState(seed).normal(size=(tall.shape[1], rank + SPARE))
    with _thread_pools().limit(limits=1, user_api="blas"):  # or the last digits would vary
        for _ in range(iterations):
            basis = _by_columns(lambda some: tall.T @ (tall @ some), basis)
            basis = linalg.lu(basis, permute_l=True, check_finite=False)[0]
        basis = _orthonormal(_by_columns(tall.dot, basis))
        short, strengths, turn = linalg.svd(_by_columns(tall.T.dot, basis), full_matrices=False)
        return strengths[:rank], basis @ turn[:rank].T if wide else short[:, :rank]


def _orthonormal(basis: Floats) -> Floats:
    """Far faster than a QR of so tall a matrix. The second round removes the first's error."""
    for _ in range(2):
        squares, turn = np.linalg.eigh(basis.T @ basis)
        kept = squares > 1e-15 * squares[-1]
        basis = basis @ (turn[:, kept] / np.sqrt(squares[kept]))
    return basis


def _by_columns(product: Callable[[Floats], Floats], factor: Floats) -> Floats:
    parts = np.split(factor, range(_COLUMNS, factor.shape[1], _COLUMNS), axis=1)
    return np.hstack(list(in_threads(product, parts, None if factor.size > 20_000 else 1)))


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
