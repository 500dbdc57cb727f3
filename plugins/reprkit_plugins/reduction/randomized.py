"""The randomized SVD of Halko, Martinsson and Tropp (2011), with scikit-learn's result.

It is faster than scikit-learn's because the sparse products run in threads, and each round
normalises only the matrix's shorter side.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from reprkit import kernel
from reprkit.arrays import Array, Floats
from reprkit.threads import in_threads

SPARE = 10  # directions that are followed besides those asked for
_COLUMNS = 32  # of a dense factor at a time


def randomized_svd(rows: Any, rank: int, iterations: int, seed: int) -> tuple[Floats, Floats]:
    """A sparse matrix's largest singular values, and a column for each one's right vector."""
    wide = rows.shape[0] < rows.shape[1]
    scale = np.abs(rows.data).max()  # divided out, so that no square overflows or vanishes
    tall = (rows.T.tocsr() if wide else rows) / scale
    basis = np.random.RandomState(seed).normal(size=(tall.shape[1], rank + SPARE))
    with _thread_pools().limit(limits=1, user_api="blas"):  # or the last digits would vary
        for _ in range(iterations):
            basis = _orthonormal(_by_columns(functools.partial(_times_gram, tall), basis))
        images = _by_columns(tall.dot, basis)
        whitening = _whitening(images)  # `images @ whitening` is the Q of the longer side
        projected = _by_columns(functools.partial(_times_gram, tall), basis) @ whitening
        U, S, Vh = np.linalg.svd(projected, full_matrices=False)
        return scale * S[:rank], images @ (whitening @ Vh[:rank].T) if wide else U[:, :rank]


def _whitening(columns: Floats) -> Floats:
    """What makes columns orthonormal. It is precise, as the rounds have left them nearly so."""
    gram = columns.T @ columns
    lengths = np.sqrt(gram.diagonal())
    inverse = np.divide(
        1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-14 * lengths.max()
    )
    squares, vectors = np.linalg.eigh(gram * np.outer(inverse, inverse))
    kept = squares > 1e-12
    whitening: Floats = inverse[:, None] * vectors[:, kept] / np.sqrt(squares[kept])
    return whitening


def _orthonormal(columns: Floats) -> Floats:
    """The Q of a QR. LAPACK's recursive routine is the fast one for a tall matrix."""
    from scipy.linalg import lapack

    size = min(columns.shape)
    reflectors, factor, _ = lapack.dgeqrt(size, columns)
    identity = np.eye(len(columns), size, order="F")
    basis: Floats = lapack.dgemqrt(reflectors[:, :size], factor, identity, overwrite_c=True)[0]
    return basis


def _times_gram(tall: Any, factor: Floats) -> Floats:
    """`tall.T @ tall @ factor`, without the long matrix in between."""
    factor, product = np.ascontiguousarray(factor), np.zeros(factor.shape)
    _add_gram(tall.data, tall.indices, tall.indptr, factor, np.empty(factor.shape[1]), product)
    return product


@kernel
def _add_gram(
    data: Floats, columns: Array, offsets: Array, factor: Floats, image: Floats, product: Floats
) -> None:
    for row in range(len(offsets) - 1):
        image[:] = 0
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            value, column = data[at], np.uint64(columns[at])
            for lane in range(len(image)):
                image[lane] += value * factor[column, lane]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            value, column = data[at], np.uint64(columns[at])
            for lane in range(len(image)):
                product[column, lane] += value * image[lane]


def _by_columns(product: Callable[[Floats], Floats], factor: Floats) -> Floats:
    parts = np.split(factor, range(_COLUMNS, factor.shape[1], _COLUMNS), axis=1)
    return np.hstack(list(in_threads(product, parts, None if factor.size > 20_000 else 1)))


@functools.cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 - its BLAS must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
