"""`reprkit compare` and `reprkit run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from reprkit import experiments
from reprkit.cli.app import app
from reprkit.cli.options import Language, Overrides, Scheduler, Threads, reads_corpus
from reprkit.cli.terminal import comparison_bar
from reprkit.config import overridden, read_overrides
from reprkit.corpus import Corpus, CorpusStream
from reprkit.display import printable
from reprkit.experiments.compare_corpus import Numbers, Running
from reprkit.experiments.inputs.candidates import as_set, task_for
from reprkit.experiments.run_file import Experiment
from reprkit.experiments.tasks import TASKS
from reprkit.files import expanded
from reprkit.running import connect

Folder = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A folder for the report, the results and the winner."),
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Reuse no fold of an earlier run.")]


def _judging(description: str, *flags: str) -> Any:
    return typer.Option(*flags, help=description, rich_help_panel="Judging")


@app.command()
@reads_corpus
def compare(
    corpus: CorpusStream,
    config: Annotated[
        list[str] | None,
        typer.Option("--config", "-c", help="A config or sweep. Repeat it to name several."),
    ] = None,
    overrides: Overrides = None,
    output: Folder = None,
    fresh: Fresh = False,
    language: Language = None,
    task: Annotated[
        str | None, _judging(f"{', '.join(TASKS)}. By default the labels choose.")
    ] = None,
    classifier: Annotated[str | None, _judging("svm, logistic, naive_bayes or knn.")] = None,
    regressor: Annotated[str | None, _judging("ridge or knn.")] = None,
    queries: Annotated[Path | None, _judging("For retrieval: a corpus of queries.")] = None,
    judgements: Annotated[
        Path | None, _judging("For retrieval: a table of query_id, doc_id and relevance.")
    ] = None,
    metric: Annotated[str | None, _judging("The score that ranks, such as macro_f1.")] = None,
    folds: Annotated[int, _judging("How many folds to cross-validate on.")] = Numbers.folds,
    seed: Annotated[int, _judging("Decides the folds, and steps' randomness.")] = Numbers.seed,
    complete: Annotated[bool, _judging("Drop none of a large sweep early.", "--complete")] = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the representation that suits a corpus, and say how sure that is.

    Without -c, compare the `standard` set. `-c thorough` looks further, and `-c best` adds
    pretrained encoders.
    """
    given: dict[str, Any] = {"classifier": classifier, "regressor": regressor}
    given |= {"queries": queries, "judgements": judgements}
    parameters = {name: value for name, value in given.items() if value is not None}
    configs = overridden(as_set(config), read_overrides(overrides)) if overrides else config
    documents: Corpus | CorpusStream = corpus
    if not task and classifier:
        documents = corpus.read()
        task = "multilabel" if task_for(documents) == "multilabel" else "classification"
    elif not task and parameters:
        task = "regression" if regressor else "retrieval"
    with connect(scheduler) as client, comparison_bar() as progress:
        result = experiments.compare(
            documents, configs, task=task and {task: parameters}, metric=metric, folds=folds,
            seed=seed, language=language, complete=complete, output=output, fresh=fresh,
            name=Path(corpus.name).name, threads=threads, client=client, progress=progress,
        )  # fmt: skip
    _print(result, output)


@app.command()
def run(
    experiment: Annotated[str, typer.Argument(help="A YAML file, or `demo`.")],
    overrides: Overrides = None,
    output: Folder = None,
    fresh: Fresh = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the comparison or study that a file describes. Try `reprkit run demo`.

    Unless -o or the file names a folder, the results go to `NAME-results`.
    """
    read, study = Experiment(experiment, read_overrides(overrides or ())), experiments.Study()
    output = expanded(output or read.output or f"{read.config.name}-results")
    with connect(scheduler) as client, comparison_bar() as progress:
        for key in read.comparisons(study, output, Running(fresh, threads, client, progress)):
            if read.is_study:
                lines = [f"{key}: {study[key].summary}", study[key].verdict, *study[key].notes]
                print(*map(printable, lines), sep="\n  ", flush=True)
    if read.is_study:
        print(f"\n{study}\n\nOpen {output / 'report.html'}. The other results are beside it.")
    else:
        _print(study[""], output)


def _print(result: experiments.Comparison, folder: Path | None) -> None:
    print(f"{result.corpus}: {result.summary}\n\n{result}")
    if folder:
        print(f"Open {folder / 'report.html'}. The other results are beside it.")
    else:
        print("Add -o FOLDER for a report and the fitted winner.")
    pretrained = any(
        node.name == "transformer" for graph in result.graphs.values() for node in graph
    )
    if result.best and not pretrained:
        sweep = "hybrid-search" if result.plan.holds_queries else "best"
        print(f"A pretrained encoder often scores higher: try -c {sweep}, which downloads one.")
