"""Rows as documents."""

from collections.abc import Iterator
from itertools import chain, filterfalse, islice

from reprkit.corpus.cells import category, cell_text
from reprkit.corpus.columns import choose_columns
from reprkit.corpus.corpus import Column, Corpus
from reprkit.corpus.files import CorpusFile, Row
from reprkit.corpus.tables import read_rows

HEAD_ROWS = 100  # the columns that options name must appear in these
BLOCK_ROWS = 1024  # rows hold unused cells too, so few are kept at a time
ROW_SIZE = 8  # what a document counts for beside its text, so that empty ones fill a part too

Block = list[tuple[int, Row]]


def read_documents(file: CorpusFile, size: int, start: int | None) -> Iterator[Corpus]:
    """A file's documents in blocks of up to about `size` characters.

    Those without an id are numbered from `start`, or get "" if that is not known.
    """
    rows = iter(read_rows(file))
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    names = _names(head)
    columns = choose_columns(file, list(names))
    for block in _blocks(chain(head, rows), columns["text"], size):
        if new := {name: None for name in _names(block) if name not in names}:
            names |= new  # JSON rows need not all have the same keys
            columns = choose_columns(file, list(names)) | columns
        yield _corpus(file, block, columns, start)
        start = None if start is None else start + len(block)


def _names(block: Block) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable([row for _, row in block]))


def _blocks(rows: Iterator[tuple[int, Row]], column: str, size: int) -> Iterator[Block]:
    while True:
        block, room = [], size
        for numbered in islice(rows, BLOCK_ROWS):
            block.append(numbered)
            text = numbered[1].get(column)
            room -= ROW_SIZE + (len(text) if isinstance(text, str) else 0)
            if room <= 0:
                break
        if not block:
            return
        yield block


def _corpus(file: CorpusFile, block: Block, columns: dict[str, str], start: int | None) -> Corpus:
    def categories(role: str) -> Column:
        if role not in columns:
            return None
        cells = _cells(file, block, columns[role], role)
        spelt = {cell: category(cell.lower() if role == "split" else cell) for cell in set(cells)}
        return list(map(spelt.get, cells))

    return Corpus(
        _cells(file, block, columns["text"], "text"),
        _ids(file, block, columns.get("id"), start),
        categories("label"),
        categories("split"),
        categories("group"),
    )


def _ids(file: CorpusFile, block: Block, column: str | None, start: int | None) -> list[str]:
    size = len(block)
    if column is None:
        return [""] * size if start is None else list(map(str, range(start, start + size)))
    ids = list(map(str.strip, _cells(file, block, column, "id")))
    if start is None or all(ids):
        return ids
    return [given or str(row) for row, given in enumerate(ids, start)]


def _cells(file: CorpusFile, block: Block, column: str, role: str) -> list[str]:
    """One column of a block, as valid Unicode."""
    cells = [
        cell if type(cell := row.get(column)) is str else _typed(file, number, cell, column, role)
        for number, row in block
    ]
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


def _typed(file: CorpusFile, number: int, value: object, column: str, role: str) -> str:
    cell = cell_text(value)
    if role == "text" and cell is None:
        raise file.error(
            f"the text ('{column}') is null or missing. Remove the row, or make its text \"\".",
            number,
        )
    if role == "text" and isinstance(value, list | dict):
        raise file.error(
            f"the text ('{column}') is a {type(value).__name__}, not a string. "
            "Choose another column with --text.",
            number,
        )
    return cell or ""
