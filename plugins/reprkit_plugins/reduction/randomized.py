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
_WEAKEST = 1e-12  # the least share of the largest square that keeps enough digits


def randomized_svd(rows: Any, rank: int, iterations: int, seed: int) -> tuple[Floats, Floats]:
    """A sparse matrix's largest singular values, and a column for each one's right vector."""
    from scipy import linalg

    wide = rows.shape[0] < rows.shape[1]
    scale = np.abs(rows.data).max()  # divided out, so that no square overflows or vanishes
    tall = (rows.T.tocsr() if wide else rows) / scale
    start = np.random.RandomState(seed).normal(size=(tall.shape[1], rank + SPARE))
    with _thread_pools().limit(limits=1, user_api="blas"):  # or the last digits would vary
        basis = _quick_basis(tall, start, iterations)
        if basis is None:
            basis = _careful_basis(tall, start, iterations)
        short, strengths, turn = linalg.svd(_by_columns(tall.T.dot, basis), full_matrices=False)
        return scale * strengths[:rank], basis @ turn[:rank].T if wide else short[:, :rank]


def _quick_basis(tall: Any, basis: Floats, iterations: int) -> Floats | None:
    """Orthonormal columns for the strongest directions, or None if squaring would lose some."""
    for _ in range(iterations):
        basis = _spread(_by_columns(lambda some: tall.T @ (tall @ some), basis))
    basis = _by_columns(tall.dot, basis)
    for _ in range(2):  # far faster than a QR. The second round removes the first's error.
        squares, turn = np.linalg.eigh(basis.T @ basis)
        if squares[0] <= _WEAKEST * squares[-1]:
            return None
        basis = basis @ (turn / np.sqrt(squares))
    return basis


def _careful_basis(tall: Any, basis: Floats, iterations: int) -> Floats:
    """The same without squaring, for a matrix of low rank or of very unequal strengths."""
    for _ in range(iterations):
        basis = _spread(_by_columns(tall.dot, basis))
        basis = _spread(_by_columns(tall.T.dot, basis))
    return np.linalg.qr(_by_columns(tall.dot, basis)).Q


def _spread(basis: Floats) -> Floats:
    """Columns with the same span that are far from parallel."""
    from scipy import linalg

    lower: Floats = linalg.lu(basis, permute_l=True, check_finite=False)[0]
    return lower


def _by_columns(product: Callable[[Floats], Floats], factor: Floats) -> Floats:
    parts = np.split(factor, range(_COLUMNS, factor.shape[1], _COLUMNS), axis=1)
    return np.hstack(list(in_threads(product, parts, None if factor.size > 20_000 else 1)))


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
