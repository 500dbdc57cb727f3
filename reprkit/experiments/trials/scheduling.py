"""A trial is one representation on one fold. This runs them, here or on a cluster, and resumes."""

import contextlib
import functools
import json
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reprkit.batches import Matrix
from reprkit.errors import ReprkitError, import_extra
from reprkit.experiments.encoding.shared_stages import FoldEncoder, SharedStages
from reprkit.experiments.encoding.stage_graph import TEXTS, Stage, families, stages_of
from reprkit.experiments.fingerprints import digest, environment, fingerprint, outside_reads
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Task, Trial
from reprkit.files import atomic_write
from reprkit.running import Workers
from reprkit.threads import in_threads

EXAMPLE_FEATURES = 10
Outcome = dict[str, Any]
"""What a trial measured, as plain values, or else its `error`."""
Progress = Callable[[int, int], None]
"""Told how many trials are done, and how many there are."""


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
    journal: Path | None,
    threads: int | None,
    client: Any,
    progress: Progress | None,
) -> dict[str, dict[Fold, Outcome]]:
    """Each representation's outcome on each fold, from the journal if an earlier run left it."""
    folds = plan.folds + ([plan.test] if plan.test else [])
    parts, truth = plan.parts.tolist(), json.dumps(plan.truth, default=np.ndarray.tolist)
    common = digest(plan.corpus_hash, parts, truth, plan.seed, fingerprint(task), environment())
    outcomes: dict[str, dict[Fold, Outcome]] = {name: {} for name in ends}

    stages = stages_of(ends.values()) - {TEXTS} if journal else set()
    reads = {stage: outside_reads(stage.step) for stage in stages}

    def page(name: str, fold: Fold) -> Path | None:
        read = [reads.get(stage) for stage in ends[name].lineage()]
        return journal and journal / f"{digest(common, ends[name].key, read, fold)}.json"

    def record(name: str, fold: Fold, outcome: Outcome, save: bool = True) -> None:
        outcomes[name][fold] = outcome
        if save and "error" not in outcome and (path := page(name, fold)):
            with atomic_write(path) as file:
                file.write(json.dumps(outcome).encode())
        if progress:
            progress(sum(map(len, outcomes.values())), len(ends) * len(folds))

    for name in ends:
        for fold in folds:
            if path := page(name, fold):
                with contextlib.suppress(OSError, ValueError):
                    record(name, fold, json.loads(path.read_bytes()), save=False)
    bench = SharedStages(plan, families(ends))
    jobs = [
        Job(task, fold, number, names)
        for number, family in enumerate(bench.families)
        for fold in reversed(folds)  # the test fold is the longest job
        if (names := [name for name in family if fold not in outcomes[name]])
    ]
    if client is None:
        _in_threads(bench, jobs, record, threads)
    else:
        _on_cluster(bench, jobs, record, client)
    return outcomes


def _in_threads(bench: SharedStages, jobs: list[Job], record: Any, threads: int | None) -> None:
    from threadpoolctl import threadpool_limits

    def work(job: Job) -> None:
        outcomes = _outcomes(bench, job)
        while not stopped.is_set() and (found := next(outcomes, None)):
            record(found[0], job.fold, found[1])

    stopped = threading.Event()
    # The folds already fill the cores. This thread only waits, so Ctrl-C can stop them early.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as driver:
        try:
            driver.submit(list, in_threads(work, jobs, threads)).result()
        finally:
            stopped.set()


def _on_cluster(bench: SharedStages, jobs: list[Job], record: Any, client: Any) -> None:
    ends = (end for family in bench.families for end in family.values())
    workers = Workers(client, [stage.step for stage in stages_of(ends) - {TEXTS}])
    # Each worker unpacks one workbench, and with it keeps the stages that the folds share.
    submit = workers.task("compare", functools.partial(_all_outcomes, bench))
    futures = {submit(job): job for job in jobs}
    try:
        for future in import_extra("distributed", "dask").as_completed(futures, loop=client.loop):
            for name, outcome in workers.result(future):
                record(name, futures[future].fold, outcome)
    finally:
        client.cancel(list(futures))


def _all_outcomes(bench: SharedStages, job: Job) -> list[tuple[str, Outcome]]:
    return list(_outcomes(bench, job))


def _outcomes(bench: SharedStages, job: Job) -> Iterator[tuple[str, Outcome]]:
    ends = [bench.families[job.family][name] for name in job.names]
    encoder = FoldEncoder(bench, job.fold)
    with bench.working_on(job.family):
        for done, name in enumerate(job.names):
            encoder.expect(ends[done:])
            try:
                outcome = _measure(job.task, Trial(bench.plan, job.fold, ends[done], encoder))
            except ReprkitError as error:
                outcome = {"error": str(error)}
            except Exception as error:
                outcome = {"error": f"{type(error).__name__}: {error}"}
            yield name, outcome


def _measure(task: Task, trial: Trial) -> Outcome:
    scores, held = task.score(trial), trial.held
    unknown = held.unknown_counts
    place = np.flatnonzero(trial.held_rows == trial.plan.example)
    size = trial.fit.data.nbytes + (0 if trial.fit.indices is None else trial.fit.indices.nbytes)
    return {
        "scores": np.asarray(scores.values, float).tolist(),
        "details": np.asarray(scores.details).tolist(),
        "example": _largest(held.take(place)),
        "features": held.width,
        "density": len(trial.fit.data) / max(len(trial.fit) * held.width, 1),
        "bytes_per_document": size / len(trial.fit),
        "unknown_rate": None if unknown is None else unknown.sum() / max(held.lengths.sum(), 1),
        "seconds": trial.encoder.seconds(trial.stage),
    }


def _largest(row: Matrix) -> list[tuple[str, float]]:
    largest = np.argsort(-np.abs(row.data), kind="stable")[:EXAMPLE_FEATURES]
    return [(row.names[row.columns[at]], float(row.data[at])) for at in largest]
