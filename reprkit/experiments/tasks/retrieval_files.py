"""The files of a retrieval test collection, in the forms in which they are published."""

import contextlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from reprkit.corpus import Corpus, CorpusFile, open_corpus, read_corpus, read_table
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


class Judged(NamedTuple):
    """A query, and what it should find."""

    text: str
    relevant: dict[int, float]
    """The grade of each relevant document, by its row."""
    grades: list[float]
    """The same grades, and those of the relevant documents that the corpus lacks."""
    own_row: int
    """The document that is the query itself, and does not count. Else -1."""


def judged_queries(
    corpus: Corpus, queries_file: Path, judgements: Sequence[Path], notes: list[str]
) -> list[list[Judged]]:
    """The queries that each file judges. What the user should know is added to `notes`."""
    queries = read_queries(queries_file)
    documents, asked = _places(corpus, "The corpus"), _places(queries, str(queries_file))
    named = {"documents": documents, "queries": asked}
    numbered = [kind for kind, places in named.items() if _are_row_numbers(places)]
    notes += [f"The ids of the {kind} are their row numbers, from 0." for kind in numbered]

    def judged(id: str, grades: dict[str, float]) -> Judged:
        relevant = {document: grade for document, grade in grades.items() if grade > 0}
        rows = {documents[d]: grade for d, grade in relevant.items() if d in documents}
        # Ids that meet by accident, or that name a query's answer, do not mean the same text.
        own_row = -1 if numbered or id in relevant else documents.get(id, -1)
        return Judged(queries.texts[asked[id]], rows, list(relevant.values()), own_row)

    sets, ids = [], set[str]()
    for file in judgements:
        grades: dict[str, dict[str, float]] = {}
        for query, document, grade in read_judgements(file):
            grades.setdefault(query, {})[document] = grade
        _check_ids(file, grades, queries_file, asked, documents)
        sets.append([judged(id, grades[id]) for id in asked if id in grades])
        ids.update(grades)
        if sum(bool(query.relevant) for query in sets[-1]) < 2:
            raise InputError(
                f"{file}: fewer than two queries have a relevant document. Its ids must be those "
                f"of {queries_file} and of the corpus."
            )
    used = list(chain.from_iterable(sets))
    counts = {
        "Judged queries that the file of queries lacks ({:,}) are left out.": len(ids - {*asked}),
        "Queries with no judgement ({:,}) are left out.": len({*asked} - ids),
        "Queries with no relevant document ({:,}) score 0.": sum(not q.grades for q in used),
        "Relevant documents that the corpus lacks ({:,}) count as missed.": sum(
            len(query.grades) - len(query.relevant) for query in used
        ),
        "Queries that have a document's id ({:,}) skip that document, as in BEIR.": sum(
            query.own_row >= 0 for query in used
        ),
    }
    notes += [note.format(count) for note, count in counts.items() if count]
    return sets


def _check_ids(
    file: Path,
    grades: dict[str, dict[str, float]],
    queries_file: Path,
    asked: dict[str, int],
    documents: dict[str, int],
) -> None:
    """Row numbers match other numbers by accident, so with them one stray id is too many."""
    named = {document for query in grades.keys() & asked.keys() for document in grades[query]}
    strays = named - documents.keys()
    if len(strays) > (0 if _are_row_numbers(documents) else len(named) / 2):
        raise InputError(
            f"{file}: the corpus lacks {len(strays):,} of the {len(named):,} judged documents, "
            f"such as {min(strays)!r}; its first id is {next(iter(documents))!r}. "
            "Name the corpus's id column with --id, or remove those judgements."
        )
    strays = grades.keys() - asked.keys()
    if strays and _are_row_numbers(asked):
        raise InputError(
            f"{file}: there is no query {min(strays)!r}, as those of {queries_file} are numbered "
            "from 0. Give them a column query_id, or remove such judgements."
        )


def _are_row_numbers(places: dict[str, int]) -> bool:
    return all(id == str(row) for id, row in places.items())


def _places(corpus: Corpus, name: str) -> dict[str, int]:
    places: dict[str, int] = {}
    for row, id in enumerate(corpus.ids):
        if places.setdefault(id, row) != row:
            raise InputError(f"{name} has the id {id!r} twice. Give each text its own.")
    return places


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
