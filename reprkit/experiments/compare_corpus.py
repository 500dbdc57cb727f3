"""A comparison from start to end."""

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from reprkit.corpus import CorpusStream, open_corpus, sources_of
from reprkit.corpus.targets import indicator_columns
from reprkit.errors import ConfigError, ReprkitError, suggest
from reprkit.experiments.fields import read_fields
from reprkit.experiments.folds import FOLDS, Plan, subsample
from reprkit.experiments.inputs.candidates import Candidates, read_candidates, read_task, task_for
from reprkit.experiments.inputs.documents import read_documents
from reprkit.experiments.output_folder import OutputFolder
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import baseline, rank
from reprkit.experiments.tasks import Task
from reprkit.experiments.trials.jobs import Runner
from reprkit.experiments.trials.journal import Journal
from reprkit.experiments.trials.scheduling import Progress, Schedule, run_schedules
from reprkit.experiments.trials.sharing import SharedCorpus, keyed_by_content
from reprkit.experiments.trials.tuning import Tuner
from reprkit.languages import find_language, language_name
from reprkit.located import where
from reprkit.steps import Range, paths_in
from reprkit.threads import in_threads

Seed = Annotated[int, Range(0, 2**32 - 1)]
Folder = str | os.PathLike[str] | None


class UnscoredError(ReprkitError):
    """Every representation has failed."""


class Numbers:
    """The numeric options, with their ranges and defaults."""

    folds: Annotated[int, Range(2, 100)] = FOLDS
    seed: Seed = 0


def compare(
    corpus: Any,
    configs: Any = None,
    *,
    labels: Any = None,
    task: Any = None,
    metric: str | None = None,
    folds: int = Numbers.folds,
    seed: int = Numbers.seed,
    language: str | None = None,
    complete: bool = False,
    output: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    name: str | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank representations of a corpus by cross-validation.

    Args:
        corpus: A path, a `Corpus`, a DataFrame, or texts.
        configs: One or a list of configs, sweeps, pipelines, scikit-learn vectorizers, or
            functions from texts to a matrix. By default, the bundled `standard`.
        labels: For texts, a class, a list of classes or a number each.
        task: A name, `{name: parameters}` or a `Task`. By default, the labels' type chooses.
        metric: The one that ranks.
        folds: How many to cross-validate on.
        seed: Decides the folds, and the randomness of steps that are given no seed.
        language: For the configs that name none. By default it is found from the texts.
        complete: Whether a large sweep's hopeless members get every fold too.
        output: A folder for the results, the winner and a report. A later run resumes from it.
        fresh: Whether to reuse nothing from that folder.
        name: What the results call the corpus.
        threads: By default, one for each core, if memory allows.
        client: A Dask client, to run the folds on its cluster.
        progress: A function that is told how many folds are done, and of how many.
    """
    numbers = read_fields(Numbers, {"folds": folds, "seed": seed}, None)
    design = Design(configs, {"": read_task(task)}, metric, numbers["folds"], language, complete)
    running = Running(fresh, threads, client, progress)
    comparer = Comparer(design.checked(), corpus, labels, name, running)
    return comparer.compare({"": output}, numbers["seed"])[""]


class Design(NamedTuple):
    """What to compare, and how."""

    configs: Any
    tasks: dict[str, tuple[str, Task] | None]
    """Each with its name, by a label that tells it from the others. None suits the corpus."""
    metric: str | None
    folds: int
    language: str | None
    complete: bool

    def checked(self) -> "Design":
        """Raise an error for any mistake that shows without the corpus."""
        language = self.language and language_name(self.language)
        read_candidates(self.configs, language)
        for task in filter(None, self.tasks.values()):
            _check_metric(self.metric, *task)
        return self._replace(language=language)


class Running(NamedTuple):
    """The options that change no result."""

    fresh: bool = False
    threads: int | None = None
    client: Any = None
    progress: Progress | None = None


class Comparer:
    """One corpus, read once, and the work that all comparisons on it share."""

    def __init__(
        self, design: Design, corpus: Any, labels: Any, name: str | None, running: Running
    ) -> None:
        if isinstance(corpus, str | os.PathLike):
            corpus = open_corpus(corpus)
        self.design, self.running, self.sources = design, running, sources_of(corpus)
        self.name = name or (
            Path(corpus.name).name if isinstance(corpus, CorpusStream) else "texts"
        )
        self.documents, self.indicators = read_documents(corpus, labels), indicator_columns(labels)
        self.tasks: dict[str, Any] = {
            label: given or read_task(task_for(self.documents))
            for label, given in design.tasks.items()
        }
        self._shared: SharedCorpus | None = None

    @cached_property
    def language(self) -> str | None:
        return self.design.language or find_language(self.documents.texts)

    def compare(
        self, outputs: Mapping[str, Folder], seed: int, size: int | None = None
    ) -> dict[str, Comparison]:
        """A comparison for each task, by label, written to its folder if it has one.

        With a `size`, each fit gets that many documents. A task that has no more is left out.
        """
        # Finding the language takes half a second, which passes while the folds are cut.
        both: list[Any] = [lambda: dict(self._tuners(seed, size)), lambda: self.language]
        tuners, language = in_threads(operator.call, both, self.running.threads)
        candidates = read_candidates(self.design.configs, language, seed)
        if not language and _takes_language(candidates):
            candidates.notes.append(
                "The language is unclear. If it is not English, give --language."
            )
        folders = {}
        for label, tuner in tuners.items():
            tuner.plan.notes += candidates.notes
            if (path := outputs[label]) is not None:
                inputs = [*candidates.files, *paths_in(tuner.task.parameters), *self.sources]
                folders[label] = OutputFolder(path, inputs)
        results = {}
        for labels in _on_same_folds(tuners):
            left_out = candidates.left_out | _unable(candidates, tuners[labels[0]].plan)
            schedules = self._run(
                candidates, left_out, [(tuners[k], folders.get(k)) for k in labels]
            )
            for label, schedule in zip(labels, schedules, strict=True):
                results[label] = self._ranked(label, candidates, left_out, schedule)
                if label in folders:
                    folders[label].write(results[label])
        return {label: results[label] for label in tuners}

    def _tuners(self, seed: int, size: int | None) -> Iterator[tuple[str, Tuner]]:
        for label, (name, task) in self.tasks.items():
            _check_metric(self.design.metric, name, task)
            whole = task.plan(self.documents, self.design.folds, seed)
            whole.notes[:] = dict.fromkeys([*self.documents.notes, *whole.notes])
            metric = str(self.design.metric or task.ranking_metric(whole))
            if plan := whole if size is None else subsample(whole, size):
                yield label, Tuner(plan, task, metric)

    def _run(
        self,
        candidates: Candidates,
        left_out: Iterable[str],
        tuners: Sequence[tuple[Tuner, OutputFolder | None]],
    ) -> list[Schedule]:
        """Tasks with the same folds score the same matrices."""
        fresh, threads, client, progress = self.running
        graphs = {n: keyed_by_content(g) for n, g in candidates.graphs.items() if n not in left_out}
        droppable = () if self.design.complete else candidates.swept
        schedules = [
            Schedule(
                tuner,
                graphs,
                Journal(folder.journal, tuner, graphs, fresh) if folder else None,
                droppable,
            )
            for tuner, folder in tuners
        ]
        self._shared = SharedCorpus(tuners[0][0].plan, graphs, threads, self._shared)
        runner = Runner([tuner for tuner, _ in tuners], self._shared, client)
        run_schedules(schedules, runner, progress)
        return schedules

    def _ranked(
        self, label: str, candidates: Candidates, left_out: dict[str, str], schedule: Schedule
    ) -> Comparison:
        tuner, histories = schedule.tuner, schedule.histories
        failed = {
            name: why for name, own in histories.items() if (why := own.error(tuner.plan.folds))
        }
        histories = {name: own for name, own in histories.items() if name not in failed}
        if not histories:
            reasons = "".join(f"\n  {name}: {why}" for name, why in (left_out | failed).items())
            raise UnscoredError(f"No representation could be scored.{reasons}")
        return Comparison(
            corpus=self.name,
            language=self.language,
            task_name=self.tasks[label][0],
            tuner=tuner,
            entries=rank(tuner, histories),
            baseline=baseline(tuner),
            left_out=left_out,
            failed=failed,
            reused=sum(len(history.reused) for history in histories.values()),
            graphs=candidates.graphs,
            variables=candidates.variables,
            indicators=self.indicators,
            threads=self.running.threads,
        )


def _check_metric(metric: str | None, name: str, task: Task) -> None:
    if metric is not None and metric not in task.metrics:
        cause = f"{name} has no metric '{metric}'. {suggest(metric, task.metrics)}"
        raise ConfigError(cause, where(metric))


def _takes_language(candidates: Candidates) -> bool:
    return any(n.parameters.get("language") for graph in candidates.graphs.values() for n in graph)


def _on_same_folds(tuners: Mapping[str, Tuner]) -> list[list[str]]:
    groups: dict[Any, list[str]] = {}
    for label, (plan, *_) in tuners.items():
        key = plan.corpus_hash, plan.parts.tobytes(), *plan.every_fold
        groups.setdefault(key, []).append(label)
    return list(groups.values())


def _unable(candidates: Candidates, plan: Plan) -> dict[str, str]:
    """Why some of the representations cannot serve this target. A plugin may learn from numbers."""
    reasons = {}
    for name, graph in candidates.graphs.items():
        for node in (node for node in graph if node.step.needs_labels):
            if plan.labels is None:
                reasons[name] = "A step learns from labels, and this task shows it none."
            elif plan.corpus.target_type == "number" and node.trusted:
                reasons[name] = "A step learns from classes, and the labels are numbers."
    return reasons
