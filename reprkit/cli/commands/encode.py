"""`reprkit encode` and `reprkit fit`."""

from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from reprkit.cli.app import app
from reprkit.cli.options import (
    Config,
    Model,
    NoCheck,
    Scheduler,
    Threads,
    open_pipeline,
    reads_corpus,
)
from reprkit.cli.preview import print_preview
from reprkit.cli.terminal import pass_bars
from reprkit.corpus import CorpusStream
from reprkit.files import require_file
from reprkit.outputs import Output, Summary, refuse_inputs
from reprkit.running import connect

_FORMATS = "A file to write: .npz, .parquet, .jsonl, .csv, .npy, .mtx or .svm."


@app.command()
@reads_corpus
def encode(
    corpus: CorpusStream,
    config: Config = None,
    model: Model = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_FORMATS)] = None,
    threads: Threads = None,
    no_check: NoCheck = False,
    scheduler: Scheduler = None,
) -> None:
    """Encode a corpus, fitting a config on it or using a saved model.

    Without -o, print a preview. The default config is `tfidf`.
    """
    pipeline = open_pipeline(config, model, no_check)
    pipeline.threads = threads
    inputs = [*pipeline.inputs(corpus), config or model]
    target = output and Output(output, inputs, on_cluster=scheduler is not None)
    summary = Summary()
    with connect(scheduler) as client, pass_bars() as watch:
        shards = pipeline.shards(corpus, fit=not model, watch=watch, client=client)
        if target:
            written = target.write(shards, summary)
        else:
            counted = summary.count(shards)
            first = next(counted)
            deque(counted, maxlen=0)
    if target:
        print(f"Wrote {' and '.join(map(str, written))}: {summary}")
    else:
        print_preview(first, summary.documents)
        print(summary)


@app.command()
@reads_corpus
def fit(
    corpus: CorpusStream,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    config: Config = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a config on a corpus and save the model, for `reprkit encode -m`."""
    pipeline = open_pipeline(config, None)
    pipeline.threads = threads
    require_file(output)
    refuse_inputs([output], [*pipeline.inputs(corpus), config])
    summary = Summary()
    with connect(scheduler) as client, pass_bars() as watch:
        shards = pipeline.shards(corpus, fit=True, watch=watch, client=client)
        for part in shards.each(lambda _, share: Summary.of(share)):
            summary.add(part)
    pipeline.save(output)
    print(f"Wrote {output}: {summary}")
