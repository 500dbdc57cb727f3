"""`reprkit encode` and `reprkit fit`."""

import sys
from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from reprkit.cli.app import app
from reprkit.cli.options import (
    Config,
    Configs,
    Model,
    NoCheck,
    Scheduler,
    Threads,
    open_pipeline,
    overridable,
    reads_corpus,
)
from reprkit.cli.preview import print_preview
from reprkit.cli.terminal import pass_bars
from reprkit.corpus import Corpus, CorpusStream
from reprkit.corpus.layouts import is_test
from reprkit.display import printable
from reprkit.errors import ReprkitError
from reprkit.files import require_file
from reprkit.outputs import Output, Summary, refuse_inputs
from reprkit.running import connect

_FORMATS = "A file to write: .npz, .parquet, .jsonl, .csv, .npy, .mtx or .svm."
LearnFromAll = Annotated[
    bool, typer.Option("--learn-from-all", help="Learn from the rows of the test split too.")
]


@app.command()
@overridable("tfidf")
@reads_corpus
def encode(
    corpus: CorpusStream,
    config: Configs = None,
    model: Model = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_FORMATS)] = None,
    learn_from_all: LearnFromAll = False,
    threads: Threads = None,
    no_check: NoCheck = False,
    scheduler: Scheduler = None,
) -> None:
    """Encode a corpus, fitting a config on it or using a saved model.

    Without -o, print a preview for each config. The default config is `tfidf`.
    """
    configs: list[str | None] = [*config] if config else [None]
    if output and len(configs) > 1:
        raise ReprkitError("One file holds one encoding. Give -c once, or leave out -o to preview.")
    if model and learn_from_all:
        raise ReprkitError("A saved model learns nothing more. Leave out --learn-from-all.")
    pipelines = [open_pipeline(name, model, no_check) for name in configs]
    inputs = [*pipelines[0].inputs(corpus), configs[0] or model]
    target = output and Output(output, inputs, on_cluster=scheduler is not None)
    documents: Corpus | CorpusStream = corpus
    if corpus.one_shot and len(configs) > 1:
        documents = corpus.read()
    if learn_from_all:
        documents = documents.without_splits()
    for pipeline in pipelines:
        pipeline.threads, summary = threads, Summary()
        with connect(scheduler) as client, pass_bars() as watch:
            shards = pipeline.shards(documents, fit=not model, watch=watch, client=client)
            if target:
                written = target.write(shards, summary, pipeline.fitted_on.get("classes", ()))
            else:
                counted = summary.count(shards)
                first = next(counted)
                deque(counted, maxlen=0)
        if target:
            print(f"Wrote {' and '.join(map(str, written))}: {summary}")
            continue
        if len(pipelines) > 1:
            print("\n" * (pipeline is not pipelines[0]) + f"== {printable(pipeline.name)} ==")
        print_preview(first, summary.documents)
        print(summary)
    if not model and any(pipeline.graph.learns for pipeline in pipelines):
        _say_what_taught(corpus, learn_from_all)


@app.command()
@overridable("tfidf")
@reads_corpus
def fit(
    corpus: CorpusStream,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    config: Config = None,
    learn_from_all: LearnFromAll = False,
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
        documents = corpus.without_splits() if learn_from_all else corpus
        shards = pipeline.shards(documents, fit=True, watch=watch, client=client)
        for part in shards.each(lambda _, share: Summary.of(share)):
            summary.add(part)
    pipeline.save(output)
    print(f"Wrote {output}: {summary}")
    if pipeline.graph.learns:
        _say_what_taught(corpus, learn_from_all)


def _say_what_taught(corpus: CorpusStream, learn_from_all: bool) -> None:
    """Say which rows were learned from, if the corpus has splits."""
    splits = corpus.survey.splits
    tests = sum(count for split, count in splits.items() if is_test(split))
    if tests and not learn_from_all:
        print(
            f"Learned from {corpus.survey.rows - tests:,} rows, and not from the {tests:,} of the "
            "test split. --learn-from-all uses those too.",
            file=sys.stderr,
        )
    elif splits:
        which = f"the {tests:,} of the test split too" if tests else "as no split is called test"
        print(f"Learned from all {corpus.survey.rows:,} rows, {which}.", file=sys.stderr)
