"""Runs the trials that the journal lacks, in threads or on a cluster."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from reprkit.errors import ReprkitError, import_extra
from reprkit.experiments.encoding.fold_encoder import FoldEncoder
from reprkit.experiments.encoding.shared_stages import SharedStages
from reprkit.experiments.encoding.stage_graph import TEXTS, Stage, families, stages_of
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Task, Trial
from reprkit.experiments.trials.journal import Journal
from reprkit.experiments.trials.outcome import Outcome, measure
from reprkit.memory import available_memory
from reprkit.running import Workers
from reprkit.threads import in_threads, thread_count

FOLD_BYTES_PER_CHARACTER = 64
"""What a fold may hold for each character of the corpus, as under the sweep `thorough`."""
Progress = Callable[[int, int], None]
"""Told how many trials are done, and how many there are."""
Record = Callable[[str, Fold, Outcome], None]


class Job(NamedTuple):
    """The unit of work: one fold, for chains that share what they learn."""

    task: Task
    fold: Fold
    family: int
    names: list[str]


def run_trials(
    plan: Plan,
    task: Task,
    ends: Mapping[str, Stage],
    journal: Journal | None,
    threads: int | None,
    client: Any,
    progress: Progress | None,
) -> dict[str, dict[Fold, Outcome]]:
    """Each representation's outcome on each fold, from the journal if an earlier run left it."""
    folds = plan.folds + ([plan.test] if plan.test else [])
    outcomes: dict[str, dict[Fold, Outcome]] = {name: {} for name in ends}

    def note(name: str, fold: Fold, outcome: Outcome) -> None:
        outcomes[name][fold] = outcome
        if progress:
            progress(sum(map(len, outcomes.values())), len(ends) * len(folds))

    def record(name: str, fold: Fold, outcome: Outcome) -> None:
        if journal:
            journal.write(name, fold, outcome)
        note(name, fold, outcome)

    for name, fold in itertools.product(ends, folds):
        if journal and (earlier := journal.read(name, fold)):
            note(name, fold, earlier)
    shared = SharedStages(plan, families(ends))
    jobs = [
        Job(task, fold, number, names)
        for number, family in enumerate(shared.families)
        for fold in reversed(folds)  # the test fold is the longest job
        if (names := [name for name in family if fold not in outcomes[name]])
    ]
    if client is None:
        _in_threads(shared, jobs, record, _threads_that_fit(plan) if threads is None else threads)
    else:
        _on_cluster(shared, jobs, record, client)
    return outcomes


def _threads_that_fit(plan: Plan) -> int:
    """Each thread holds the matrices of one fold."""
    fold = FOLD_BYTES_PER_CHARACTER * sum(map(len, plan.texts))
    return max(1, min(thread_count(), available_memory() // max(fold, 1)))


def _in_threads(shared: SharedStages, jobs: list[Job], record: Record, threads: int) -> None:
    from threadpoolctl import threadpool_limits

    def work(job: Job) -> None:
        outcomes = _outcomes(shared, job)
        while not stopped.is_set() and (found := next(outcomes, None)):
            name, outcome = found
            record(name, job.fold, outcome)

    stopped = threading.Event()
    # The folds already fill the cores. This thread only waits, so Ctrl-C can stop them early.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as driver:
        try:
            driver.submit(list, in_threads(work, jobs, threads)).result()
        finally:
            stopped.set()


def _on_cluster(shared: SharedStages, jobs: list[Job], record: Record, client: Any) -> None:
    ends = (end for family in shared.families for end in family.values())
    workers = Workers(client, [stage.step for stage in stages_of(ends) - {TEXTS}])
    # Each worker unpacks one copy of `shared`, and so keeps its stages from job to job.
    submit = workers.task("compare", functools.partial(_all_outcomes, shared))
    futures = {submit(job): job for job in jobs}
    try:
        for future in import_extra("distributed", "dask").as_completed(futures, loop=client.loop):
            for name, outcome in workers.result(future):
                record(name, futures[future].fold, outcome)
    finally:
        client.cancel(list(futures))


def _all_outcomes(shared: SharedStages, job: Job) -> list[tuple[str, Outcome]]:
    return list(_outcomes(shared, job))


def _outcomes(shared: SharedStages, job: Job) -> Iterator[tuple[str, Outcome]]:
    ends = [shared.families[job.family][name] for name in job.names]
    encoder = FoldEncoder(shared, job.fold)
    with shared.working_on(job.family):
        for done, name in enumerate(job.names):
            encoder.expect(ends[done:])
            try:
                outcome = measure(job.task, Trial(shared.plan, job.fold, ends[done], encoder))
            except ReprkitError as error:
                outcome = {"error": str(error)}
            except Exception as error:
                outcome = {"error": f"{type(error).__name__}: {error}"}
            yield name, outcome
