"""Linear SVMs by dual coordinate descent (Hsieh et al. 2008), many at once.

The problem is LinearSVC's: squared hinge loss, one class against the rest, and a bias that is
regularised like a weight. A comparison solves it for every class at every cost on the same rows,
so each problem gets one lane of a vector: a feature's weights fill one cache line, and one pass
over the documents advances sixteen problems. Nothing is shared between calls, so threads cannot
change a result. It is here for speed: LinearSVC would solve them one by one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reprkit.arrays import Array, Flags, Ids, Ints, aligned_rows
from reprkit.compiled import kernel, prefetch
from reprkit.experiments.tasks.svm_lanes import LANES, add_scaled, load, store

TOLERANCE = 0.02  # on the duality gap, as a share of the objective
MOST_PASSES = 200
_AHEAD = 24
_WORK, _SLOPES, _ALPHAS = range(3)  # rows of the scratch space


def solve(
    X: Any, y: Ints, classes: Array, costs: Array, seed: int, tolerance: float = TOLERANCE
) -> Iterator[Array]:
    """Weights that tell `classes[i]` from the rest at `costs[i]`, in blocks of columns.

    `X` is a float32 CSR matrix. The last row of each block is the bias.
    """
    rows = X.data, X.indices.astype(np.int32, copy=False), X.indptr.astype(np.int64)
    for start in range(0, len(classes), LANES):
        lanes = slice(start, start + LANES)
        signs = np.zeros((len(y), LANES), np.float32)  # a lane without a problem stays at zero
        signs[:, : len(classes[lanes])] = np.where(y[:, None] == classes[lanes], 1, -1)
        damping = np.resize(0.5 / costs[lanes], LANES).astype(np.float32)
        weights = _solve_lanes(rows, X.shape[1], signs, damping, seed, tolerance)
        yield weights[:, : len(classes[lanes])]


def _solve_lanes(
    rows: tuple[Array, Ids, Ints],
    width: int,
    signs: Array,
    damping: Array,
    seed: int,
    tolerance: float,
) -> Array:
    weights, alphas = aligned_rows(width + 1, LANES), aligned_rows(len(signs), LANES)
    scratch = aligned_rows(3, LANES)
    norms = np.zeros(len(signs), np.float32)
    _square_rows(rows[0], rows[2], norms)
    random, active = np.random.default_rng(seed), np.ones(len(signs), bool)
    for number in range(1, MOST_PASSES + 1):
        scratch[:] = 0
        order = random.permutation(np.flatnonzero(active))
        _descend(*rows, norms, signs, damping, order, alphas, weights, scratch, active)
        # Near the optimum the gap is C times the squared slopes, and the objective half the alphas.
        close = (scratch[_SLOPES] <= tolerance * damping * scratch[_ALPHAS]).all()
        if close and len(order) == len(signs):
            break
        if close or number.bit_count() == 1:  # wake the resting documents, ever more rarely
            active[:] = True
    return weights


@kernel
def _square_rows(data: Array, offsets: Ints, norms: Array) -> None:
    for row in range(len(norms)):
        total = 1.0  # for the bias
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += data[at] * data[at]
        norms[row] = total


@kernel
def _descend(
    data: Array, indices: Ids, offsets: Ints, norms: Array, signs: Array, damping: Array,
    order: Ints, alphas: Array, weights: Array, scratch: Array, active: Flags,
) -> None:  # fmt: skip
    """One pass over the documents, which adds up each lane's squared slopes and its alphas.

    A document that lies beyond the margin in every lane is left to rest.
    """
    bias, last = len(weights) - 1, np.uint64(len(indices) - 1)
    for number in range(len(order)):
        row = np.uint64(order[number])
        first, stop = np.uint64(offsets[row]), np.uint64(offsets[row + np.uint64(1)])
        margins = load(weights, bias)
        for at in range(first, stop):
            prefetch(weights, np.int64(indices[min(at + np.uint64(_AHEAD), last)]) * LANES)
            margins = add_scaled(margins, load(weights, indices[at]), data[at])
        store(scratch, _WORK, margins)
        norm, moved, near = norms[row], False, False
        for lane in range(LANES):
            sign, alpha = signs[row, lane], alphas[row, lane]
            slope = sign * (scratch[_WORK, lane] - sign) + damping[lane] * alpha
            curvature = norm + damping[lane]
            step = max(-slope / curvature, -alpha)
            alphas[row, lane] = alpha + step
            scratch[_WORK, lane] = step * sign
            scratch[_SLOPES, lane] += (step * curvature) * (step * curvature)
            scratch[_ALPHAS, lane] += alpha
            moved |= step != 0
            near |= (sign != 0) & (slope < 0.05)
        active[row] = moved | near
        if moved:
            steps = load(scratch, _WORK)
            store(weights, bias, add_scaled(load(weights, bias), steps, 1.0))
            for at in range(first, stop):
                column = indices[at]
                store(weights, column, add_scaled(load(weights, column), steps, data[at]))
