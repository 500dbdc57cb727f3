"""Linear SVMs and ridge regression, by dual coordinate descent (Hsieh et al. 2008).

The SVM's problem is LinearSVC's: squared hinge loss, one class against the rest, and a bias that
is regularised like a weight. Ridge regression is the same without the hinge. Each class gets one
lane of a vector, so one pass over the documents advances many, and each cost starts from the
solution of the one before. Nothing is shared between calls, so threads cannot change a result.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from reprkit.arrays import LINE, Array, Flags, Ids, Ints, aligned_rows
from reprkit.compiled import kernel, prefetch
from reprkit.heads.lanes import any_positive, load, positive_part, store
from reprkit.heads.linear import Linear, Merged
from reprkit.heads.scaling import Rows
from reprkit.threads import in_threads

TOLERANCE = 0.03  # on the duality gap, as a share of the objective
MOST_PASSES = 200
_WIDTHS = (1, 4, 8, 16, 24)
_BIAS, _DUAL_SUM, _OBJECTIVE, _SLOPES, _LIMIT = range(5)  # rows of a block's totals


def solve(
    rows: Rows,
    targets: Array,
    costs: Sequence[float],
    seed: int,
    hinge: bool = True,
    tolerance: float = TOLERANCE,
) -> Linear:
    """Weights for each cost and each column of `targets`, which with the hinge are -1 and 1.

    The memory of `rows` is taken over.
    """
    merged = Merged.of(rows)
    norms = np.empty(rows.height, np.float32)
    _square_rows(merged.rows.data, merged.rows.offsets, norms)
    outputs = targets.shape[1]
    # A small problem is solved more exactly, as that takes no time and each document counts.
    tolerance = min(tolerance, 1e-4 + 1e-8 * len(rows.data) * outputs)
    width = next((width for width in _WIDTHS if width >= outputs), LINE)
    weights = np.empty((merged.rows.width, len(costs), outputs), np.float32)
    bias = np.empty((len(costs), outputs), np.float32)
    # Rare classes share a block, in which most documents then have nothing to add.
    places = np.argsort(-(targets > 0).sum(axis=0), kind="stable")
    for start in range(0, outputs, width):
        part = places[start : start + width]
        block = _Block(merged.rows, norms, targets[:, part], width, hinge, seed)
        for at in np.argsort(costs):
            block.solve(costs[at], tolerance)
            _copy_columns(block.weights, weights, at, part)
            bias[at, part] = block.totals[_BIAS, : len(part)]
    return merged.linear(weights, bias)


class _Block:
    """The problems that share a vector. A lane without a problem stays at zero."""

    def __init__(
        self, rows: Rows, norms: Array, targets: Array, width: int, hinge: bool, seed: int
    ) -> None:
        self.rows, self.norms, self.hinge, self.shape = rows, norms, hinge, (0,) * width
        self.weights, self.duals, self.targets, self.totals = (
            aligned_rows(1, count * width)[0, : count * width].reshape(count, width)
            for count in (rows.width, rows.height, rows.height, 5)
        )
        self.targets[:, : targets.shape[1]] = targets
        self.random = np.random.default_rng(seed)
        # A bias that took each step in full would tie all documents together, and slow them down.
        # It takes this share, and is drawn to the sum of the duals: the method of multipliers.
        self.bias_rate = 0.1 * float(np.median(norms)) + 0.5 / rows.height

    def solve(self, cost: float, tolerance: float) -> None:
        """Pass over all documents, then over those that are still far off, and so on."""
        totals, damping, size = self.totals, 0.5 / cost, self.rows.height
        active, visits, last_full = np.ones(size, bool), 0, 0
        for _ in in_threads(int, itertools.count(), 1):  # which lets Ctrl-C end a worker
            order = np.flatnonzero(active)
            self.random.shuffle(order)
            full = len(order) == size
            # A full pass may be the last. Steps that fade keep its last documents from deciding.
            fade = 0.9 / size if full and visits else 0.0
            totals[_SLOPES] = 0
            totals[_LIMIT] = 2 * tolerance * damping * totals[_OBJECTIVE] / size
            _descend(
                *self.rows[:3], self.norms, self.targets, self.hinge, damping, self.bias_rate, fade,
                order, self.shape, self.duals, self.weights, totals, active,
            )  # fmt: skip
            visits += len(order)
            last_full = visits if full else last_full
            lag = totals[_DUAL_SUM] - totals[_BIAS]
            totals[_BIAS] += self.bias_rate * lag
            # Twice the duality gap, near the optimum, and twice the objective.
            gap = totals[_SLOPES].sum() / damping + full * (lag * lag).sum()
            close = gap <= tolerance * totals[_OBJECTIVE].sum()
            if (close and full) or visits >= MOST_PASSES * size:
                return
            if close or visits > last_full + 4 * size:
                active[:] = True


@kernel
def _copy_columns(source: Array, weights: Array, at: int, part: Ints) -> None:
    for row in range(len(source)):
        for lane in range(len(part)):
            weights[row, at, np.uint64(part[lane])] = source[row, lane]


@kernel
def _square_rows(data: Array, offsets: Ints, norms: Array) -> None:
    for row in range(len(norms)):
        total = 0.0
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += data[at] * data[at]
        norms[row] = total


@kernel
def _descend(
    data: Array, indices: Ids, offsets: Ints, norms: Array, targets: Array, hinge: bool,
    damping: float, bias_rate: float, fade: float, order: Ints, shape: tuple[int, ...],
    duals: Array, weights: Array, totals: Array, active: Flags,
) -> None:  # fmt: skip
    """One pass. A document stays active if its squared slope exceeds the limit in some lane."""
    for number in range(len(order)):
        if number + 2 < len(order):  # the rows come in random order, so ask for the next in time
            row = order[number + 1]
            prefetch(offsets, order[number + 2])
            prefetch(duals, row * len(shape))
            prefetch(targets, row * len(shape))
            for line in range(offsets[row], min(offsets[row + 1], offsets[row] + 4 * LINE), LINE):
                prefetch(data, line)
                prefetch(indices, line)
        row = order[number]
        first, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        margins = load(totals, _BIAS, shape)
        for at in range(first, stop):
            margins = margins + load(weights, indices[at], shape) * data[at]
        target, dual = load(targets, row, shape), load(duals, row, shape)
        curvature = norms[row] + bias_rate + damping
        best = dual - (margins - target + dual * damping) * (1 / curvature)
        if hinge:
            best = positive_part(best * target) * target
        slopes = (best - dual) * (best - dual) * curvature**2
        active[row] = any_positive(slopes - load(totals, _LIMIT, shape))
        if any_positive(slopes):
            step = (best - dual) * (1 - fade * number)
            store(duals, row, dual + step)
            store(totals, _BIAS, load(totals, _BIAS, shape) + step * bias_rate)
            store(totals, _DUAL_SUM, load(totals, _DUAL_SUM, shape) + step)
            store(totals, _OBJECTIVE, load(totals, _OBJECTIVE, shape) + step * target)
            store(totals, _SLOPES, load(totals, _SLOPES, shape) + slopes)
            for at in range(first, stop):
                column = indices[at]
                store(weights, column, load(weights, column, shape) + step * data[at])
