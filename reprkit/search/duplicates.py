"""Groups of near-copies."""

from collections.abc import Sequence

import numpy as np

from reprkit.arrays import Ints
from reprkit.batches import Matrix
from reprkit.search.ranker import Ranker

_FIRST_COUNT, _GROWTH = 8, 16
_MOST_LINKS = 1 << 22  # that are held at once
_ROUNDING = 1e-5  # by which the float32 cosine of two copies may fall short of 1


def near_copies(
    texts: Sequence[str], matrix: Matrix, threshold: float, threads: int | None = None
) -> list[Ints]:
    """The groups of rows that cosines of `threshold` or more link, directly or through others.

    `matrix` has a row for each of `texts`. Groups, and the rows in each, are in their order.
    """
    values, size = matrix.values, len(matrix)
    ranker = Ranker(values, matrix.branches, threads=threads)
    first: dict[str, int] = {}  # links equal texts even if they have no terms, as ":)" has none
    groups = np.array([first.setdefault(t, r) if t.strip() else r for r, t in enumerate(texts)])
    asking, count = np.arange(size), _FIRST_COUNT
    while len(asking):
        unfinished = []
        for rows in np.array_split(asking, len(asking) * count // _MOST_LINKS + 1):
            found, scores = ranker.top(values[rows], count, threshold * (1 - _ROUNDING))
            groups = _linked(groups, rows[np.nonzero(found >= 0)[0]], found[found >= 0])
            # A full list may go on, but a copy of an earlier row has no links that the row lacks.
            is_copy = ((found < rows[:, None]) & (scores > 1 - _ROUNDING)).any(axis=1)
            unfinished.append(rows[(found[:, -1] >= 0) & ~is_copy])
        asking, count = np.concatenate(unfinished), min(count * _GROWTH, size + 1)
        # Links run both ways, so the others find all those of the group that has most to ask.
        asking = asking[groups[asking] != np.bincount(groups[asking], minlength=1).argmax()]
    shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
    shared = shared[np.argsort(groups[shared], kind="stable")]
    starts = np.flatnonzero(np.diff(groups[shared], prepend=-1))
    return sorted(np.split(shared, starts)[1:], key=min)


def _linked(groups: Ints, rows: Ints, others: Ints) -> Ints:
    """Each row's group, once each of `rows` has joined the group of one of `others`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = np.ones(len(rows), bool), (groups[rows], groups[others])
    merged: Ints = connected_components(coo_array(links, (len(groups),) * 2), directed=False)[1]
    return merged[groups]
