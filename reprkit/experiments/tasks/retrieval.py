from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.batches import Matrix
from reprkit.corpus import Corpus
from reprkit.errors import InputError
from reprkit.experiments.folds import FOLDS, Fold, Plan
from reprkit.experiments.tasks.retrieval_files import Judged, judged_queries
from reprkit.experiments.tasks.task import Metric, Results, Scores, Task, Trial
from reprkit.heads import Search
from reprkit.search import ranker_for

CUTOFF, DEPTH = 10, 1000
"""The ranks that nDCG and recall look at, and those that MAP does."""


class Truth(NamedTuple):
    queries: list[Judged]
    """In the order of the plan's texts, which has them after the documents."""
    id_order: Ints
    """The place of each document's id among the sorted ids."""

    def judged(self, rows: Ints) -> list[Judged]:
        return [self.queries[row - len(self.id_order)] for row in rows.tolist()]


class Retrieval(Task):
    """Rank the documents for each query as a search does, and score that against judgements."""

    metrics: ClassVar = {
        "ndcg_at_10": Metric("nDCG@10"),
        "map": Metric("MAP"),
        "recall_at_10": Metric("recall@10"),
    }

    queries: Path | None = None
    """A corpus of queries, with ids. A BEIR folder has its own."""
    judgements: Path | None = None
    """A table with the columns `query_id`, `doc_id` and, unless all are 1, `relevance`."""
    scoring: Literal["tuned", "cosine", "sum"] = "tuned"
    """`sum` adds up a document's weights for the query's terms, as a search engine does."""

    @property
    def settings(self) -> Sequence[Literal["cosine", "sum"]]:
        return ["cosine", "sum"] if self.scoring == "tuned" else [self.scoring]

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        notes = ["Retrieval is scored on queries, and has no folds."] * (folds != FOLDS)
        sets = judged_queries(corpus, *self._files(corpus, notes), notes)
        queries = [query for judged in sets for query in judged]
        both = Corpus.concat([corpus.without_splits(), Corpus([query.text for query in queries])])
        parts = np.repeat(np.arange(1 + len(sets)), [len(corpus), *map(len, sets)])
        test = Fold((0,), (2,)) if len(sets) == 2 else None
        ids = sorted(range(len(corpus)), key=corpus.ids.__getitem__)
        truth = Truth(queries, np.argsort(ids))
        return Plan(both, parts, [Fold((0,), (1,))], test, seed, truth, notes, "queries")

    def score(self, trial: Trial) -> Scores:
        """The details are the first rows that each query found."""
        truth, values, details = trial.plan.truth, [], []
        for at in trial.settings:
            ranker = ranker_for(trial.graph, trial.fit, self.settings[at])
            rows, scores = ranker.top(trial.held.values, min(DEPTH + 1, len(trial.fit)))
            found = zip(truth.judged(trial.held_rows), rows, scores, strict=True)
            values.append([judge(*one, truth.id_order) for one in found])
            details.append(rows[:, :CUTOFF])
        return Scores(values, details)

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """The documents in a random order."""
        random, order = np.random.default_rng(plan.seed), plan.truth.id_order
        scores = -np.arange(min(DEPTH, len(order)))
        return [
            judge(query, random.choice(len(order), len(scores), replace=False), scores, order)
            for query in plan.truth.judged(plan.rows(fold.held))
        ]

    def head(self, plan: Plan, results: Results, setting: int, matrix: Matrix) -> Search:
        return Search(scoring=self.settings[setting])

    def _files(self, corpus: Corpus, notes: list[str]) -> tuple[Path, list[Path]]:
        """The queries; the judgements that rank and, if there are others, those that test."""
        collection = corpus.collection
        queries = self.queries or (collection and collection.queries)
        splits = {"": self.judgements} if self.judgements else collection and collection.judgements
        if not queries or not splits:
            raise InputError(
                "Retrieval needs queries and judgements. Name their files with --queries and "
                "--judgements, or give a BEIR folder as the corpus."
            )
        # A test file ranks only if it is the only one.
        ranks = min(splits, key=lambda split: (split == "test", split != "dev"))
        tests = ["test"] if "test" in splits and ranks != "test" else []
        if ranks:
            notes.append(
                f"The ranking comes from the {ranks} judgements"
                + (", and the test score from the test ones." if tests else ".")
            )
        return queries, [splits[split] for split in (ranks, *tests)]


def judge(query: Judged, rows: Ints, scores: Array, id_order: Ints) -> tuple[float, float, float]:
    """The metrics of what a search found, as trec_eval computes them.

    Grades are gains, and of documents with equal scores the one with the later id comes first.
    """
    if not query.grades:
        return 0.0, 0.0, 0.0
    kept = (rows >= 0) & (rows != query.own_row)
    ranking = rows[kept][np.lexsort((-id_order[rows[kept]], -scores[kept]))][:DEPTH]
    gains = np.array([query.relevant.get(row, 0) for row in ranking.tolist()])
    ranks = 1 + np.flatnonzero(gains)
    return (
        _discounted(gains) / _discounted(sorted(query.grades, reverse=True)),
        float(np.sum(np.arange(1, len(ranks) + 1) / ranks)) / len(query.grades),
        int(np.sum(ranks <= CUTOFF)) / len(query.grades),
    )


def _discounted(gains: Any) -> float:
    top = gains[:CUTOFF]
    return float(np.sum(top / np.log2(2 + np.arange(len(top)))))
