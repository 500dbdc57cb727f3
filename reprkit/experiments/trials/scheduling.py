"""Runs the trials that the journal lacks, in threads or on a cluster."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from reprkit.errors import ReprkitError, import_extra
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Task, Trial
from reprkit.experiments.trials.journal import Journal
from reprkit.experiments.trials.outcome import Outcome, measure
from reprkit.experiments.trials.sharing import SharedCorpus, families
from reprkit.memory import available_memory
from reprkit.running import Cache, Workers
from reprkit.steps import StepGraph
from reprkit.threads import in_threads, thread_count

FOLD_BYTES_PER_CHARACTER = 64
"""What a fold may hold for each character of the corpus, as under the sweep `thorough`."""
Progress = Callable[[int, int], None]
"""Told how many trials are done, and how many there are."""
Record = Callable[[str, Fold, Outcome], None]


class Job(NamedTuple):
    """The unit of work: one fold, for graphs that share what they learn."""

    task: Task
    fold: Fold
    family: int
    names: list[str]


def run_trials(
    plan: Plan,
    task: Task,
    graphs: Mapping[str, StepGraph],
    journal: Journal | None,
    threads: int | None,
    client: Any,
    progress: Progress | None,
) -> dict[str, dict[Fold, Outcome]]:
    """Each representation's outcome on each fold, from the journal if an earlier run left it."""
    folds = plan.folds + ([plan.test] if plan.test else [])
    outcomes: dict[str, dict[Fold, Outcome]] = {name: {} for name in graphs}

    def note(name: str, fold: Fold, outcome: Outcome) -> None:
        outcomes[name][fold] = outcome
        if progress:
            progress(sum(map(len, outcomes.values())), len(graphs) * len(folds))

    def record(name: str, fold: Fold, outcome: Outcome) -> None:
        if journal:
            journal.write(name, fold, outcome)
        note(name, fold, outcome)

    for name, fold in itertools.product(graphs, folds):
        if journal and (earlier := journal.read(name, fold)):
            note(name, fold, earlier)
    threads = _threads_that_fit(plan) if threads is None else threads
    shared = SharedCorpus(plan, families(graphs), threads)
    jobs = [
        Job(task, fold, number, names)
        for number, family in enumerate(shared.families)
        for fold in reversed(folds)  # the test fold is the longest job
        if (names := [name for name in family if fold not in outcomes[name]])
    ]
    if client is None:
        _in_threads(shared, jobs, record)
    else:
        _on_cluster(shared, jobs, record, client)
    return outcomes


def _threads_that_fit(plan: Plan) -> int:
    """Each thread holds the matrices of one fold."""
    fold = FOLD_BYTES_PER_CHARACTER * sum(map(len, plan.texts))
    return max(1, min(thread_count(), available_memory() // max(fold, 1)))


def _in_threads(shared: SharedCorpus, jobs: list[Job], record: Record) -> None:
    from threadpoolctl import threadpool_limits

    def work(item: tuple[Job, Cache]) -> None:
        for name, outcome in _outcomes(shared, *item):
            record(name, item[0].fold, outcome)

    # This thread runs what a family's folds share, while the others finish the family before.
    items = ((job, shared.cache_for(job.family, job.fold)) for job in jobs)
    with threadpool_limits(1, "blas"):  # the folds already fill the cores
        list(in_threads(work, items, shared.threads))


def _on_cluster(shared: SharedCorpus, jobs: list[Job], record: Record, client: Any) -> None:
    graphs = (graph for family in shared.families for graph in family.values())
    workers = Workers(client, itertools.chain.from_iterable(graphs))
    # Each worker unpacks one copy of `shared`, and so keeps its outputs from job to job.
    submit = workers.task("compare", functools.partial(_all_outcomes, shared))
    futures = {submit(job): job for job in jobs}
    try:
        for future in import_extra("distributed", "dask").as_completed(futures, loop=client.loop):
            for name, outcome in workers.result(future):
                record(name, futures[future].fold, outcome)
    finally:
        client.cancel(list(futures))


def _all_outcomes(shared: SharedCorpus, job: Job) -> list[tuple[str, Outcome]]:
    return list(_outcomes(shared, job, shared.cache_for(job.family, job.fold)))


def _outcomes(shared: SharedCorpus, job: Job, cache: Cache) -> Iterator[tuple[str, Outcome]]:
    graphs = [shared.families[job.family][name] for name in job.names]
    for at, name in enumerate(job.names):
        try:
            trial = Trial(shared.plan, job.fold, *cache.run(graphs[at], graphs[at + 1 :]))
            outcome = measure(job.task, trial)
            del trial  # or its matrices would stay beside the next one's
        except ReprkitError as error:
            outcome = {"error": str(error)}
        except Exception as error:
            outcome = {"error": f"{type(error).__name__}: {error}"}
        yield name, outcome
