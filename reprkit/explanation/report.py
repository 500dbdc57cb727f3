"""An explanation, as text for a terminal and as tables for a notebook."""

import re
from dataclasses import dataclass
from typing import Any, Self

from reprkit.batches import Batch, Graphs, Matrix, Sequences, Texts, Tokens
from reprkit.display import html_table
from reprkit.explanation.prediction import Prediction
from reprkit.explanation.stages import Stage, stages_of
from reprkit.heads import Head, split_head
from reprkit.steps import StepGraph

_MOST_DIMENSIONS = 16  # of a dense vector whose values have no story to tell
_MOST_WORDS = 12  # for and against each predicted class
Row = tuple[str, str, str]


@dataclass(repr=False)
class Explanation:
    """What `Pipeline.explain` gives. Print it, or look up a stage: `explanation["count"]`."""

    stages: list[Stage]
    prediction: Prediction | None = None
    """If the pipeline ends in a head."""

    @classmethod
    def of(cls, graph: StepGraph, document: Batch[Any]) -> Self:
        encoder, last = split_head(graph)
        predicts = last is not None and isinstance(last.step, Head)
        return cls(
            stages_of(encoder, document), Prediction.of(graph, document) if predicts else None
        )

    def __getitem__(self, address: str) -> Stage:
        return {stage.address: stage for stage in self.stages}[address]

    def __repr__(self) -> str:
        lines = []
        for heading, cells in self._sections():
            rows = [tuple(map(_visible, row)) for row in cells]
            widths = [min(max((len(row[n]) for row in rows), default=0), 30) for n in (0, 1)]
            title, *about = map(_visible, heading)
            lines += [title, *(f"  {line}" for line in about)]
            lines += [f"    {a:{widths[0]}}  {b:{widths[1]}}  {c}".rstrip() for a, b, c in rows]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return "".join(html_table("\n".join(lines), [], rows) for lines, rows in self._sections())

    def _sections(self) -> list[tuple[list[str], list[Row]]]:
        sections = [(_heading(stage), _rows(stage)) for stage in self.stages]
        return [*sections, _verdict(self.prediction)] if self.prediction else sections


def _verdict(prediction: Prediction) -> tuple[list[str], list[Row]]:
    label, confidence, words = prediction.label, prediction.confidence, prediction.words
    if confidence is None:
        heading = [f"{label:.5g}", "Each word with how much lower it would be without that word."]
    else:
        spelled = ", ".join(map(str, label)) or "no class" if isinstance(label, list) else label
        rule = "Each word with how much lower the class's margin would be without that word."
        heading = [f"{spelled}, with confidence {confidence:.0%}", rule]
    rows = []
    for name, effects in words.items():
        strongest = set(sorted(effects, key=lambda word: -abs(effects[word]))[:_MOST_WORDS])
        for word, effect in effects.items():
            side = "" if confidence is None else f"{'for' if effect > 0 else 'against'} {name}"
            rows += [(word, f"{effect:+.3g}", side)] * (word in strongest)
    return ["prediction", *heading], rows


def _heading(stage: Stage) -> list[str]:
    parameters = repr(stage.node)[len(stage.node.name) :]
    parameters = parameters if len(parameters) < 100 else f"{parameters[:98]}…)"
    title = stage.address + parameters.removesuffix("()")
    return [title, _summary(stage.output), *stage.rule.splitlines()]


def _summary(batch: Batch[Any]) -> str:
    if isinstance(batch, Texts):
        return batch[0]
    if isinstance(batch, Tokens):
        return " | ".join(map(_spaced, batch[0])) or "no tokens"
    if isinstance(batch, Graphs):
        return f"{len(batch.nodes):,} nodes, {len(batch.targets):,} edges"
    if isinstance(batch, Matrix):
        return f"values in {len(batch.data):,} of {batch.width:,} columns"
    return str(batch[0].tolist()) if batch[0].ndim == 1 else "{} × {}".format(*batch[0].shape)


def _rows(stage: Stage) -> list[Row]:
    batch, notes = stage.output, stage.notes
    values = {term: f"{value:.5g}" for term, value in stage.values.items()}
    if stage.node.branches:
        values = {}
    elif isinstance(batch, Matrix) and batch.indices is None and not notes:
        if len(values) > _MOST_DIMENSIONS:
            values = dict(list(values.items())[:_MOST_DIMENSIONS]) | {"…": ""}
    elif isinstance(batch, Graphs):
        link = "→" if batch.directed else "—"
        values = {f"{a} {link} {b}": f"{w:.5g}" for a, b, w in batch[0].edges.data("weight")}
    elif isinstance(batch, Sequences):
        vectors = zip(batch.tokens[0], batch[0], strict=False)
        values = {word: _vector(v) for word, v in vectors if word not in stage.dropped}
    rows = [(term, values.get(term, ""), notes.get(term, "")) for term in values | notes]
    rows += [(word, "dropped", reason) for word, reason in stage.dropped.items()]
    return [(_spaced(term), value, note) for term, value, note in rows]


def _spaced(term: str) -> str:
    """A term whose outer spaces show, as those of character n-grams matter."""
    return re.sub("^ | $", "␣", term)


def _vector(value: Any) -> str:
    if hasattr(value, "indices"):
        return ", ".join(map("{:.5g} in column {}".format, value.data, value.indices))
    return " ".join(f"{x:.3g}" for x in value[:4]) + " …" if value.ndim else str(value)


def _visible(text: str) -> str:
    """With every invisible character spelled out, as one may be why two words differ."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
