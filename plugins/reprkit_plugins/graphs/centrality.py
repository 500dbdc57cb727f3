from typing import Annotated

import numpy as np

from reprkit import Graphs, Matrix, Range, Step, Tokens, hookimpl
from reprkit.arrays import Array, offsets_of, sum_runs
from reprkit_plugins.counting.vocabulary import Vocabulary
from reprkit_plugins.graphs.columns import as_tokens, sum_columns
from reprkit_plugins.graphs.measures import (
    MAX_WORK,
    check_measure,
    measure_nodes,
    refuse_slow_measure,
)


class Centrality(Vocabulary):
    """How central each word is in its document's graph. Pruning drops columns, not nodes."""

    bridge = True
    of_words = True

    measure: str = "in_degree"
    """`in_degree`, `out_degree`, `degree`, `pagerank`, `core_number` and `core_rank` are compiled.
    `closeness`, `betweenness`, `eigenvector`, `clustering` and plugins' measures use networkx."""
    weighted: bool = False
    """Whether to use the edges' weights. Closeness and betweenness read them as lengths."""
    max_work: Annotated[int, Range(1)] = MAX_WORK
    """Refuse a graph on which networkx would take more operations. The default is some minutes."""

    def check(self) -> None:
        super().check()
        check_measure(self.measure)

    def terms_of(self, graphs: Graphs) -> Tokens:
        refuse_slow_measure(graphs, self.measure, self.max_work)  # before the rest is read
        ids = np.repeat(graphs.nodes, graphs.counts)
        return as_tokens(graphs.types, ids, offsets_of(graphs.lengths))

    def transform(self, graphs: Graphs) -> Matrix:
        words = self.as_given(as_tokens(graphs.types, graphs.nodes, graphs.offsets))
        columns = self.look_up(words)
        matrix = sum_columns(words, self.measured(graphs), columns, self.terms_, graphs.lengths)
        matrix.unknown_counts = np.zeros(len(graphs), np.int64)
        if len(matrix.data) < len(graphs.nodes):
            unknown = graphs.counts * (columns < 0)[words.ids]
            matrix.unknown_counts = sum_runs(unknown, graphs.offsets)
        return matrix

    def transform_queries(self, graphs: Graphs) -> Matrix:
        """A centrality in so small a graph as a query's says only that the word is there."""
        matrix = self.transform(graphs)
        return matrix.with_data(np.ones(len(matrix.data)))

    def explain(self, before: Graphs, after: Matrix) -> tuple[str, dict[str, str]]:
        measure = f"weighted {self.measure}" if self.weighted else self.measure
        return f"{measure} in the document's graph", {}

    def measured(self, graphs: Graphs) -> Array:
        """A value for each node."""
        return measure_nodes(graphs, self.measure, self.weighted, self.max_work)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"centrality": Centrality}
