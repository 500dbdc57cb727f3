"""`reprkit search` and `reprkit duplicates`."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

from reprkit.cli.app import app
from reprkit.cli.options import (
    Config,
    Model,
    NoCheck,
    Threads,
    announced,
    open_pipeline,
    overridable,
    reads_corpus,
)
from reprkit.cli.tables import TableFile, check_table, show_table, write_table
from reprkit.corpus import Corpus, CorpusStream, as_fitted, open_corpus
from reprkit.corpus.columns import fold
from reprkit.corpus.tables import read_rows
from reprkit.errors import InputError, ReprkitError
from reprkit.search import Index, near_copies, require_rows


def _matching(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="Matching two tables")


def _query_last(command: Callable[..., None]) -> Callable[..., None]:
    """Take the query from the end of CORPUS, as only one argument can vary in number."""

    @functools.wraps(command)
    def with_query(corpus: list[str], **given: Any) -> None:
        if given["query"] is None and given["queries"] is None and len(corpus) > 1:
            *corpus, given["query"] = corpus
        if (given["query"] is None) == (given["queries"] is None):
            raise ReprkitError("Give either a query after the corpus, or a file with --queries.")
        command(corpus=corpus, **given)

    return with_query


@app.command()
@overridable("bm25")
@_query_last
@reads_corpus
def search(
    corpus: CorpusStream,
    config: Config = None,
    model: Model = None,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="Documents for each query.")] = 10,
    output: TableFile = None,
    query: Annotated[str | None, typer.Option(hidden=True)] = None,
    queries: Annotated[str | None, _matching("A corpus of queries, in place of one.")] = None,
    query_text: Annotated[list[str] | None, _matching("As --text, for the queries.")] = None,
    query_id: Annotated[str | None, _matching("As --id, for the queries.")] = None,
    query_encoding: Annotated[str | None, _matching("As --encoding, for the queries.")] = None,
    query_format: Annotated[str | None, _matching("As --format, for the queries.")] = None,
    query_header: Annotated[bool | None, _matching("As --header, for the queries.")] = None,
    query_separator: Annotated[str | None, _matching("As --separator, for the queries.")] = None,
    query_sheet: Annotated[str | None, _matching("As --sheet, for the queries.")] = None,
    threads: Threads = None,
    no_check: NoCheck = False,
) -> None:
    """Show the best documents for a query: `reprkit search CORPUS "some words"`.

    With --queries, match each row of another table against the corpus. The default config is
    `bm25`. For names and products, give `-c names`.
    """
    reading = {n.removeprefix("query_"): v for n, v in locals().items() if n.startswith("query_")}
    for name in (name for name in reading if queries is None and reading[name] is not None):
        raise ReprkitError(f"--query-{name} describes a file of queries. Give one with --queries.")
    pipeline = open_pipeline(config or (None if model else "bm25"), model, no_check)
    pipeline.threads = threads
    asked = Corpus([query or ""]) if queries is None else _read_queries(queries, corpus, reading)
    check_table(output, [*pipeline.inputs(corpus), *asked.sources, config or model])
    documents = as_fitted(corpus, pipeline.fitted_on).read()
    matches = list(_matches(pipeline.index(documents), documents, asked, top))
    header = "query_id", "query", "rank", "score", "id", "text"
    if output:
        write_table(output, header, matches)
        print(f"Wrote {output}: {len(asked):,} {'query' if len(asked) == 1 else 'queries'}")
    elif queries is not None:
        show_table(header, matches)
    elif found := [match[2:] for match in matches if match[2]]:
        show_table(header[2:], found, top)
    else:
        print("No document matches the query.")


@app.command()
@overridable("tfidf")
@reads_corpus
def duplicates(
    corpus: CorpusStream,
    config: Config = None,
    model: Model = None,
    threshold: Annotated[float, typer.Option(help="The least cosine of two near-copies.")] = 0.9,
    output: TableFile = None,
    threads: Threads = None,
    no_check: NoCheck = False,
) -> None:
    """List the groups of documents that are copies of each other, or nearly.

    The default config is `tfidf`. For names and products, give `-c names`.
    """
    if not 0 < threshold <= 1:
        raise ReprkitError(f"--threshold is a cosine, above 0 and up to 1, not {threshold:g}.")
    pipeline = open_pipeline(config, model, no_check)
    pipeline.threads = threads
    require_rows(pipeline.encoder)
    check_table(output, [*pipeline.inputs(corpus), config or model])
    documents = as_fitted(corpus, pipeline.fitted_on).without_splits().read()
    groups = near_copies(documents.texts, pipeline.matrix(documents), threshold, threads)
    members = [
        (number, documents.ids[row], documents.texts[row])
        for number, rows in enumerate(groups, 1)
        for row in rows
    ]
    summary = f"{len(members):,} of {len(documents):,} documents are in {len(groups):,} group"
    summary += "s" * (len(groups) != 1)
    if output:
        write_table(output, ("group", "id", "text"), members)
        print(f"Wrote {output}: {summary}")
    elif members:
        show_table(("group", "id", "text"), members)
        print(summary)
    else:
        print(f"No two documents have a cosine of {threshold:g} or more.")


def _read_queries(source: str, corpus: CorpusStream, options: dict[str, Any]) -> Corpus:
    """The columns that were named for the corpus serve the queries too, if they have them."""
    try:
        stream = open_corpus(source, **options)
        first = () if stream.one_shot else next((r for _, r in read_rows(stream.files[0])), ())
        for role in "text", "id":
            named = getattr(corpus.files[0].options, role)
            listed = [named] if isinstance(named, str) else named
            if not options[role] and listed and {*map(fold, listed)} <= {*map(fold, first)}:
                stream = stream.with_options(**{role: named})
        return announced(stream).read()
    except InputError as error:
        advice = re.sub(rf" --(no-)?({'|'.join(options)})\b", r" --\1query-\2", str(error))
        raise InputError(advice) from None


def _matches(index: Index, documents: Corpus, asked: Corpus, top: int) -> Iterator[Sequence[Any]]:
    """A row for each match. A query that has none gets one row, whose other cells are empty."""
    rows, scores = index.search(asked, min(top, len(index)))
    for *query, found, own in zip(asked.ids, asked.texts, rows, scores, strict=True):
        if found[0] < 0:
            yield *query, None, None, None, None
        for rank, row in enumerate(found[found >= 0].tolist()):
            score = float(f"{own[rank]:.6g}")
            yield *query, rank + 1, score, documents.ids[row], documents.texts[row]
