"""Several comparisons, and the table of representations by corpora that sums them up."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array
from reprkit.display import html_table, latex_table, markdown_table, text_table
from reprkit.errors import ConfigError
from reprkit.estimators import class_name
from reprkit.experiments.results.comparison import (
    BASELINE,
    Comparison,
    by_reason,
    p_value,
    with_all_columns,
)
from reprkit.experiments.statistics import ALPHA, friedman
from reprkit.experiments.tasks import Metric, Task


class Cell(NamedTuple):
    """Where a comparison stands in a study."""

    corpus: str
    task: str
    seed: int
    size: int | None
    """On a learning curve, how many documents each fit gets."""


class Column(NamedTuple):
    """Comparisons that differ in their seed alone. Their scores are averaged."""

    title: str
    comparisons: list[Comparison]

    @property
    def metric(self) -> Metric:
        return self.comparisons[0].task.metric(self.comparisons[0].metric)

    def scores(self, name: str) -> Array | None:
        """A representation's score under each seed, if it always got one."""
        metric = self.comparisons[0].metric
        scored = ({BASELINE: c.baseline} | {e.name: e for e in c.entries} for c in self.comparisons)
        found = [own.cv[metric].mean for by_name in scored if (own := by_name.get(name))]
        return np.array(found) if len(found) == len(self.comparisons) else None

    def cell(self, name: str) -> str:
        if (scores := self.scores(name)) is None:
            return ""
        spread = f" ±{self.metric.show(scores.std(ddof=1))}" if len(scores) > 1 else ""
        dropped = any(e.dropped for c in self.comparisons for e in c.entries if e.name == name)
        return self.metric.show(scores.mean()) + spread + "†" * dropped

    @property
    def best(self) -> str:
        """Those with the highest score, if it tells anything."""
        first = self.comparisons[0]
        names = [entry.name for entry in first.entries]
        means = {n: own.mean() for n in names if (own := self.scores(n)) is not None}
        if not means or not any(c.beats_baseline for c in self.comparisons):
            return "none beats the baseline"
        top = self.metric.show(max(means.values(), key=lambda mean: self.metric.sign * mean))
        return " = ".join(name for name in means if self.metric.show(means[name]) == top)


@dataclass(repr=False)
class Table:
    """Representations by corpora, or by the sizes of a learning curve."""

    title: str
    columns: list[Column]
    is_curve: bool = False

    def __post_init__(self) -> None:
        self.comparisons = [c for column in self.columns for c in column.comparisons]
        self.has_winner = all(c.task.has_winner for c in self.comparisons)
        self.names = list(dict.fromkeys(e.name for c in self.comparisons for e in c.entries))
        ranked = self.columns[-1:] if self.is_curve else self.columns
        scores = {name: [column.scores(name) for column in ranked] for name in self.names}
        means = {
            name: [column.metric.sign * one.mean() for column, one in zip(ranked, own, strict=True)]  # type: ignore[union-attr]
            for name, own in scores.items()
            if all(one is not None for one in own)
        }
        self.test = friedman(np.reshape(list(means.values()), (len(means), len(ranked))))
        self.ranks = dict(zip(means, self.test.ranks.tolist(), strict=True))
        self.names.sort(key=lambda name: self.ranks.get(name, np.inf))

    @property
    def is_across_corpora(self) -> bool:
        return len(self.columns) > 1 and not self.is_curve

    def cells(self) -> list[list[str]]:
        """The header, and a row for each representation, best first."""
        titles = [f"{column.title} ({column.metric.title})" for column in self.columns]
        if len(metrics := {column.metric for column in self.columns}) == 1:
            titles = [column.title for column in self.columns]
        first = (
            f"representation, by {metrics.pop().title}" if len(metrics) == 1 else "representation"
        )
        names = self.names + [BASELINE] * any(c.baseline for c in self.comparisons)
        rows = [[first, *titles], *([n, *(c.cell(n) for c in self.columns)] for n in names)]
        if self.is_across_corpora and self.has_winner:
            ranks = [f"{self.ranks[name]:.2f}" if name in self.ranks else "" for name in names]
            rows = [[*row, rank] for row, rank in zip(rows, ["mean rank", *ranks], strict=True)]
        return rows

    @property
    def notes(self) -> list[str]:
        """The verdict, and how to read the cells."""
        notes = []
        if self.has_winner and self.is_curve:
            notes.append(f"Best {'; '.join(f'with {c.title}: {c.best}' for c in self.columns)}.")
        elif self.has_winner and not any(c.beats_baseline for c in self.comparisons):
            notes.append("Nothing beats the baseline, a guess that never reads the text.")
        elif self.has_winner and self.is_across_corpora and len(self.ranks) > 1:
            notes.append(self._verdict())
        unscored = {n: why for c in self.comparisons for n, why in (c.left_out | c.failed).items()}
        notes += by_reason(unscored, "went unscored")
        if (seeds := len(self.columns[0].comparisons)) > 1:
            notes.append(f"A score is the mean over {seeds} seeds, ± their standard deviation.")
        if any("†" in cell for row in self.cells()[1:] for cell in row[1:]):
            notes.append("† was dropped after its first folds. `complete: true` runs them all.")
        return notes

    def _verdict(self) -> str:
        (best, *others), test = self.names[: len(self.ranks)], self.test
        found = f"Friedman's test across {len(self.columns)} corpora gives p {_equals(test.p)}"
        if tied := [name for name in others if self.ranks[name] == self.ranks[best]]:
            return f"{' and '.join([best, *tied])} share the best rank, and {found}."
        if test.p >= ALPHA:
            return f"{best} ranks best, but the ranks may be chance: {found}."
        behind = sum(self.ranks[name] - self.ranks[best] > test.critical for name in others)
        return (
            f"{best} ranks best, and {found}. Mean ranks that differ by more than "
            f"{test.critical:.2f} differ significantly, which puts {behind} behind it."
        )


class Study(dict[str, Comparison]):
    """The comparisons of an experiment, by their folders: `news`, or `news/logistic/seed-1`."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[str, Cell] = {}
        self.notes: list[str] = []  # on the points of learning curves that are missing

    def add(self, key: str, cell: Cell, comparison: Comparison) -> None:
        self[key], self.cells[key] = comparison, cell

    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each corpus, task, seed, size and representation."""
        rows = []
        for key, (corpus, task, seed, size) in self.cells.items():
            place = {"corpus": corpus, "task": task or self[key].task_name, "seed": seed}
            if any(cell.size for cell in self.cells.values()):
                place["size"] = size or self[key].plan.fit_size
            rows += self[key].rows(**place)
        return with_all_columns(rows)

    to_pandas = Comparison.to_pandas

    @property
    def tables(self) -> list[Table]:
        """For each task, the table across corpora and then each corpus's learning curve."""
        found: dict[str, dict[str, dict[int | None, list[Comparison]]]] = {}
        for key, (corpus, task, _, size) in self.cells.items():
            found.setdefault(task, {}).setdefault(corpus, {}).setdefault(size, []).append(self[key])
        tables = []
        for task, corpora in found.items():
            columns = [Column(corpus, sizes[None]) for corpus, sizes in corpora.items()]
            title = task or ", ".join(dict.fromkeys(c.comparisons[0].task_name for c in columns))
            tables.append(Table(title, columns))
            for corpus, sizes in corpora.items():
                points = sorted(sizes.values(), key=lambda same: same[0].plan.fit_size)
                if len(points) > 1:
                    curve = [Column(f"{same[0].plan.fit_size:,}", same) for same in points]
                    tables.append(Table(f"{title} on {corpus}, by training documents", curve, True))
        return tables

    def to_markdown(self) -> str:
        """The tables, each with its verdict."""
        return "\n".join(markdown_table(t.title, t.cells(), t.notes) for t in self.tables)

    def to_latex(self) -> str:
        """The same for LaTeX's package booktabs."""
        return "\n".join(latex_table(t.title, t.cells(), t.notes) for t in self.tables)

    def __repr__(self) -> str:
        parts = ([t.title, "", text_table(t.cells()), "", *t.notes] for t in self.tables)
        return "\n\n".join("\n".join(lines).rstrip() for lines in [*parts, self.notes]).rstrip()

    def _repr_html_(self) -> str:
        return "".join(
            html_table(table.title, table.cells()[0], table.cells()[1:])
            + "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
            for table in self.tables
        )


def task_labels(tasks: Sequence[tuple[str, Task] | None], place: str) -> dict[str, Any]:
    """The tasks by labels that tell them apart, and can name a folder: `classification-svm`."""
    if len(tasks) == 1:
        return {"": tasks[0]}
    labelled: dict[str, Any] = {}
    for task in tasks:
        if task is None:
            raise ConfigError("each task of a list needs a name.", place)
        own = task[1].to_config()
        kin = [other[1].to_config() for other in tasks if other and other[0] == task[0]]
        if kin.count(own) > 1:
            raise ConfigError(f"the task {task[0]} is listed twice. Keep one.", place)
        varying = [
            own[key]
            for key in own
            if key != "grid" and any(other[key] != own[key] for other in kin)
        ]
        names = [class_name(v) if isinstance(v, dict) else v for v in varying]
        label = "-".join(re.findall(r"\w+", " ".join([task[0], *map(str, filter(None, names))])))[
            :80
        ]
        labelled[f"{label}-{len(labelled) + 1}" if label in labelled else label] = task
    return labelled


def _equals(p: float) -> str:
    return p_value(p).replace("<", "< ") if p < 0.001 else f"= {p_value(p)}"
