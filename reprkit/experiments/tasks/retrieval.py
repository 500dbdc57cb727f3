from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Matrix, Tokens
from reprkit.corpus import Corpus, CorpusStream
from reprkit.errors import InputError
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks.retrieval_files import (
    read_judgements,
    read_queries,
    with_document_ids,
)
from reprkit.experiments.tasks.similarity import products, unit_rows
from reprkit.experiments.tasks.task import Scores, Task, Trial
from reprkit.steps import Node, signature_of
from reprkit.strings import StringTable

DEPTH = 10


class Retrieval(Task):
    """Rank the documents for each query, and score the ranking against judgements."""

    metrics: ClassVar[dict[str, str]] = {"ndcg_at_10": "nDCG@10", "map": "MAP"}

    queries: Path
    """A corpus of queries, with ids."""
    judgements: Path
    """A table with the columns `query_id`, `doc_id` and, unless all are 1, `relevance`."""
    scoring: Literal["tuned", "cosine", "sum"] = "tuned"
    """`sum` adds up a document's weights for the query's terms, as a search engine does."""

    @property
    def settings(self) -> Sequence[str]:
        return ["cosine", "sum"] if self.scoring == "tuned" else [self.scoring]

    def source(self, stream: CorpusStream) -> CorpusStream:
        return with_document_ids(stream)

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        queries, notes = read_queries(self.queries), []
        documents, asked = _places(corpus, "The corpus"), _places(queries, str(self.queries))
        judgements = list(read_judgements(self.judgements))
        self._check_ids(judgements, asked, documents)
        relevant: dict[int, dict[int, float]] = {}
        strays = 0
        for query, document, grade in judgements:
            if query not in asked or document not in documents:
                strays += 1
            elif grade > 0:
                relevant.setdefault(asked[query], {})[documents[document]] = grade
        if len(relevant) < 2:
            raise InputError(
                f"{self.judgements}: fewer than two queries have a relevant document. Its ids must "
                f"be those of {self.queries} and of the corpus."
            )
        for kind, places in (("documents", documents), ("queries", asked)):
            if _are_row_numbers(places):
                notes.append(f"The ids of the {kind} are their row numbers, from 0.")
        if strays:
            notes.append(f"Judgements of unknown queries or documents ({strays:,}) are left out.")
        if unjudged := len(queries) - len(relevant):
            notes.append(f"Queries with no relevant document ({unjudged:,}) are left out.")
        judged = sorted(relevant)
        texts = corpus.texts + [queries.texts[query] for query in judged]
        labels = corpus.labels and corpus.labels + [None] * len(judged)
        parts = np.repeat([0, 1], [len(corpus), len(judged)])
        truth = [list(relevant[query].items()) for query in judged]
        return Plan(texts, labels, parts, [Fold((0,), (1,))], None, (0,), seed, truth, notes)

    def _check_ids(
        self,
        judgements: list[tuple[str, str, float]],
        asked: dict[str, int],
        documents: dict[str, int],
    ) -> None:
        """Row numbers match other numbers by accident, so with them one stray id is too many."""
        named = {document for query, document, _ in judgements if query in asked}
        strays = named - documents.keys()
        if len(strays) > (0 if _are_row_numbers(documents) else len(named) / 2):
            raise InputError(
                f"{self.judgements}: the corpus lacks {len(strays):,} of the {len(named):,} judged "
                f"documents, such as {min(strays)!r}; its first id is {next(iter(documents))!r}. "
                "Name the corpus's id column with --id, or remove those judgements."
            )
        strays = {query for query, _, _ in judgements} - asked.keys()
        if strays and _are_row_numbers(asked):
            raise InputError(
                f"{self.judgements}: there is no query {min(strays)!r}, as those of {self.queries} "
                "are numbered from 0. Give them a column query_id, or remove such judgements."
            )

    def score(self, trial: Trial) -> Scores:
        # Ties fall in a seeded order: that of the corpus may put the relevant documents first.
        order = np.random.default_rng(trial.plan.seed).permutation(len(trial.fit))
        values = []
        for setting in self.settings:
            counts = _term_counts(trial) if setting == "sum" else None
            if counts is None:
                rows = products(unit_rows(trial.held.values), unit_rows(trial.fit.values))
            else:
                rows = products(counts, trial.fit.values)
            rankings = (order[np.argsort(-row[order], kind="stable")] for row in rows)
            values.append(list(map(_judge, rankings, trial.plan.truth)))
        return Scores(values)


def _judge(ranking: Array, relevant: list[tuple[int, float]]) -> tuple[float, float]:
    """nDCG@10 with the grades as gains, and average precision, both as in trec_eval."""
    documents, grades = zip(*relevant, strict=True)
    gains = np.zeros(len(ranking))
    gains[list(documents)] = grades
    discounts = 1 / np.log2(2 + np.arange(min(DEPTH, len(ranking))))
    ndcg = gains[ranking[:DEPTH]] @ discounts / (np.sort(gains)[::-1][:DEPTH] @ discounts)
    ranks = 1 + np.flatnonzero(gains[ranking])
    return float(ndcg), float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def _term_counts(trial: Trial) -> Any:
    """The queries before any weighting, in the documents' columns. None if those are no terms."""
    counts = _unweighted(trial, trial.graph[trial.graph.end])
    if counts is None or trial.fit.indices is None:
        return None
    if counts.names == trial.fit.names:
        return counts.values
    columns = StringTable(counts.names).find(trial.fit.names)
    return counts.values[:, columns] if (columns >= 0).all() else None


def _unweighted(trial: Trial, node: Node) -> Any:
    takes = signature_of(type(node.step))
    if Matrix in takes:
        inputs = [_unweighted(trial, trial.graph[key]) for key in node.inputs]
        if any(matrix is None for matrix in inputs):
            return None
        return node.unfitted().apply(*inputs) if node.branches else inputs[0]
    first: Any = trial.graph.until(node.key).encode([trial.plan.texts[r] for r in trial.held_rows])
    if first.indices is None:
        return None
    # A centrality in so small a graph as a query's says only that the term is there.
    return first if Tokens in takes else first.with_data(np.ones(len(first.data)))


def _are_row_numbers(places: dict[str, int]) -> bool:
    return all(id == str(row) for id, row in places.items())


def _places(corpus: Corpus, name: str) -> dict[str, int]:
    places: dict[str, int] = {}
    for row, id in enumerate(corpus.ids):
        if places.setdefault(id, row) != row:
            raise InputError(f"{name} has the id {id!r} twice. Give each text its own.")
    return places
