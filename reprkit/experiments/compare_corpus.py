"""A comparison from start to end."""

import os
from pathlib import Path
from typing import Annotated, Any

from reprkit.corpus import CorpusStream, open_corpus, sources_of
from reprkit.errors import ConfigError, ReprkitError, suggest
from reprkit.experiments.fields import read_fields
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.inputs.candidates import read_candidates, read_task
from reprkit.experiments.inputs.documents import read_documents
from reprkit.experiments.output_folder import OutputFolder
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import rank
from reprkit.experiments.tasks import Task
from reprkit.experiments.trials.journal import Journal
from reprkit.experiments.trials.outcome import Outcome
from reprkit.experiments.trials.scheduling import Progress, run_trials
from reprkit.experiments.trials.sharing import keyed_by_content
from reprkit.located import where
from reprkit.steps import Range, StepGraph, paths_in


class Numbers:
    """The numeric options, with their ranges and defaults."""

    folds: Annotated[int, Range(2, 100)] = 5
    seed: Annotated[int, Range(0, 2**32 - 1)] = 0


def compare(
    corpus: Any,
    configs: Any = None,
    *,
    labels: Any = None,
    task: Any = None,
    metric: str | None = None,
    folds: int = Numbers.folds,
    seed: int = Numbers.seed,
    output: str | os.PathLike[str] | None = None,
    name: str | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank representations of a corpus by cross-validation.

    `corpus` is a path, a `Corpus`, or texts with their `labels`. `configs` is one config or a
    list, sweeps included; by default, the bundled `standard`. `task` is a name or
    `{name: parameters}`; by default `classification`, or `neighbors` without labels. `metric` is
    the one that ranks. With `output`, that folder gets the results, the winner and a report, and
    an interrupted run resumes from it. A Dask `client` runs the folds on its cluster.
    """
    numbers = read_fields(Numbers, {"folds": folds, "seed": seed}, None)
    graphs, failed, config_files = read_candidates(configs)
    if isinstance(corpus, str | os.PathLike):
        corpus = open_corpus(corpus)
    stream = corpus if isinstance(corpus, CorpusStream) else None
    given = None if task is None else read_task(task)
    documents = read_documents(given[1].source(stream) if given and stream else corpus, labels)
    default = "classification" if any(documents.labels or ()) else "neighbors"
    task_name, scorer = given or read_task(default)
    metric = _ranking_metric(metric, task_name, scorer)
    inputs = [*config_files, *_named_files(graphs, scorer), *sources_of(corpus)]
    folder = None if output is None else OutputFolder(output, inputs)

    plan = scorer.plan(documents, **numbers)
    keyed = {name: keyed_by_content(graph) for name, graph in graphs.items()}
    journal = Journal(folder.journal, plan, scorer, keyed) if folder else None
    outcomes = run_trials(plan, scorer, keyed, journal, threads, client, progress)
    failed |= _failures(plan, outcomes)
    outcomes = {name: trials for name, trials in outcomes.items() if name not in failed}
    if not outcomes:
        reasons = "".join(f"\n  {candidate}: {why}" for candidate, why in failed.items())
        raise ReprkitError(f"No representation could be scored.{reasons}")

    name = name or (Path(stream.name).name if stream else "texts")
    entries = rank(plan, scorer, metric, outcomes)
    result = Comparison(name, plan, task_name, scorer, metric, entries, failed, graphs, threads)
    if folder:
        folder.write(result)
    return result


def _ranking_metric(metric: str | None, task_name: str, task: Task) -> str:
    if metric is not None and metric not in task.metrics:
        cause = f"{task_name} has no metric '{metric}'. {suggest(metric, task.metrics)}"
        raise ConfigError(cause, where(metric))
    return str(metric or next(iter(task.metrics)))


def _named_files(graphs: dict[str, StepGraph], task: Task) -> list[Path]:
    nodes = [node for graph in graphs.values() for node in graph]
    return paths_in([task.parameters, *(node.parameters for node in nodes)])


def _failures(plan: Plan, outcomes: dict[str, dict[Fold, Outcome]]) -> dict[str, str]:
    """The first error of each representation that failed on a fold. The test part has no say."""
    failures: dict[str, str] = {}
    for name, trials in outcomes.items():
        for fold in plan.folds:
            if error := trials[fold].get("error"):
                failures.setdefault(name, error)
    return failures
