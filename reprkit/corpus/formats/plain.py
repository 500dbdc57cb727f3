"""A document per line, and files whose name does not tell their format."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from reprkit.corpus.columns import fold
from reprkit.corpus.files import CorpusFile, Rows
from reprkit.corpus.formats.delimited import SEPARATORS, parse_delimited, sample_head, take_sample
from reprkit.corpus.formats.header import find_header
from reprkit.corpus.formats.json import parse_json
from reprkit.corpus.formats.records import usual_width

JSON_START = re.compile(r'\s*(\[\s*\{\s*"|\[\s*"[^\n]*"\s*[,\]]|\{\s*"[^"\n]*"\s*:)')
FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def read_plain(file: CorpusFile) -> Rows:
    """A document per line, unless it is plainly JSON or a table, which people save as .txt too."""
    if file.options.format:
        return _documents(file.lines(newline=""))
    rest = file.lines(newline="")
    sample = take_sample(rest)
    lines = chain(sample, rest)
    if JSON_START.match("".join(sample)):
        return parse_json(file, lines)
    if FASTTEXT_LABEL.match("".join(sample).lstrip()):
        return _parse_fasttext(lines)
    options = file.options
    told = options.columns or options.separator or options.header or options.every_column
    if told or any(_has_header(file, sample, separator) for separator in SEPARATORS):
        return parse_delimited(file, lines)
    return _documents(lines)


def read_fasttext(file: CorpusFile) -> Rows:
    return _parse_fasttext(file.lines(newline=""))


def _parse_fasttext(lines: Iterator[str]) -> Rows:
    """A document per line, in which each word that starts with `__label__` is a class."""
    for number, row in _documents(lines):
        if row["text"].strip():
            classes = FASTTEXT_LABEL.findall(row["text"])
            label = classes if len(classes) > 1 else "".join(classes)
            yield number, {"text": FASTTEXT_LABEL.sub("", row["text"]).strip(), "label": label}


def _has_header(file: CorpusFile, sample: list[str], separator: str) -> bool:
    """Whether a row surely names columns: a text may well be "Review" or "Comment, please"."""
    head = sample_head(file, sample, separator)
    header = find_header(head, file.options)
    if header is None or header.known > 1:
        return header is not None
    names = head[0][1]
    fewest = 2 if file.suffix == ".txt" else 1
    return "text" in map(fold, names) and usual_width(head) == len(names) >= fewest


def _documents(lines: Iterator[str]) -> Rows:
    """Every line, empty ones too, so that row numbers are line numbers."""
    sample = take_sample(lines)
    whole: Iterable[str] = chain(sample, lines)
    if any(line.endswith("\n") for line in sample):
        whole = _join_at_returns(whole)
    return enumerate(({"text": line.rstrip("\r\n")} for line in whole), 1)


def _join_at_returns(lines: Iterable[str]) -> Iterator[str]:
    """Where lines end in LF, a lone CR is part of a text, as it often is in a message."""
    pieces = []
    for line in lines:
        pieces.append(line)
        if line.endswith("\n"):
            yield "".join(pieces)
            pieces.clear()
    if pieces:
        yield "".join(pieces)
