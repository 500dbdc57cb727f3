"""The largest dot products of queries with documents, exactly, without holding them all.

Rare terms have posting lists, which are added into a row of scores. Common terms, and so every
column of a dense matrix, lie in a table and are added a block of documents at a time. Most blocks
are skipped: by the Cauchy-Schwarz inequality, a document gains no more from the table than its
norm there times the query's. Documents lie in falling order of that norm, which keeps it tight.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reprkit.arrays import Array, Flags, Ids, Ints, aligned_rows, cleared, offsets_of
from reprkit.compiled import kernel, lowest_bit, prefetch
from reprkit.search.blocks import BLOCK, RUN, add_columns, add_run, largest
from reprkit.threads import in_threads, thread_count

COMMON = 24
"""A term is common if more than one document in so many holds it."""
TILE_CELLS, TILE_BLOCKS = 1 << 19, 128
"""The most of the table that all queries visit before they go on, so that it stays in the cache."""

_END = 2**32 - 1  # a run of these closes each posting list
_MARGIN = 1.001  # keeps a bound above the rounding errors of the sum that it bounds
_FEWEST_SCORES, _MOST_QUERIES = 1 << 21, 1024  # for one job of a thread


class Rows(NamedTuple):
    """The three arrays of a CSR matrix, with float32 values."""

    data: Array
    columns: Ids
    offsets: Ints


class Postings:
    """Documents, arranged by term."""

    def __init__(self, documents: Rows, width: int) -> None:
        self.size = len(documents.offsets) - 1
        frequencies, norms = cleared(width), np.empty(self.size, np.float32)
        _count(documents.columns, frequencies)
        common = frequencies * COMMON > self.size
        _measure(*documents, common, norms)
        self.order = np.argsort(-norms)
        self.norms = norms[self.order[::BLOCK]]
        starts = offsets_of(np.where(common, 0, frequencies + RUN))
        # Where a term's postings start or, with its bits flipped, its place in a block's cells.
        self.places = np.where(common, ~((np.cumsum(common) - 1) * BLOCK), starts[:-1])
        self.postings = np.full(starts[-1], _END, np.uint32), np.empty(starts[-1], np.float32)
        self.table = aligned_rows(len(self.norms), int(common.sum()) * BLOCK)
        _invert(*documents, self.order, self.places.copy(), *self.postings, self.table)

    def top(
        self, queries: Rows, count: int, least: float, threads: int | None
    ) -> tuple[Ints, Array]:
        """Each query's best rows and their scores, of those that reach `least` and are not 0.

        Ties go to the earlier row. Places that are left over hold the row -1 and the score 0.
        """
        total = len(queries.offsets) - 1
        rows = np.full((total, count), self.size)
        scores = np.full((total, count), least, np.float32)
        blocks = min(TILE_CELLS // (self.table.shape[1] + 1) + 1, TILE_BLOCKS, len(self.norms))

        def run(job: tuple[int, int]) -> None:
            first, last = job
            offsets = queries.offsets[first : last + 1]
            size = offsets[-1] - offsets[0] + 1
            terms = np.empty(size, np.int64), np.empty(size, np.float32)
            bounds = np.empty(2 * len(offsets) - 1, np.int64)
            norms = np.empty(last - first, np.float32)
            _split(queries.data, queries.columns, offsets, self.places, *terms, bounds, norms)
            documents = *self.postings, self.table, self.norms, self.order
            tile, best = aligned_rows(blocks, BLOCK).ravel(), (rows[first:last], scores[first:last])
            _search(*terms, bounds, norms, *documents, tile, *best)

        if count and self.size:
            share = min(total // (4 * thread_count(threads)), _MOST_QUERIES)
            step = max(share, _FEWEST_SCORES // self.size, 1)
            list(in_threads(run, pairwise([*range(0, total, step), total]), threads))
        missing = rows == self.size
        rows[missing], scores[missing] = -1, 0
        return rows, scores


@kernel
def _count(columns: Ids, frequencies: Ints) -> None:
    for at in range(len(columns)):
        frequencies[np.uint64(columns[at])] += 1


@kernel
def _measure(data: Array, columns: Ids, offsets: Ints, common: Flags, norms: Array) -> None:
    for row in range(len(norms)):
        squares = 0.0
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            squares += np.float64(data[at]) ** 2 * common[np.uint64(columns[at])]
        norms[row] = np.sqrt(squares)


@kernel
def _invert(
    data: Array, columns: Ids, offsets: Ints, order: Ints, places: Ints,
    documents: Array, weights: Array, table: Array,
) -> None:  # fmt: skip
    for document, row in enumerate(order):
        cells = table[document // BLOCK, document % BLOCK :]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term = np.uint64(columns[at])
            place = places[term]
            if place < 0:
                cells[~place] = data[at]
            else:
                documents[place], weights[place] = document, data[at]
                places[term] += 1


@kernel
def _split(
    data: Array, columns: Ids, offsets: Ints, term_places: Ints,
    places: Ints, factors: Array, bounds: Ints, norms: Array,
) -> None:  # fmt: skip
    """List each query's rare terms, then its common ones, and find its norm over the latter."""
    count = bounds[0] = 0
    for query in range(len(norms)):
        squares = 0.0
        for common in range(2):
            for at in range(offsets[query], offsets[query + 1]):
                place = term_places[columns[at]]
                places[count], factors[count] = ~place if common else place, data[at]
                wanted = ((place < 0) == common) & (data[at] != 0)
                squares += np.float64(data[at]) ** 2 * (wanted & common)
                count += wanted
            bounds[2 * query + common + 1] = count
        norms[query] = np.sqrt(squares) * _MARGIN


@kernel
def _search(
    places: Ints, factors: Array, bounds: Ints, query_norms: Array,
    documents: Array, weights: Array, table: Array, norms: Array, order: Ints,
    tile: Array, best_rows: Ints, best_scores: Array,
) -> None:  # fmt: skip
    for start in range(0, len(norms), len(tile) // BLOCK):
        end = min(start + len(tile) // BLOCK, len(norms))
        first, last = np.uint64(start * BLOCK), np.uint64(end * BLOCK)
        for query in range(len(query_norms)):
            rare = range(bounds[2 * query], bounds[2 * query + 1])
            for term in rare:
                prefetch(documents, places[term])
                prefetch(weights, places[term])
            for term in rare:
                at, factor = np.uint64(places[term]), factors[term]
                while documents[at + np.uint64(RUN - 1)] < last:
                    add_run(tile, first, documents, at, weights, factor)
                    at += np.uint64(RUN)
                while documents[at] < last:
                    tile[documents[at] - first] += factor * weights[at]
                    at += np.uint64(1)
                places[term] = at  # where the next tile goes on

            common = slice(bounds[2 * query + 1], bounds[2 * query + 2])
            columns, multiples, norm = places[common], factors[common], query_norms[query]
            rows, scores = best_rows[query], best_scores[query]
            for block in range(start, end):
                cell = (block - start) * BLOCK
                if largest(tile, cell) + norm * norms[np.uint64(block)] >= scores[0]:
                    lanes = add_columns(tile, cell, table[block], columns, multiples, scores[0])
                    while lanes:
                        lane = lowest_bit(lanes)
                        lanes &= lanes - np.uint64(1)
                        score = tile[cell + lane]
                        if score != 0:  # the last block is padded with zeros
                            row = order[block * BLOCK + lane]
                            if _worse(scores[0], rows[0], score, row):
                                _replace_worst(rows, scores, len(rows), row, score)
                for lane in range(BLOCK):
                    tile[np.uint64(cell + lane)] = 0

    for query in range(len(query_norms)):  # heapsort
        rows, scores = best_rows[query], best_scores[query]
        for size in range(len(rows) - 1, 0, -1):
            row, score = rows[size], scores[size]
            rows[size], scores[size] = rows[0], scores[0]
            _replace_worst(rows, scores, size, row, score)


@kernel
def _replace_worst(rows: Ints, scores: Array, size: int, row: int, score: float) -> None:
    """In a heap whose root has the lowest score and, among equals, the last row."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _worse(scores[child + 1], rows[child + 1], scores[child], rows[child])
        if not _worse(scores[child], rows[child], score, row):
            break
        rows[at], scores[at] = rows[child], scores[child]
        at = child
    rows[at], scores[at] = row, score


@kernel
def _worse(score: float, row: int, other_score: float, other_row: int) -> bool:
    return (score < other_score) | ((score == other_score) & (row > other_row))
