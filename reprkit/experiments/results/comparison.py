"""The result of a comparison, in the forms that people and programs read."""

import html
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reprkit.errors import ReprkitError, suggest
from reprkit.experiments.fingerprints import versions
from reprkit.experiments.folds import Plan
from reprkit.experiments.results.ranking import Entry
from reprkit.experiments.tasks import Task
from reprkit.pipeline import Pipeline
from reprkit.steps import StepGraph


@dataclass(repr=False)
class Comparison:
    """Representations of one corpus, best first."""

    corpus: str
    plan: Plan
    task_name: str
    task: Task
    metric: str
    entries: list[Entry]
    failed: dict[str, str]
    """Why each representation that has no entry failed."""
    graphs: dict[str, StepGraph]
    threads: int | None = None

    @property
    def best(self) -> str | None:
        """The name with the highest cross-validated score, if the task can tell good from bad."""
        return self.entries[0].name if self.task.has_winner else None

    @property
    def clear_winner(self) -> bool:
        """Whether the best is significantly ahead of every other."""
        return len(self.entries) > 1 and not any(entry.contends for entry in self.entries[1:])

    @property
    def verdict(self) -> str:
        best, *others = self.entries
        if not self.task.has_winner:
            return "No winner is named: agreement shows which representations are alike, not good."
        if not others:
            return f"Only {best.name} was scored."
        if self.clear_winner:
            return f"{best.name} wins: it is significantly ahead of every other representation."
        close = [entry.name for entry in others if entry.contends]
        rivals = " or ".join(close) if len(close) < 3 else f"{len(close)} others"
        return f"No clear winner: {best.name} scores highest, but not significantly above {rivals}."

    @property
    def summary(self) -> str:
        """What was scored, in a line."""
        plan = self.plan
        fit, held = (len(plan.rows(parts)) for parts in plan.folds[0])
        if len(plan.folds) == 1:
            return f"{self.task_name}, {held:,} queries on {fit:,} documents"
        classes = f" in {len(plan.classes):,} classes" if plan.classes else ""
        test = f", then {len(plan.rows(plan.test.held)):,} to test on" if plan.test else ""
        return (
            f"{self.task_name}, {len(plan.folds)} folds of {fit + held:,} documents{classes}{test}"
        )

    @property
    def notes(self) -> list[str]:
        untested = [entry for entry in self.entries if entry.test_error]
        return [
            *self.plan.notes,
            *(f"{name} failed: {why}" for name, why in self.failed.items()),
            *(f"{entry.name} has no test score: {entry.test_error}" for entry in untested),
        ]

    @cached_property
    def winner(self) -> Pipeline:
        """The best representation, fitted on all documents but those of a test part."""
        if self.best is None:
            raise ReprkitError(f"The task '{self.task_name}' names no winner. Use pipeline(name).")
        return self.pipeline(self.best)

    def pipeline(self, name: str) -> Pipeline:
        """Any of the representations, fitted as the winner is."""
        if name not in self.graphs:
            why = self.failed.get(name) or suggest(name, self.graphs)
            raise ReprkitError(f"No representation '{name}' was compared. {why}")
        plan, rows = self.plan, sorted(self.plan.rows(self.plan.final))
        steps = self.graphs[name].entries(lambda node: node)
        pipeline = Pipeline({"name": name, "steps": steps}, threads=self.threads)
        return pipeline.fit(
            [plan.texts[r] for r in rows], plan.labels and [plan.labels[r] for r in rows]
        )

    def to_json(self) -> dict[str, Any]:
        """The content of results.json."""
        return {
            "best": self.best,
            "clear_winner": self.clear_winner,
            "verdict": self.verdict,
            "representations": [
                entry.to_json()
                | {
                    "samples": {name: values.tolist() for name, values in entry.samples.items()},
                    "config": {"steps": self.graphs[entry.name].config()},
                }
                for entry in self.entries
            ],
            "failed": [{"name": name, "error": why} for name, why in self.failed.items()],
            "notes": self.notes,
            "task": {self.task_name: self.task.to_config()},
            "metric": self.metric,
            "folds": len(self.plan.folds),
            "seed": self.plan.seed,
            "corpus": self.corpus,
            "corpus_hash": self.plan.corpus_hash,
            "versions": versions(),
        }

    def rows(self) -> list[dict[str, Any]]:
        """A flat dict per representation, with keys such as `cv_accuracy`."""
        rows = [_flat(entry.to_json()) for entry in self.entries]
        rows += [{"name": name, "error": why} for name, why in self.failed.items()]
        # The best one trails nobody, so only the last is sure to have every column.
        columns = list(rows[len(self.entries) - 1])
        if self.failed:
            columns.append("error")
        return [{column: row.get(column) for column in columns} for row in rows]

    def to_pandas(self) -> Any:
        import pandas  # type: ignore[import-untyped, unused-ignore]

        return pandas.DataFrame(self.rows())

    def table(self) -> list[list[str]]:
        """The header and the rows of the ranked table. Scores are percentages."""
        cells = [self._cells(entry) for entry in self.entries]
        return [list(cells[0]), *(list(row.values()) for row in cells)]

    def _cells(self, entry: Entry) -> dict[str, str]:
        score, costs, titles = entry.cv[self.metric], entry.costs, self.task.metrics
        cells = {
            "representation": entry.name,
            titles[self.metric]: f"{100 * score.mean:.1f} ±{100 * score.margin:.1f}",
        }
        cells |= {titles[m]: f"{100 * s.mean:.1f}" for m, s in entry.cv.items() if m != self.metric}
        if self.task.has_winner:
            cells["p"] = p_value(entry.behind.p) if entry.behind else "best"
        else:
            unknown = costs["unknown_rate"]
            cells["non-zero"] = f"{costs['density']:.2%}"
            cells["unknown"] = "" if unknown is None else f"{unknown:.1%}"
        if self.plan.test:
            cells["test"] = f"{100 * entry.test[self.metric]:.1f}" if entry.test else ""
        return cells | {"features": f"{costs['features']:,}", "seconds": f"{costs['seconds']:.2f}"}

    def __repr__(self) -> str:
        table = self.table()
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in table
        ]
        lines.insert(1, "─" * len(lines[0]))
        return "\n".join([*lines, "", self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: list[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        header, *rows = self.table()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        table = f"<table><tr>{tagged('th', header)}</tr>{body}</table>"
        words = tagged("p", [self.verdict, *self.notes])
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{words}</div>'


class Comparisons(dict[str, Comparison]):
    """A comparison for each corpus of an experiment, by name."""

    def rows(self) -> list[dict[str, Any]]:
        return [{"corpus": name} | row for name, one in self.items() for row in one.rows()]

    to_pandas = Comparison.to_pandas

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}\n{one}" for name, one in self.items())

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{html.escape(n)}</h4>{one._repr_html_()}" for n, one in self.items())


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _flat(entry: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in entry.items():
        nested = isinstance(value, dict)
        flat |= (
            {f"{key}_{inner}": item for inner, item in value.items()} if nested else {key: value}
        )
    return flat
