"""From lines to cells. In CSV a quote wraps a cell; in TSV it may just be part of the text."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

from reprkit.corpus.files import CorpusFile, take_lines
from reprkit.corpus.formats.records import Record

LOOKAHEAD = 1 << 20  # characters, from a TSV's first quote on, that show what its quotes mean
MAX_CELL = 2**31 - 1
QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"[^"]*+(?:""[^"]*+)*+"(?![^\t\r\n])')
RAW_HINT = "If quotes in this file are part of the text, use --format rawtsv."


def split_records(
    file: CorpusFile,
    lines: Iterator[str],
    separator: str,
    padded: bool = False,
    strict: bool = True,
) -> Iterator[Record]:
    """Each record, with its first line's number. `padded` drops the space after a separator."""
    csv.field_size_limit(MAX_CELL)
    if file.options.format == ".rawtsv":
        return _raw(lines, separator, 1)
    if separator == "\t" and file.options.format != ".csv":
        return _tabbed(file, lines, strict)
    return _quoted(file, lines, separator, 1, padded=padded, strict=strict)


def _raw(lines: Iterator[str], separator: str, start: int) -> Iterator[Record]:
    return enumerate((_cells(line, separator) for line in lines), start)


def _cells(line: str, separator: str) -> list[str]:
    """An empty line has no cells, as for the csv module."""
    return text.split(separator) if (text := line.rstrip("\r\n")) else []


def _quoted(
    file: CorpusFile,
    lines: Iterator[str],
    separator: str,
    start: int,
    *,
    padded: bool = False,
    strict: bool = True,
) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    number = start
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num
    except csv.Error:
        hint = f" {RAW_HINT}" if separator == "\t" else ""
        raise file.error(
            "a cell opens with a double quote that does not close at the cell's end. Put quotes "
            f"around the whole cell, and double those inside it.{hint}",
            number,
        ) from None


def _tabbed(file: CorpusFile, lines: Iterator[str], strict: bool) -> Iterator[Record]:
    """Spreadsheets quote a TSV as they do a CSV, while message data is written with no quoting."""
    for start, line in enumerate(lines, 1):
        if '"' in line:
            break
        yield start, _cells(line, "\t")
    else:
        return
    ahead = [line, *take_lines(lines, LOOKAHEAD)]
    lines = chain(ahead, lines)
    if _quotes_are_text(ahead):
        yield from _raw(lines, "\t", start)
        return
    for number, cells in _quoted(file, lines, "\t", start, strict=strict):
        if strict and _swallows_rows(cells):
            raise file.error(
                "a double quote opens here and closes in a later line, yet each of those lines "
                f"looks like a row. {RAW_HINT} If they wrap a cell of several lines, "
                "use --format csv.",
                number,
            )
        yield number, cells


def _quotes_are_text(lines: list[str]) -> bool:
    """Whether the lines are rows as they stand, with more stray quotes than escaped ones."""
    if len({line.count("\t") for line in lines if line.strip()}) > 1:
        return False
    text = "".join(lines)
    doubled = sum(cell[1:-1].count('""') for cell in QUOTED_CELL.findall(text))
    return QUOTED_CELL.sub("", text).count('"') > doubled


def _swallows_rows(cells: list[str]) -> bool:
    if not any("\n" in cell or "\r" in cell for cell in cells):
        return False
    lines = re.split("[\r\n]+", "\t".join(cells))
    return all(line.count("\t") == len(cells) - 1 for line in lines)
