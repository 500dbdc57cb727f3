"""The result of a comparison, in the forms that people and programs read."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reprkit.display import html_table, shortened, text_table
from reprkit.errors import ReprkitError, suggest
from reprkit.experiments.fingerprints import versions
from reprkit.experiments.folds import Plan
from reprkit.experiments.results.ranking import Entry, Scored, lead
from reprkit.experiments.tasks import Prediction, Task
from reprkit.experiments.trials.scheduling import FIRST_FOLDS
from reprkit.experiments.trials.tuning import Tuner
from reprkit.heads import MultiLabel
from reprkit.pipeline import Pipeline
from reprkit.steps import StepGraph

BASELINE = "(baseline)"
TEXT_START = 200  # characters


@dataclass(repr=False, kw_only=True)
class Comparison:
    """Representations of one corpus, best first."""

    corpus: str
    language: str | None
    task_name: str
    tuner: Tuner
    entries: list[Entry]
    baseline: Scored | None
    """What can be scored without reading the texts."""
    left_out: dict[str, str]
    """Why each representation that cannot serve the task was not tried."""
    failed: dict[str, str]
    """The error of each that was tried and has no entry."""
    reused: int
    """How many folds came from an earlier run."""
    graphs: dict[str, StepGraph]
    variables: dict[str, dict[str, Any]]
    """The values that its sweep gave each representation."""
    indicators: list[Any]
    """The columns of the labels, if they were given as an indicator matrix."""
    threads: int | None = None

    @property
    def plan(self) -> Plan:
        return self.tuner.plan

    @property
    def task(self) -> Task:
        return self.tuner.task

    @property
    def metric(self) -> str:
        """The one that ranks."""
        return self.tuner.metric

    @property
    def best(self) -> str | None:
        """The name with the best cross-validated score, if the task can tell good from bad."""
        return self.entries[0].name if self.task.has_winner else None

    @cached_property
    def beats_baseline(self) -> bool:
        """Whether the best is significantly ahead of the baseline, even as the best of many."""
        if self.baseline is None:
            return True
        # Only a lead counts, so each of the tests is one-sided.
        return lead(self.tuner, self.entries[0], self.baseline, len(self.entries) / 2).low > 0

    @property
    def clear_winner(self) -> bool:
        """Whether the best is significantly ahead of every other, and of the baseline."""
        others = self.entries[1:]
        return bool(others) and not any(e.contends for e in others) and self.beats_baseline

    @property
    def cheapest(self) -> str:
        """Of those that may be the best, the quickest, and among near ties the smallest."""
        tied = [entry for entry in self.entries if entry.contends and not entry.dropped]
        limit = 1.5 * min(entry.costs["seconds"] for entry in tied) + 0.05
        quick = [entry for entry in tied if entry.costs["seconds"] <= limit]
        return min(quick, key=lambda entry: entry.costs["bytes_per_document"]).name

    @property
    def verdict(self) -> str:
        best, *others = self.entries
        if not self.task.has_winner:
            return "No winner is named: agreement shows which representations are alike, not good."
        if not self.beats_baseline:
            return (
                f"Nothing beats the baseline: {best.name} scores best, but not significantly "
                "better than a guess that never reads the text."
            )
        if not others:
            return f"Only {best.name} was scored."
        if self.clear_winner:
            return f"{best.name} wins: it is significantly ahead of every other representation."
        close = [entry.name for entry in others if entry.contends]
        rivals = " or ".join(close) if len(close) < 3 else f"{len(close)} others"
        return (
            f"No clear winner: {best.name} scores highest, but not significantly above {rivals}. "
            f"The cheapest of these is {self.cheapest}."
        )

    @property
    def summary(self) -> str:
        """What was scored, in a line."""
        plan = self.plan
        each, noun = (2, "pairs") if plan.unit == "pairs" else (1, "documents")
        kind = f"{self.language.title()} {noun}" if self.language else noun
        classes = f" in {len(plan.classes):,} classes" if plan.classes else ""
        scored = f"{len(plan.folds)} folds of {len(plan.training_rows) // each:,} {kind}{classes}"
        scored += f", each fitted on {plan.size:,}" if plan.size else ""
        if plan.holds_queries:
            scored = f"{len(plan.rows(plan.folds[0].held)):,} queries on {plan.fit_size:,} {kind}"
        test = f", then {len(plan.rows(plan.test.held)) // each:,} to test on" if plan.test else ""
        return f"{self.task_name}, {scored}{test}"

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the scores."""
        untested = {entry.name: entry.test_error for entry in self.entries if entry.test_error}
        notes = [
            *self.plan.notes,
            *by_reason(self.left_out, "left out"),
            *by_reason(self.failed, "failed"),
            *by_reason(untested, "has no test score"),
        ]
        if dropped := sum(entry.dropped for entry in self.entries):
            notes.append(
                f"{dropped} of the sweep were dropped, as they trailed too far to win after "
                f"{FIRST_FOLDS} folds. Their scores are from those alone; --complete runs them all."
            )
        if self.reused:
            total = sum(len(entry.results) for entry in self.entries)
            notes.append(f"Reused {self.reused} of {total} folds; --fresh reuses none.")
        return notes

    @cached_property
    def winner(self) -> Pipeline:
        """The best representation with its head, fitted as it was for the test score."""
        if self.best is None:
            raise ReprkitError(f"The task '{self.task_name}' names no winner. Use pipeline(name).")
        return self.pipeline(self.best)

    def pipeline(self, name: str) -> Pipeline:
        """Any of the representations, fitted as the winner is."""
        entries = {entry.name: entry for entry in self.entries}
        if name not in entries:
            why = (self.left_out | self.failed).get(name) or suggest(name, entries)
            raise ReprkitError(f"No representation '{name}' was compared. {why}")
        plan, entry, rows = self.plan, entries[name], self.plan.final_rows
        pipeline, documents = self.unfitted(name), plan.corpus.take(rows).without_splits()
        matrix = pipeline.matrix(documents, plan.labels and plan.labels_of(rows))
        head = self.task.head(plan, entry.results, entry.best, matrix)
        if self.indicators and isinstance(head, MultiLabel):
            pipeline.fitted_on["indicators"] = self.indicators
        return pipeline.with_head(head)

    def unfitted(self, name: str) -> Pipeline:
        """A representation's steps, without a head."""
        steps = self.graphs[name].entries(lambda node: node)
        return Pipeline({"name": name, "steps": steps}, threads=self.threads)

    def predictions(self) -> dict[str, list[Any]]:
        """By column, what the winner predicted for each document while it was held out."""
        plan, task, best = self.plan, self.task, self.entries[0]
        if not isinstance(task, Prediction):
            raise ReprkitError(f"The task '{self.task_name}' predicts no labels.")
        settings = best.settings(plan)
        rows = np.concatenate([plan.rows(fold.held) for fold in settings])
        truth, guesses = task.predictions(plan, best.results, settings)
        columns = {
            "id": [plan.corpus.ids[row] for row in rows],
            "text": [" ".join(plan.texts[row][:TEXT_START].split()) for row in rows],
            "truth": task.labels(plan, truth),
            "prediction": task.labels(plan, guesses),
        }
        details = np.concatenate([best.results[f][at].details for f, at in settings.items()])
        head: Any = self.winner.head
        if (confidences := task.confidences(plan, head, details)) is not None:
            columns["confidence"] = confidences.round(4).tolist()
        names = ["test" if fold == plan.test else at for at, fold in enumerate(settings, 1)]
        sizes = [len(plan.rows(fold.held)) for fold in settings]
        columns["fold"] = np.repeat(np.array(names, object), sizes).tolist()
        order = np.argsort(rows).tolist()
        return {name: [cells[at] for at in order] for name, cells in columns.items()}

    def to_json(self) -> dict[str, Any]:
        """The content of results.json."""
        unscored = self.left_out | self.failed
        return {
            "best": self.best,
            "clear_winner": self.clear_winner,
            "beats_baseline": self.beats_baseline,
            "verdict": self.verdict,
            "baseline": self.baseline and {m: s.mean for m, s in self.baseline.cv.items()},
            "representations": [
                entry.to_json(self.plan)
                | {
                    "variables": self.variables[entry.name],
                    "samples": {name: values.tolist() for name, values in entry.samples.items()},
                    "config": {"steps": self.graphs[entry.name].config()},
                }
                for entry in self.entries
            ],
            "failed": [{"name": name, "error": why} for name, why in unscored.items()],
            "notes": self.notes,
            "task": {self.task_name: self.task.to_config()},
            "metric": self.metric,
            "folds": len(self.plan.folds),
            "reused": self.reused,
            "seed": self.plan.seed,
            "corpus": self.corpus,
            "corpus_hash": self.plan.corpus_hash,
            "language": self.language,
            "versions": self.versions,
        }

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of Python, and of every library and plugin that ran."""
        return versions([node for graph in self.graphs.values() for node in graph], self.task_name)

    def rows(self, **first: Any) -> list[dict[str, Any]]:
        """A flat dict per representation, with its variables and keys such as `cv_accuracy`.

        Each starts with the keywords. A variable that is named like another key gets a `$`.
        """
        rows = [first | _flat(entry.to_json(self.plan)) for entry in self.entries]
        own, unscored = {*rows[0], *rows[-1], "error"}, self.left_out | self.failed
        rows += [first | {"name": name, "error": why} for name, why in unscored.items()]

        def with_variables(row: dict[str, Any]) -> dict[str, Any]:
            values = self.variables[row["name"]]
            return first | {"name": None} | {"$" * (k in own) + k: values[k] for k in values} | row

        return with_all_columns(list(map(with_variables, rows)))

    def to_pandas(self) -> Any:
        """`rows`, as a DataFrame."""
        import pandas  # type: ignore[import-untyped, unused-ignore]

        return pandas.DataFrame(self.rows())

    def table(self) -> list[list[str]]:
        """The header and the rows of the ranked table, with the baseline last."""
        rows = [self._cells(entry) for entry in self.entries]
        if self.baseline:
            rows.append({"representation": BASELINE} | self._scores(self.baseline))
        header = list(dict.fromkeys(column for row in rows for column in row))
        return [header, *([row.get(column, "") for column in header] for row in rows)]

    def _scores(self, scored: Entry | Scored) -> dict[str, str]:
        first, score = self.task.metric(self.metric), scored.cv[self.metric]
        cells = {
            first.title: first.show(score.mean),
            "95% interval": f"{first.show(score.low)} to {first.show(score.high)}",
        }
        for name in self.task.metrics:
            metric = self.task.metric(name)
            cells.setdefault(metric.title, metric.show(scored.cv[name].mean))
        if self.plan.test:
            cells["test"] = first.show(scored.test[self.metric]) if scored.test else ""
        return cells

    def _cells(self, entry: Entry) -> dict[str, str]:
        cells, costs = {"representation": entry.name} | self._scores(entry), entry.costs
        if self.task.has_winner:
            p = p_value(entry.behind.p) if entry.behind else "best"
            cells["p"] = "dropped" if entry.dropped else p
        else:
            unknown = costs["unknown_rate"]
            cells["non-zero"] = f"{costs['density']:.2%}"
            cells["unknown"] = "" if unknown is None else f"{unknown:.1%}"
        return cells | {"features": f"{costs['features']:,}", "seconds": f"{costs['seconds']:.2f}"}

    def __repr__(self) -> str:
        return "\n".join([text_table(self.table()), "", self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        header, *rows = self.table()
        words = "".join(f"<p>{html.escape(text)}</p>" for text in [self.verdict, *self.notes])
        table = html_table(self.summary, header, rows)
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{words}</div>'


def with_all_columns(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The rows with the same keys, each of which follows the one before it in its own row."""
    columns: list[str] = []
    for keys in dict.fromkeys(map(tuple, rows)):
        for before, key in zip((None, *keys), keys, strict=False):
            if key not in columns:
                columns.insert(columns.index(before) + 1 if before else 0, key)
    return [{column: row.get(column) for column in columns} for row in rows]


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def by_reason(reasons: Mapping[str, str], what: str) -> Iterator[str]:
    """A note for each reason, with the names that share it."""
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name, why in reasons.items() if why == reason]
        yield f"{shortened(names, len(names), 4, ', ')} {what}: {reason}"


def _flat(entry: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in entry.items():
        nested = isinstance(value, dict)
        flat |= (
            {f"{key}_{inner}": item for inner, item in value.items()} if nested else {key: value}
        )
    return flat
