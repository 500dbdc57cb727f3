"""Runs some trials, in threads or on a cluster."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from reprkit.errors import ReprkitError, import_extra
from reprkit.experiments.folds import Fold
from reprkit.experiments.trials.outcome import Outcome, Request, measure, trial_of
from reprkit.experiments.trials.sharing import SharedCorpus, families
from reprkit.experiments.trials.tuning import Tuner
from reprkit.running import Cache, Workers
from reprkit.threads import in_threads


class Question(NamedTuple):
    """What one of the tasks wants to know about a representation."""

    task: int
    name: str
    request: Request


class Job(NamedTuple):
    """The unit of work: one fold, for representations that share what they learn."""

    fold: Fold
    questions: dict[str, list[Question]]


Record = Callable[[Question, Outcome], None]


class Runner:
    """Answers the questions of tasks that have the same folds, encoding each fold once for all."""

    def __init__(self, tuners: Sequence[Tuner], shared: SharedCorpus, client: Any) -> None:
        self.tuners, self.shared, self.families = tuners, shared, families(shared.graphs)
        self.workers = client and Workers(client, (n for g in shared.graphs.values() for n in g))

    def run(self, questions: Sequence[Question], record: Record) -> None:
        """Tell `record` each outcome, from any thread."""
        asked: dict[Fold, dict[str, list[Question]]] = {}
        for question in questions:
            asked.setdefault(question.request.fold, {}).setdefault(question.name, []).append(
                question
            )
        jobs = [
            Job(fold, own)
            for family in self.families
            for fold, named in asked.items()
            if (own := {name: named[name] for name in family if name in named})
        ]
        (self._on_cluster if self.workers else self._in_threads)(jobs, record)

    def _in_threads(self, jobs: list[Job], record: Record) -> None:
        from threadpoolctl import threadpool_limits

        def work(item: tuple[Job, Cache]) -> None:
            for answer in _answers(self.tuners, self.shared, *item):
                record(*answer)

        # This thread runs what the folds of a family share, while others finish the one before.
        items = ((job, self.shared.cache_for(job.questions, job.fold)) for job in jobs)
        with threadpool_limits(1, "blas"):  # the folds already fill the cores
            for _ in in_threads(work, items, self.shared.threads):
                pass

    def _on_cluster(self, jobs: list[Job], record: Record) -> None:
        client, distributed = self.workers.client, import_extra("distributed", "dask")
        futures = list(map(self._submit, jobs))
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                for answer in self.workers.result(future):
                    record(*answer)
        finally:
            client.cancel(futures)

    @functools.cached_property
    def _submit(self) -> Any:
        """Each worker unpacks one copy of `shared`, and so keeps its outputs from job to job."""
        return self.workers.task("compare", functools.partial(_on_worker, self.tuners, self.shared))


def _on_worker(
    tuners: Sequence[Tuner], shared: SharedCorpus, job: Job
) -> list[tuple[Question, Outcome]]:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        return list(_answers(tuners, shared, job, shared.cache_for(job.questions, job.fold)))


def _answers(
    tuners: Sequence[Tuner], shared: SharedCorpus, job: Job, cache: Cache
) -> Iterator[tuple[Question, Outcome]]:
    graphs = [shared.graphs[name] for name in job.questions]
    for questions in job.questions.values():
        trial = None  # or the last one's matrices would stay in memory beside the next
        graph = graphs.pop(0)
        for question in questions:
            tuner = tuners[question.task]
            try:
                trial = trial or trial_of(shared.plan, job.fold, *cache.run(graph, graphs))
                outcome = measure(tuner, replace(trial, plan=tuner.plan), question.request)
            except ReprkitError as error:
                outcome = Outcome(error=str(error))
            except Exception as error:
                outcome = Outcome(error=f"{type(error).__name__}: {error}")
            yield question, outcome
