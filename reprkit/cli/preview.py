"""Encoded documents, for a person to read."""

import dataclasses
import functools
import shutil
from typing import Any

import numpy as np

from reprkit.batches import Batch, Graphs, Matrix, Sequences, Tokens
from reprkit.cli.terminal import print_table
from reprkit.corpus import label_text
from reprkit.display import shortened
from reprkit.outputs.graphs import adjacency_list
from reprkit.running import Shard

MOST_ROWS, MOST_FEATURES, MOST_ITEMS = 12, 60, 12


def print_preview(first: Shard, documents: int) -> None:
    """Print a small matrix whole, and of anything else the start of the first documents."""
    labels, ids = first.labels, first.ids
    head = first.batch[:MOST_ROWS]
    titles = [str(name) for name in (ids or range(len(head)))[: len(head)]]
    if labels:
        titles = [
            f"{title} {label_text(label) or ''}"
            for title, label in zip(titles, labels, strict=False)
        ]
    if not _print_whole(head, titles):
        rows = [(title, describe(head, row)) for row, title in enumerate(titles)]
        print_table(["document", type(head).__name__.lower()], rows, left=2)
    if documents > len(head):
        print(f"... and {documents - len(head):,} more. Write them all with -o FILE.")


def _print_whole(matrix: Batch[Any], titles: list[str]) -> bool:
    """Print every value, with the features across or else down, if either way fits."""
    sparse = hasattr(getattr(matrix, "values", None), "indices")
    if (
        isinstance(matrix, Sequences) and sparse and 0 < len(matrix.rows) <= MOST_FEATURES
    ):  # one-hot
        documents = zip(titles, matrix.tokens, strict=True)
        titles = [f"{title} {word}" for title, words in documents for word in words]
        matrix = Matrix.of(matrix.values[matrix.rows], matrix.names)
    if not isinstance(matrix, Matrix) or matrix.width > MOST_FEATURES:
        return False
    # What is left of a zero after rounding would fill a column.
    noise = 1e-12 * np.abs(matrix.data, dtype=float).max(initial=0)
    cells = [[number(value * (abs(value) > noise)) for value in row] for row in matrix]
    table = [
        ["", *matrix.names],
        *([title, *row] for title, row in zip(titles, cells, strict=True)),
    ]
    for header, *rows in (table, list(map(list, zip(*table, strict=True)))):
        width = sum(max(map(len, column)) + 2 for column in zip(header, *rows, strict=True))
        if width <= shutil.get_terminal_size().columns:
            print_table(header, rows)
            return True
    return False


def number(value: Any) -> str:
    return str(int(value)) if value == int(value) else f"{value:.3g}"


@functools.singledispatch
def describe(batch: Batch[Any], row: int) -> str:
    """One document in a line or two."""
    text = " ".join(str(batch[row]).split())
    return text[:200] + "…" * (len(text) > 200)


@describe.register
def _(tokens: Tokens, row: int) -> str:
    return shortened(tokens[row], len(tokens[row]), MOST_ITEMS, " | ")


@describe.register
def _(matrix: Matrix, row: int) -> str:
    one = matrix[row : row + 1]
    largest = np.argsort(-np.abs(one.data), kind="stable")[:MOST_ITEMS]
    pairs = [f"{one.names[one.columns[at]]}={number(one.data[at])}" for at in largest]
    return shortened(pairs, len(one.data), MOST_ITEMS, "  ")


@describe.register
def _(sequences: Sequences, row: int) -> str:
    words, values = sequences.tokens[row], sequences[row]

    def shown(at: int) -> str:
        word, value = words[at] if at < len(words) else "", values[at]
        if hasattr(value, "indices"):
            return f"{word}={{{', '.join(map('{}: {}'.format, value.indices, value.data))}}}"
        return f"{word}=[{' '.join(map(number, value[:2]))} …]" if value.ndim else f"{word}={value}"

    size = values.shape[0]
    return shortened(map(shown, range(size)), size, MOST_ITEMS, "  ")


@describe.register
def _(graphs: Graphs, row: int) -> str:
    one = graphs[row : row + 1]
    cut = one.edge_offsets[: MOST_ITEMS + 1][-1]  # networkx gets only the edges that are shown
    graph = dataclasses.replace(one, edge_offsets=np.minimum(one.edge_offsets, cut))[0]
    return adjacency_list(graph, MOST_ITEMS)
