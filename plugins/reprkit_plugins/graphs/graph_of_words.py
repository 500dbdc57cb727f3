from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from reprkit import Graphs, Range, Step, Strings, StringTable, Tally, Tokens, hookimpl
from reprkit.arrays import Array, Floats
from reprkit.strings import sort_order
from reprkit_plugins.counting.term_tally import tally_terms
from reprkit_plugins.graphs.compiled_measures import neighbor_sums
from reprkit_plugins.graphs.windows import WIDEST_WINDOW, link_words
from reprkit_plugins.weighting.normalize import normalize_rows
from reprkit_plugins.weighting.tfidf import inverse_frequencies


class GraphOfWords(Step):
    """A graph per document: its words are the nodes, and each has an edge to those that follow.

    Windows stop at the end of a sentence, and a gap takes up a place in them.
    """

    bridge = True
    order = "alphabetical"

    window: Annotated[int, Range(1, WIDEST_WINDOW)] = 3
    """How many following tokens a token is tied to. Papers that count the token itself say 4."""
    directed: bool = True
    """Whether an edge runs from the earlier word to the later one, or has no direction."""
    weight: Literal["count", "binary", "distance", "inverse_distance", "neighbors", "tfidf"] = (
        "count"
    )
    """An edge weighs its pairs of positions, 1, their smallest distance, their sum of 1 / distance,
    or the sum of its two words' numbers of neighbours or TF-IDF weights."""
    self_loops: bool = False
    """Whether a word that recurs within the window has an edge to itself."""

    terms_: Strings
    idf_: Floats

    @property
    def learns(self) -> bool:
        return self.weight == "tfidf"

    def tally(self, tokens: Tokens) -> Tally:
        return tally_terms(tokens)

    def learn(self, tally: Tally) -> None:
        self.terms_ = tally.terms.take(sort_order(tally.terms))  # or they would replay the corpus
        tally = tally.aligned(self.terms_)
        self.idf_ = inverse_frequencies("sklearn", tally.totals["documents"], tally.sums["df"])

    def transform(self, tokens: Tokens) -> Graphs:
        shape = self.window, self.directed, self.self_loops
        if self.weight in ("count", "distance", "inverse_distance"):
            return link_words(tokens, *shape, self.weight)
        graphs = link_words(tokens, *shape)
        if self.weight == "binary":
            return graphs.with_weights(1)
        per_node: Array = (
            self._tfidf(graphs)
            if self.weight == "tfidf"
            else neighbor_sums(graphs, np.ones(len(graphs.nodes), np.int64))
        )
        return graphs.with_weights(per_node[graphs.sources] + per_node[graphs.targets])

    def _tfidf(self, graphs: Graphs) -> Floats:
        """What `count` and `tfidf` give by default, where an unknown word has no weight."""
        ids = self._table.find(graphs.types)
        idf = np.zeros(len(ids))
        idf[ids >= 0] = self.idf_[ids[ids >= 0]]
        weights: Floats = graphs.counts * idf[graphs.nodes]
        normalize_rows(weights, graphs.offsets, "l2")
        return weights

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.terms_)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"graph_of_words": GraphOfWords}
