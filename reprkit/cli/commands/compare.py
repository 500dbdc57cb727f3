"""`reprkit compare` and `reprkit run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from reprkit import experiments
from reprkit.cli.app import app
from reprkit.cli.options import Scheduler, Threads, reads_corpus
from reprkit.cli.terminal import comparison_bar
from reprkit.corpus import CorpusStream
from reprkit.experiments.compare_corpus import Numbers
from reprkit.experiments.run_file import Experiment
from reprkit.running import connect

Folder = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A folder for the report, the results and the winner."),
]


def _judging(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="Judging")


@app.command()
@reads_corpus
def compare(
    corpus: CorpusStream,
    config: Annotated[
        list[str] | None,
        typer.Option("--config", "-c", help="A config or sweep. Repeat it to name several."),
    ] = None,
    output: Folder = None,
    task: Annotated[
        str | None, _judging("classification, clustering, retrieval or neighbors.")
    ] = None,
    classifier: Annotated[str | None, _judging("svm, logistic, naive_bayes or knn.")] = None,
    queries: Annotated[Path | None, _judging("For retrieval: a corpus of queries.")] = None,
    judgements: Annotated[
        Path | None, _judging("For retrieval: a table of query_id, doc_id and relevance.")
    ] = None,
    metric: Annotated[str | None, _judging("The score that ranks, such as macro_f1.")] = None,
    folds: Annotated[int, _judging("How many folds to cross-validate on.")] = Numbers.folds,
    seed: Annotated[int, _judging("Decides the folds.")] = Numbers.seed,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the representation that suits a corpus, and say how sure that is.

    Without -c, compare the `standard` set. `-c thorough` looks for the highest accuracy.
    """
    given = {"classifier": classifier, "queries": queries, "judgements": judgements}
    parameters = {name: value for name, value in given.items() if value is not None}
    if not task and parameters:
        task = "retrieval" if queries or judgements else "classification"
    with connect(scheduler) as client, comparison_bar() as progress:
        result = experiments.compare(
            corpus, config or None, task={task: parameters} if task else None, metric=metric,
            folds=folds, seed=seed, output=output, threads=threads, client=client,
            progress=progress,
        )  # fmt: skip
    _print(result, output)


@app.command()
def run(
    experiment: Annotated[str, typer.Argument(help="A YAML file, or `demo`.")],
    output: Folder = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the comparison that a file describes. Try `reprkit run demo`.

    Unless -o or the file names a folder, the results go to `NAME-results`.
    """
    read = Experiment(experiment)
    output = output or read.output or Path(f"{read.name}-results")
    for name in read.corpora:
        with connect(scheduler) as client, comparison_bar() as progress:
            result = read.compare(name, output, threads=threads, client=client, progress=progress)
        _print(result, read.folder(name, output))


def _print(result: experiments.Comparison, folder: Path | None) -> None:
    print(f"{result.corpus}: {result.summary}\n\n{result}")
    if folder:
        print(f"Open {folder / 'report.html'}. The other results are beside it.")
    else:
        print("Add -o FOLDER for a report and the fitted winner.")
