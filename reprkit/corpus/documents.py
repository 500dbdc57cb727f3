"""Rows as documents."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import Any

from reprkit.corpus.cells import category, cell_text
from reprkit.corpus.columns import Columns, choose_columns
from reprkit.corpus.corpus import Column, Corpus
from reprkit.corpus.files import CorpusFile, Row, Rows
from reprkit.corpus.survey import Survey
from reprkit.corpus.targets import are_indicator_rows

# The head is what the choice of columns looks at: so many rows, and more while they are short.
HEAD_ROWS, HEAD_SIZE = 100, 1 << 17
BLOCK_ROWS = 1024  # rows hold unused cells too, so few are kept at a time
ROW_SIZE = 8  # what a document counts for beside its text, so that empty ones fill a part too

Block = list[tuple[int, Row]]

_ITEM = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|(-?\d+(?:\.\d*)?|true|false|null)""")
_LIST = re.compile(rf"\[\s*(?:(?>{_ITEM.pattern})[\s,]*+)*+\]")  # as JSON or Python writes it
_MARKS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


def documents_of(
    file: CorpusFile, rows: Rows, survey: Survey, size: int, start: int | None
) -> Iterator[Corpus]:
    """A file's documents in blocks of up to about `size` characters.

    Those without an id are numbered from `start`, or get "" if that is not known.
    """
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    if len(head) == HEAD_ROWS:
        head += next(_blocks(rows, list(_names(head)), HEAD_SIZE), [])
    names, sample = _names(head), [row for _, row in head]
    key, choices = frozenset(names), survey.choices
    if key not in choices or any(map(str.isdecimal, chain(*file.options.columns.values()))):
        choices[key] = choose_columns(file, list(names), sample)
    columns = choices[key]
    survey.label_is_guess = not file.options.label
    survey.text_is_named = "text" in file.options.columns
    marked = any(_holds_marks(sample, name) for name in columns["label"])
    for block in _blocks(chain(head, rows), columns["text"], size):
        if not names.keys() >= set().union(*[row for _, row in block]):
            names |= _names(block)  # JSON rows need not all have the same keys
            later = choose_columns(file, list(names), [*sample, *(row for _, row in block)])
            later.roles |= {r: c for r, c in columns.roles.items() if not set(c) <= set(later[r])}
            columns = choices[frozenset(names)] = later
        yield _corpus(file, block, columns, start, marked)
        start = None if start is None else start + len(block)


def _names(block: Block) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable([row for _, row in block]))


def _blocks(rows: Iterator[tuple[int, Row]], texts: list[str], size: int) -> Iterator[Block]:
    while True:
        block, room = [], size
        for numbered in islice(rows, BLOCK_ROWS):
            block.append(numbered)
            room -= ROW_SIZE
            for column in texts:
                if isinstance(text := numbered[1].get(column), str):
                    room -= len(text)
            if room <= 0:
                break
        if not block:
            return
        yield block


def _corpus(
    file: CorpusFile, block: Block, columns: Columns, start: int | None, marked: bool
) -> Corpus:
    def categories(role: str) -> Column:
        if not columns[role]:
            return None
        cells = _cells(file, block, columns[role][0], role)
        spelt = {cell: category(cell.lower() if role == "split" else cell) for cell in set(cells)}
        return list(map(spelt.get, cells))

    labels: list[Any] | None = None
    if file.options.keep_rows:
        labels = [row for _, row in block]
    elif len(columns["label"]) > 1:
        labels = [_marked_columns(file, number, row, columns["label"]) for number, row in block]
    elif columns["label"]:
        cells = _cells(file, block, columns["label"][0], "label")
        read = {cell: _label(cell, file.options.label_separator, marked) for cell in set(cells)}
        labels = list(map(read.get, cells))
    names = columns["text"]
    texts = {name.strip(): _cells(file, block, name, "text", names) for name in names}
    ids = _ids(file, block, columns["id"], start)
    return Corpus.of_columns(texts, ids, labels, categories("split"), categories("group"))


def _label(cell: str, separator: str | None, marked: bool) -> str | frozenset[str] | None:
    """A class, or the classes of a list. Where lists are `marked`, they hold a 0 or 1 for each."""
    if (names := _items(cell)) is not None:
        if marked:
            names = [str(at) for at, mark in enumerate(names) if _MARKS.get(mark, True)]
    elif separator:
        names = cell.split(separator)
    else:
        return category(cell)
    return frozenset(filter(None, map(category, names)))


def _items(cell: str) -> list[str] | None:
    """The items of a cell that spells a list."""
    if not _LIST.fullmatch(cell.strip()):
        return None
    try:
        return [cell_text(item) or "" for item in json.loads(cell)]
    except ValueError:
        return list(map("".join, _ITEM.findall(cell)))


def _holds_marks(head: list[Row], column: str) -> bool:
    """Whether a column holds the rows of an indicator matrix, such as [0, 1, 1]."""
    cells = [cell for row in head if (cell := cell_text(row.get(column)))]
    if not cells or _items(cells[0]) is None:
        return False
    lists = [_items(cell) or [] for cell in cells]
    return are_indicator_rows([[_MARKS.get(mark) for mark in row] for row in lists])


def _marked_columns(
    file: CorpusFile, number: int, row: Row, columns: list[str]
) -> frozenset[str] | None:
    """The names of the label columns that hold a 1, or None if they are all empty."""
    marks = {name: (category(cell_text(row.get(name)) or "") or "").lower() for name in columns}
    for name, mark in marks.items():
        if mark not in _MARKS:
            raise file.error(
                f"with --label given several times, each column must hold 0 or 1, and '{name}' "
                f"holds {mark[:40]!r}. Give --label once to use one column.",
                number,
            )
    chosen = frozenset(name.strip() for name, mark in marks.items() if _MARKS[mark])
    return chosen if any(marks.values()) else None


def _ids(file: CorpusFile, block: Block, columns: list[str], start: int | None) -> list[str]:
    size = len(block)
    if not columns:
        return [""] * size if start is None else list(map(str, range(start, start + size)))
    ids = list(map(str.strip, _cells(file, block, columns[0], "id")))
    if start is None or all(ids):
        return ids
    return [given or str(row) for row, given in enumerate(ids, start)]


def _require_text(file: CorpusFile, block: Block, column: str, texts: Sequence[str]) -> None:
    """A text column may be null only where another is not."""
    for number, row in block:
        if isinstance(value := row.get(column), list | dict):
            raise file.error(
                f"the text ('{column}') is a {type(value).__name__}, not a string. "
                "Choose another column with --text.",
                number,
            )
        if type(value) is not str and all(cell_text(row.get(name)) is None for name in texts):
            raise file.error(
                f"the text ('{texts[-1]}') is null or missing. Remove the row, or make its "
                'text "".',
                number,
            )


def _cells(
    file: CorpusFile, block: Block, column: str, role: str, texts: Sequence[str] = ()
) -> list[str]:
    """One column of a block, as valid Unicode. For a text column, `texts` names them all."""
    cells: list[Any] = [row.get(column) for _, row in block]
    if set(map(type, cells)) != {str}:
        if texts:
            _require_text(file, block, column, texts)
        cells = [cell_text(cell) or "" for cell in cells]
    for cell in filterfalse(str.isascii, cells):
        try:
            cell.encode()
        except UnicodeEncodeError as error:
            raise file.error(
                f"the {role} is not valid Unicode: it holds the lone surrogate "
                f"{cell[error.start]!a}. Remove or complete that character.",
                block[cells.index(cell)][0],
            ) from None
    return cells
