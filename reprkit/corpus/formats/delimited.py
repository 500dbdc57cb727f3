"""CSV and TSV: finding the separator."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from reprkit.corpus.files import CorpusFile, Rows, take_lines
from reprkit.corpus.formats.grid import name_cells
from reprkit.corpus.formats.header import find_header
from reprkit.corpus.formats.quoting import split_records
from reprkit.corpus.formats.records import HEAD_RECORDS, Record, filled, usual_width
from reprkit.errors import InputError

SEPARATORS = "\t,;|"
ONE_COLUMN = "\ud800"  # a separator that no decoded text holds
SAMPLE_SIZE = 1 << 16
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # Excel's own first line


class _Evidence(NamedTuple):
    """What a separator's header has in its favour, weightiest first."""

    known_names: int
    earliness: int
    width: int


def read_delimited(file: CorpusFile) -> Rows:
    return parse_delimited(file, file.lines(newline=""))


def parse_delimited(file: CorpusFile, lines: Iterator[str]) -> Rows:
    sample = take_sample(lines)
    separator = file.options.separator
    if sample and (declared := DECLARATION.fullmatch(sample[0])):
        separator, sample[0] = separator or declared[1], "\n"
    separator = separator or _find_separator(file, sample)
    head = sample_head(file, sample, separator)
    header = find_header(head, file.options)
    padded = header is not None and _is_padded(head[header.position :], separator)
    return name_cells(file, split_records(file, chain(sample, lines), separator, padded))


def take_sample(lines: Iterator[str]) -> list[str]:
    """Enough lines to show a table's shape."""
    return [*take_lines(lines, SAMPLE_SIZE), *islice(lines, 10)]


def sample_head(file: CorpusFile, sample: list[str], separator: str) -> list[Record]:
    """The first records, if this were the separator."""
    head: list[Record] = []
    with suppress(InputError):  # what matters is reported when the file is read
        records = split_records(file, iter(sample), separator, strict=False)
        head.extend(islice(filled(records), HEAD_RECORDS))
    return head


def _find_separator(file: CorpusFile, sample: list[str]) -> str:
    """The separator that reveals a header, or else the one that gives rows of one width."""
    heads = {separator: sample_head(file, sample, separator) for separator in SEPARATORS}
    tabbed = (file.options.format or file.suffix) in (".tsv", ".tab", ".rawtsv")
    headers = {
        separator: _Evidence(header.known, -header.position, len(head[header.position][1]))
        for separator, head in heads.items()
        if (header := find_header(head, file.options))
    }
    if headers:
        best = max(headers, key=headers.__getitem__)
        return best if headers[best].width > 1 or (tabbed and best == "\t") else ONE_COLUMN
    shares = {separator: _regular_share(head) for separator, head in heads.items()}
    best = max(shares, key=shares.__getitem__)
    if tabbed and shares["\t"]:
        return "\t"
    if shares[best] <= 0.5:
        return "\t" if tabbed else ONE_COLUMN
    rivals = [separator for separator in shares if shares[separator] == shares[best]]
    if len(rivals) > 1 and best != "\t":
        raise file.error(
            f"cannot tell whether {rivals[0]!r} or {rivals[1]!r} separates the columns. "
            "Name it with --separator."
        )
    return best


def _regular_share(head: list[Record]) -> float:
    """The share of rows that have the usual width, if that is several cells."""
    width = usual_width(head)
    return sum(len(cells) == width for _, cells in head) / len(head) if width > 1 else 0


def _is_padded(table: list[Record], separator: str) -> bool:
    """Whether a space follows each separator, as in a file that was typed."""
    names, *rows = ([cell.startswith(" ") for cell in cells[1:]] for _, cells in table)
    return separator != " " and all(names) and sum(map(any, rows)) > len(rows) / 2
