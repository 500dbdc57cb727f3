"""Searching the documents that a pipeline has encoded."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, Literal

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.batches import Batch, Matrix, Texts
from reprkit.errors import ConfigError, InputError
from reprkit.memory import require_memory
from reprkit.search.ranker import Ranker, Scoring
from reprkit.steps import SOURCE, StepGraph

Choice = Literal["cosine", "sum"]
"""The scorings between which a config, or a comparison, chooses."""


class Index:
    """Documents that can be searched. `Pipeline.index` makes one.

    It keeps the steps as they were then, so fitting the pipeline again does not change it.
    """

    def __init__(
        self,
        graph: StepGraph,
        documents: Matrix,
        shards_of: Callable[[Any], Any],
        choice: Choice | None = None,
        threads: int | None = None,
    ) -> None:
        self._graph, self._shards_of = graph, shards_of
        self._ranker = ranker_for(graph, documents, choice, threads)

    def search(self, queries: Any, top: int = 10) -> tuple[Ints, Array]:
        """The best documents for each query.

        Args:
            queries: One text, or many in any form that `Pipeline.transform` takes.
            top: How many documents to find for each.

        Returns:
            The documents' rows and their scores, as two arrays of queries x `top`, best first.
            Ties go to the earlier row. Once no more documents match, the row is -1 and the score 0.
        """
        if not isinstance(top, Integral) or top < 1:
            raise InputError(f"top must be a whole number from 1 up, not {top!r}.")
        queries = [queries] if isinstance(queries, str) else queries
        has_columns = len(getattr(queries, "columns", ())) > 1

        def encode(shard: Any) -> Any:
            batch: Batch[Any] = shard.batch
            if isinstance(batch, Texts) and not has_columns:
                batch = Texts.for_any_column(batch.strings)
            return shard._replace(batch=self._graph.apply(batch, queries=True))

        found, count = [], min(int(top), len(self))
        for shard in self._shards_of(queries).map(encode):
            require_memory(24 * top * len(shard.batch), "The results", "Lower top.")
            found.append(self._ranker.top(shard.batch.values, count))
        rows, scores = map(np.concatenate, zip(*found, strict=True))
        if rest := top - count:
            after = (0, 0), (0, rest)
            return np.pad(rows, after, constant_values=-1), np.pad(scores, after)
        return rows, scores

    def __len__(self) -> int:
        return self._ranker.size

    def __repr__(self) -> str:
        return f"Index(documents={len(self)})"


def require_rows(graph: StepGraph) -> None:
    """Refuse steps whose output cannot be searched."""
    if (gives := graph.output_type) is not Matrix:
        raise ConfigError(
            f"This needs one row of numbers for each document, and these steps give "
            f"{gives.__name__}. End them with a step such as tfidf or pool."
        )


def ranker_for(
    graph: StepGraph, documents: Matrix, choice: Choice | None = None, threads: int | None = None
) -> Ranker:
    """A ranker with the scoring that suits each branch, unless there is a `choice`."""
    dense = [branch.dense for branch in documents.branches] or [documents.indices is None]
    summed = _summed(graph, graph.end)
    if len(summed) != len(dense):  # a later step has mixed a union's branches
        summed = [all(summed)] * len(dense)

    def scoring(is_dense: bool, is_summed: bool) -> Scoring:
        if is_dense or choice == "cosine" or not (choice or is_summed):
            return "cosine"
        return "product" if is_summed else "presence"

    return Ranker(documents.values, documents.branches, list(map(scoring, dense, summed)), threads)


def _summed(graph: StepGraph, key: str) -> list[bool]:
    """For each branch, whether a step has weighted its documents to be summed, and not queries."""
    if key == SOURCE:
        return [False]
    own = getattr(graph[key].step, "is_summed", False)
    return [own or earlier for before in graph[key].inputs for earlier in _summed(graph, before)]
