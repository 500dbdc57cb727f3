"""The files of a retrieval test collection, in the forms in which they are published."""

import contextlib
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from reprkit.corpus import Corpus, CorpusFile, CorpusStream, open_corpus, read_corpus, read_table
from reprkit.corpus.files import Row, suffix_of
from reprkit.corpus.options import ReadOptions
from reprkit.corpus.tables import read_rows, readers
from reprkit.errors import InputError

# Names are matched by their letters alone, and the earlier one wins.
_DOCUMENT_IDS = ("docid", "documentid", "corpusid", "docno", "pid", "passageid")
_QUERY_IDS = ("queryid", "qid", "topicid", "num")
_QUERY_TEXTS = ("text", "query", "question", "title")
_JUDGED = (
    (*_QUERY_IDS, "query", "topic"),
    (*_DOCUMENT_IDS, "document"),
    ("relevance", "score", "rel", "grade"),
)


def with_document_ids(stream: CorpusStream) -> CorpusStream:
    """The corpus, with ids from a column such as `docno` unless the user named one."""

    def identified(file: CorpusFile) -> CorpusFile:
        if file.options.id is not None or file.cells is not None:
            return file
        column = _find(_first_row(file), ("id", *_DOCUMENT_IDS))
        return replace(file, options=replace(file.options, id=column))

    return stream if stream.one_shot else CorpusStream(list(map(identified, stream.files)))


def read_queries(path: Path) -> Corpus:
    """A table with ids, a pair of id and text on each row, or else a corpus of texts alone."""
    with _advising("the columns query_id and text"):
        file = open_corpus(path).files[0]
        first = _first_row(file)
        if column := _find(first, ("id", *_QUERY_IDS)):
            return read_corpus(path, id=column, text=_find(first, _QUERY_TEXTS))
        tabbed = len(first) == 1 and "\t" in str(first.get("text"))
        if len(first) == 2 or tabbed:
            return read_corpus(path, id=1, text=2, header=False, separator="\t" if tabbed else None)
        if len(first) > 2:
            raise file.error(f"none of the columns {', '.join(first)} holds ids.")
        return read_corpus(path)


def read_judgements(path: Path) -> Iterator[tuple[str, str, float]]:
    """Each judgement's query, document and relevance."""
    with _advising("the columns query_id, doc_id and relevance"):
        format = None if suffix_of(path) in readers() else "tsv"  # such as test.qrels
        first = _first_row(CorpusFile(path, ReadOptions(format=format, every_column=True)))
        named = any(_find(first, names) for names in _JUDGED)
        table = read_table(path, format=format, header=None if named else False)
    for number, row in enumerate(table, 1):
        cells = _by_name(row) if named else _by_position(row)
        if not cells:
            raise InputError(
                f"{path}: name the columns query_id, doc_id and relevance. Judgement {number} has "
                f"{', '.join(row if named else row.values())[:200]}."
            )
        query, document, grade = [*map(str.strip, cells), "1"][:3]
        try:
            value = float(grade)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(
                f"{path}: judgement {number} has the relevance {grade!r}. Give a number."
            )
        yield query, document, value


def _by_name(row: dict[str, str]) -> list[str]:
    query, document, grade = (_find(row, names) for names in _JUDGED)
    if not query or not document or (not grade and len(row) > 2):
        return []
    return [row[name] for name in (query, document, grade) if name]


def _by_position(row: dict[str, str]) -> list[str]:
    cells = list(row.values())
    cells = cells[0].split() if len(cells) == 1 else cells
    if len(cells) == 4:
        del cells[1]  # TREC's iteration
    return cells if len(cells) in (2, 3) else []


def _first_row(file: CorpusFile) -> Row:
    return next((row for _, row in read_rows(file)), {})


def _find(columns: Iterable[str], names: Iterable[str]) -> str | None:
    by_letters = {re.sub(r"[\s_-]", "", column.casefold()): column for column in columns}
    return next((by_letters[name] for name in names if name in by_letters), None)


@contextlib.contextmanager
def _advising(columns: str) -> Iterator[None]:
    """Replace advice about options, which apply to the corpus alone."""
    try:
        yield
    except InputError as error:
        cause, *advice = re.split(r"(?<=\.) (?=[A-Z])", str(error))
        kept = [sentence for sentence in advice if " --" not in sentence]
        raise InputError(" ".join([cause, *kept, f"Give a UTF-8 table with {columns}."])) from None
