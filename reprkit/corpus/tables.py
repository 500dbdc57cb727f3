"""Any file as numbered rows of named cells."""

import os
from collections.abc import Mapping
from typing import Any

from reprkit.corpus.cells import cell_text
from reprkit.corpus.columns import fold
from reprkit.corpus.files import CorpusFile, Reader, Rows
from reprkit.corpus.formats.plain import read_plain
from reprkit.corpus.options import ReadOptions
from reprkit.discovery import registry
from reprkit.files import expanded


def readers() -> Mapping[str, Reader]:
    return registry().readers


def reader_for(file: CorpusFile) -> Reader:
    """The reader that --format names, or else the file's suffix."""
    suffix = file.options.format or file.suffix
    if not suffix:
        return read_plain
    if suffix not in readers():
        known = ", ".join(sorted(name.lstrip(".") for name in readers()))
        raise file.error(f"there is no reader for '{suffix}'. Give --format, one of: {known}.")
    return readers()[suffix]


def read_rows(file: CorpusFile) -> Rows:
    """The file's rows. What its path says is added to each, unless it has such a column."""
    if file.is_document:
        return [(0, {"text": "".join(file.lines()), **file.cells})]
    rows = reader_for(file)(file)
    return _with_cells(file, rows) if file.cells else rows


def _with_cells(file: CorpusFile, rows: Rows) -> Rows:
    added = None
    for number, row in rows:
        if added is None:
            added = file.cells = {n: c for n, c in file.cells.items() if n not in map(fold, row)}
        yield number, {**row, **added}


def read_table(path: str | os.PathLike[str], **options: Any) -> list[dict[str, str]]:
    """The rows of a table in any corpus format, with names in lower case and no null cells.

    The options are `encoding`, `format`, `header`, `separator` and `sheet`, as for `open_corpus`.
    """
    file = CorpusFile(expanded(path), ReadOptions(**options, every_column=True))
    table = []
    for number, row in read_rows(file):
        table.append({name.strip().lower(): cell_text(cell) or "" for name, cell in row.items()})
        if len(table[-1]) < len(row):
            raise file.error("two columns have the same name. Rename one.", number)
    return table
