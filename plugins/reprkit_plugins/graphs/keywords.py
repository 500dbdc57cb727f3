from typing import Annotated, Literal

import numpy as np

from reprkit import Graphs, Range, Step, Tokens, hookimpl
from reprkit.arrays import Array, lengths_of, offsets_of
from reprkit_plugins.graphs.columns import as_tokens
from reprkit_plugins.graphs.measures import measure_nodes

Method = Literal["core_rank", "main_core", "textrank"]
_MEASURES = {"core_rank": "core_rank", "main_core": "core_number", "textrank": "pagerank"}


class Keywords(Step):
    """Each document's most central words, best first (Tixier, Malliaros and Vazirgiannis 2016).

    A tie goes to the more frequent word, and then to the earlier one.
    """

    method: Method = "core_rank"
    """Rank by the sum of the neighbours' core numbers, keep the words with the largest core
    number, or rank by PageRank."""
    top: Annotated[int, Range(1)] | Annotated[float, Range(0, 1)] | None = None
    """The most to keep: a number, or a share of the distinct words, rounded up. Without it, the
    whole main core, or a third of a ranking."""
    weighted: bool = False
    """Whether to use the edges' weights."""

    def transform(self, graphs: Graphs) -> Tokens:
        # Single precision, so that rounding errors do not settle a tie.
        scores = word_scores(graphs, self.method, self.weighted).astype(np.float32)
        sizes = lengths_of(graphs.offsets)
        rows = np.repeat(np.arange(len(graphs)), sizes)
        order = np.lexsort((-graphs.counts, -scores, rows))
        keep = np.arange(len(order)) - graphs.offsets[rows] < self._quotas(sizes)[rows]
        if self.method == "main_core":
            keep &= scores[order] > 0
        return as_tokens(graphs.types, graphs.nodes[order[keep]], offsets_of(keep)[graphs.offsets])

    def _quotas(self, sizes: Array) -> Array:
        if isinstance(self.top, int):
            return np.full(len(sizes), min(self.top, sizes.max(initial=0).item()))
        usual = 1 if self.method == "main_core" else 1 / 3
        quotas: Array = np.ceil(np.round(sizes * (usual if self.top is None else self.top), 6))
        return quotas


def word_scores(graphs: Graphs, method: Method, weighted: bool) -> Array:
    """A score for each node. That of `main_core` is 1 within it, and 0 outside."""
    scores = measure_nodes(graphs, _MEASURES[method], weighted)
    if method != "main_core":
        return scores
    filled = np.unique(graphs.offsets)
    largest = np.repeat(np.maximum.reduceat(scores, filled[:-1]), lengths_of(filled))
    return np.where(scores == largest, 1, 0)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"keywords": Keywords}
