"""Fits a graph that ends in a head, which is tuned and calibrated on held-out documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reprkit.arrays import Ints, offsets_of
from reprkit.batches import Matrix
from reprkit.corpus import typed_labels
from reprkit.corpus.targets import classes_of, joining_separator
from reprkit.errors import InputError
from reprkit.heads import Head, split_head
from reprkit.running.fitting import fit_graph, fit_node
from reprkit.running.shards import Shard, Shards
from reprkit.steps import SOURCE, Node, StepGraph


def fit_with_head(graph: StepGraph, shards: Shards) -> tuple[StepGraph, Shards]:
    """The fitted graph, and the matrices that its steps before the head give, if it has one.

    Each fold of the head's cross-validation fits the steps that learn anew. Otherwise they would
    have seen the held-out words and labels, and the head would learn to be too sure.
    """
    encoder, node = split_head(graph)
    if node is None or not isinstance(head := node.template, Head):
        return fit_graph(graph, shards)
    fixed = {SOURCE, *(step.key for step in encoder if not encoder.until(step.key).learns)}
    encoder, output = fit_graph(encoder, shards, keep=encoder.reads(fixed))
    parts = list(output)
    rows, labels = _labelled_rows(head, parts)
    matrix = _matrix(parts).take(rows)
    encode = partial(_encode_fold, encoder, fixed, parts, rows, shards.threads)
    refit = encode if encoder.learns else None
    held_out = node.call(head.cross_validate, matrix, labels, refit, shards.threads)
    fitted = replace(node, step=head.fitted(matrix, labels, held_out))
    return StepGraph([*encoder, fitted]), Shards(parts)


def _labelled_rows(head: Head, parts: Sequence[Shard]) -> tuple[Ints, list[Any]]:
    """The training rows that have a label, and those labels as the user spelled them."""
    given = [
        None if part.held_out is not None and part.held_out[row] else label
        for part in parts
        for row, label in enumerate(part.labels or [None] * len(part.batch))
    ]
    if head.target_type == "classes" and (joined := joining_separator(given)):
        separator, example = joined
        raise InputError(
            f"A label such as {example[:60]!r} may be several classes. If so, give "
            f"--label-separator '{separator}'. If it is one class, write each label as a list, "
            "or use the head 'classifier'."
        )
    labels, _, originals = typed_labels(given, head.target_type)
    rows = [row for row, label in enumerate(labels) if label is not None]
    if not rows:
        raise InputError(
            "This pipeline ends in a head, which learns from labels, and there are none. "
            "Pass them to fit, or name their column with --label."
        )
    if head.target_type == "classes":
        return np.array(rows), [frozenset(map(originals.get, classes_of(labels[r]))) for r in rows]
    return np.array(rows), [originals.get(labels[row], labels[row]) for row in rows]


def _encode_fold(
    graph: StepGraph,
    fixed: set[str],
    parts: Sequence[Shard],
    rows: Ints,
    threads: int | None,
    fit: Ints,
    held: Ints,
) -> tuple[Matrix, Matrix] | None:
    """The outputs of the `fixed` nodes, which learn nothing, are in the shards already."""
    known, starts = graph.reads(fixed), offsets_of([len(part.batch) for part in parts])
    hidden = np.zeros(starts[-1], bool)
    hidden[rows[held]] = True
    shards = [
        part._replace(
            held_out=flags if part.held_out is None else flags | part.held_out,
            outputs={key: part.outputs[key] for key in known},
        )
        for part, flags in zip(parts, np.split(hidden, starts[1:-1]), strict=True)
    ]

    def refit(node: Node, shards: Shards, upstream: Any) -> tuple[Node, Shards]:
        return (node, shards) if node.key in fixed else fit_node(node, shards, upstream)

    try:
        matrix = _matrix(list(fit_graph(graph, Shards(shards, threads=threads), refit, known)[1]))
    except InputError:  # too few documents are left, as for `min_df`
        return None
    return matrix.take(rows[fit]), matrix.take(rows[held])


def _matrix(parts: Sequence[Shard]) -> Matrix:
    batches: list[Any] = [part.batch for part in parts]
    return Matrix.concat(batches)
