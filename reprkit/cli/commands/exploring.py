"""`reprkit cluster` and `reprkit vocabulary`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from reprkit.batches import Tokens
from reprkit.cli.app import app
from reprkit.cli.options import (
    Config,
    Language,
    Model,
    NoCheck,
    Threads,
    open_pipeline,
    overridable,
    reads_corpus,
)
from reprkit.cli.tables import TableFile, check_table, show_table, write_table
from reprkit.clusters import DEFAULT_CONFIG, find_clusters, in_language
from reprkit.corpus import CorpusStream, as_fitted
from reprkit.errors import ConfigError
from reprkit.languages import find_language, language_name
from reprkit.pipeline import Pipeline
from reprkit.search import require_rows


@app.command()
@overridable(DEFAULT_CONFIG)
@reads_corpus
def cluster(
    corpus: CorpusStream,
    config: Config = None,
    model: Model = None,
    clusters: Annotated[
        int | None, typer.Option("--clusters", "-k", min=2, help="How many.")
    ] = None,
    language: Language = None,
    output: TableFile = None,
    members: Annotated[
        Path | None, typer.Option(help="A table of each document's cluster.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For k-means.")] = 0,
    threads: Threads = None,
    no_check: NoCheck = False,
) -> None:
    """Group the documents, and show each cluster's top terms and a typical document.

    The default config is `topics`. Without -k, there are up to 12 clusters.
    """
    config = config or (None if model else DEFAULT_CONFIG)
    language = language and language_name(language)
    pipeline = open_pipeline(config, model, no_check)
    require_rows(pipeline.encoder)
    check_table(output, inputs := [*pipeline.inputs(corpus), config or model])
    check_table(members, [*inputs, output])
    documents = as_fitted(corpus, pipeline.fitted_on).without_splits().read()
    if not language and (language := find_language(documents.texts)):
        print(f"The texts are in {language.title()}. --language sets another.", file=sys.stderr)
    pipeline = in_language(config, language, seed) if config else pipeline
    pipeline.threads = threads
    found = find_clusters(documents, pipeline.matrix(documents), language, clusters, seed)
    header = "cluster", "documents", "terms", "typical_id", "typical_text"
    rows = [
        (number, len(rows), ", ".join(terms), documents.ids[typical], documents.texts[typical])
        for number, (rows, terms, typical) in enumerate(found, 1)
    ]
    numbers = {row: number for number, one in enumerate(found, 1) for row in one.rows.tolist()}
    summary = f"{len(numbers):,} of {len(documents):,} documents are in {len(found):,} clusters"
    summary += ", and the rest have no feature" * (len(numbers) < len(documents))
    if members:
        each = zip(
            documents.ids, map(numbers.get, range(len(documents))), documents.texts, strict=True
        )
        write_table(members, ("id", "cluster", "text"), list(each))
        print(f"Wrote {members}")
    if output:
        write_table(output, header, rows)
    else:
        show_table(header, rows)
    print(f"Wrote {output}: {summary}" if output else summary)


@app.command()
@overridable("count")
@reads_corpus
def vocabulary(
    corpus: CorpusStream,
    config: Config = None,
    model: Model = None,
    top: Annotated[
        int | None,
        typer.Option("--top", "-n", min=1, help="How many. By default 50, or with -o all."),
    ] = None,
    output: TableFile = None,
    threads: Threads = None,
    no_check: NoCheck = False,
) -> None:
    """List the terms, commonest first, with how often and in how many documents each occurs.

    They are those that the config or model counts. The default config is `count`.
    """
    pipeline = open_pipeline(config or (None if model else "count"), model, no_check)
    check_table(output, [*pipeline.inputs(corpus), config or model])
    counting = _counting(pipeline, is_fitted=model is not None)
    counting.threads = threads
    counts: Any = 0
    documents: Any = 0
    for shard in counting.stream(corpus.without_splits(), fit=not model):
        matrix: Any = shard.batch
        counts += np.bincount(matrix.columns, matrix.data, matrix.width).astype(np.int64)
        documents += matrix.document_frequencies()
    order = np.argsort(-np.asarray(counts), kind="stable")[: top or (None if output else 50)]
    columns = (
        np.take(own, order).tolist()
        for own in (counting.get_feature_names_out(), counts, documents)
    )
    header, rows = ("term", "count", "documents"), list(zip(*columns, strict=True))
    summary = f"{np.size(counts):,} terms, which occur {np.sum(counts):,} times"
    if output:
        write_table(output, header, rows)
    else:
        show_table(header, rows, len(rows))
    print(
        f"Wrote {output}: {len(rows):,} of {summary}" if output else f"{len(rows):,} of {summary}"
    )


def _counting(pipeline: Pipeline, is_fitted: bool) -> Pipeline:
    """The steps up to the first `count`, or else one after the last that gives tokens."""
    graph = pipeline.encoder
    counters = [node.key for node in graph if node.name == "count"]
    if len(counters) > 1:
        raise ConfigError(
            f"{pipeline.name} counts several kinds of terms ({', '.join(counters)}). "
            "Give a config with the steps of one of them."
        )
    if counters:
        pipeline.graph = graph.until(counters[0])
        return pipeline
    ends = [node.key for node in graph if graph.until(node.key).output_type is Tokens]
    if is_fitted or not ends:
        raise ConfigError(
            f"{pipeline.name} counts no terms. Give a config that does, such as count."
        )
    return Pipeline({"steps": [*graph.until(ends[-1]).entries(lambda node: node), "count"]})
