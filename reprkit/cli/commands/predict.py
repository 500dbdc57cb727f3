"""`reprkit predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reprkit.cli.app import app
from reprkit.cli.options import NoCheck, Scheduler, Threads, reads_corpus
from reprkit.cli.terminal import pass_bars
from reprkit.corpus import CorpusStream
from reprkit.files import atomic_write, require_file
from reprkit.outputs import refuse_inputs
from reprkit.outputs.predictions import PredictedRows, write_delimited, writer_for
from reprkit.pipeline import load
from reprkit.running import connect

_MODEL = "A comparison's `winner.reprkit`, or another model that ends in a head."
_OUTPUT = "A file to write: .csv, .tsv, .jsonl or .parquet. Without it, CSV is printed."


@app.command()
@reads_corpus
def predict(
    corpus: CorpusStream,
    model: Annotated[Path, typer.Option("--model", "-m", help=_MODEL)],
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_OUTPUT)] = None,
    threads: Threads = None,
    no_check: NoCheck = False,
    scheduler: Scheduler = None,
) -> None:
    """Label a corpus: write its rows in order, each followed by a prediction and a confidence."""
    pipeline = load(model, check=not no_check)
    pipeline.threads = threads
    head = pipeline.fitted_head()
    write = writer_for(output) if output else write_delimited
    if output:
        require_file(output)
        refuse_inputs([output], [*pipeline.inputs(corpus), model])
    with connect(scheduler) as client, pass_bars() as watch:
        watch = watch if output else None  # a bar would mix with the rows
        shards = pipeline.decision_shards(corpus.with_rows(), watch=watch, client=client)
        rows = PredictedRows(head, shards, looks_ahead=output is not None)
        if not output:
            write(rows, sys.stdout.buffer)
            return
        with atomic_write(output) as file:
            write(rows, file)
    print(f"Wrote {output}: {rows.count:,} predictions")
