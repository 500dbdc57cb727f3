"""Decides which trials to run, in rounds. No decision depends on the order in which they finish.

1. Two folds of every representation, each of which finds its own best setting.
2. A large sweep drops those that are hopeless.
3. The other folds, around the best setting, and on along the grid while the best is at its edge.
4. The test part, at the best setting.
"""

import itertools
import math
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from reprkit.experiments.folds import Fold
from reprkit.experiments.statistics import Estimate, estimate
from reprkit.experiments.tasks import Prediction, Result
from reprkit.experiments.trials.jobs import Question, Runner
from reprkit.experiments.trials.journal import Journal
from reprkit.experiments.trials.outcome import Outcome, Request
from reprkit.experiments.trials.tuning import Tuner

FIRST_FOLDS = 2
FEWEST_TO_DROP = 2000
"""The documents that the first folds must hold out. With fewer, all trials are quick anyway."""
_BLOCKS = 40
_OVERLAP = 1 / _BLOCKS  # doubles the variance, for what other training documents would change

Progress = Callable[[int, int], None]
"""Told how many folds are done, over all representations, and how many there are."""


@dataclass
class History:
    """What is known of one representation."""

    outcomes: dict[Fold, Outcome] = field(default_factory=dict)
    """Each fold's first outcome, with the results of the later ones added."""
    reused: set[Fold] = field(default_factory=set)
    dropped: Estimate | None = None
    """How far it was behind on the first folds, if it got no others."""

    def add(self, fold: Fold, outcome: Outcome, reused: bool) -> None:
        if reused and fold not in self.outcomes:
            self.reused.add(fold)
        known = self.outcomes.setdefault(fold, outcome)
        known.results, known.error = known.results | outcome.results, outcome.error

    def results(self, folds: Collection[Fold]) -> dict[Fold, dict[int, Result]]:
        return {fold: self.outcomes[fold].results for fold in folds if fold in self.outcomes}

    def error(self, folds: Collection[Fold]) -> str | None:
        errors = (self.outcomes[fold].error for fold in folds if fold in self.outcomes)
        return next(filter(None, errors), None)


class Schedule:
    """The trials of one task. The members of `droppable` may be dropped after the first folds."""

    def __init__(
        self,
        tuner: Tuner,
        names: Iterable[str],
        journal: Journal | None,
        droppable: Collection[str],
    ) -> None:
        self.tuner, self.journal, self.droppable = tuner, journal, droppable
        self.plan, self.first = tuner.plan, tuner.plan.folds[:FIRST_FOLDS]
        self.histories = {name: History() for name in names}
        self._earlier = {name: journal.read(name) if journal else {} for name in self.histories}
        self._checks: dict[tuple[str, Request], Outcome] = {}

    def rounds(self) -> Iterator[list[tuple[str, Request]]]:
        """Each round's requests, which must be recorded before the next round is asked for."""
        if self.journal:
            yield self._check_earlier(self.journal)
            self._checks = {}
        for number in itertools.count():
            requests = [(name, own) for name in self.histories for own in self._requests(name)]
            if not requests:
                return
            for name, request in requests:
                if outcome := self._earlier[name].get(request):
                    self.histories[name].add(request.fold, outcome, reused=True)
            yield [(name, own) for name, own in requests if own not in self._earlier[name]]
            if number == 0 and self.tuner.climbs:
                self._drop_hopeless()

    def record(self, name: str, request: Request, outcome: Outcome) -> None:
        if self.journal and self._checks:
            if not _agrees(outcome, self._checks[name, request]):
                self._forget(self.journal, name)
            return
        if self.journal:
            self.journal.write(name, request, outcome)
        self.histories[name].add(request.fold, outcome, reused=False)

    def counts(self) -> Iterator[tuple[int, int]]:
        """How many folds of each representation are done, and how many it gets."""
        for history in self.histories.values():
            ended = history.dropped or history.error(self.plan.folds)
            yield len(history.outcomes), len(history.outcomes if ended else self.plan.every_fold)

    def _requests(self, name: str) -> Iterator[Request]:
        plan, history = self.plan, self.histories[name]
        if history.dropped or history.error(plan.folds):
            return
        if not history.outcomes:
            for fold in self.first if self.tuner.climbs else plan.folds:
                yield self._request(fold, self.tuner.first(), self.tuner.climbs)
            return
        results = history.results(plan.folds)
        wanted = self.tuner.wanted(results)
        missing = {f: tuple(s for s in wanted if s not in results.get(f, ())) for f in plan.folds}
        yield from (self._request(fold, some) for fold, some in missing.items() if some)
        if not any(missing.values()) and plan.test and plan.test not in history.outcomes:
            best = self.tuner.choose(results)[0]
            yield self._request(plan.test, self.tuner.first() if self._scores_all else (best,))

    @property
    def _scores_all(self) -> bool:
        """A task without a grid need not look at `trial.settings`."""
        return self.tuner.task.usual is None

    def _request(self, fold: Fold, settings: tuple[int, ...], climbs: bool = False) -> Request:
        """The first fold and the test part hold every document between them."""
        checked = self.journal is not None and fold in (self.plan.folds[0], self.plan.test)
        return Request(fold, settings, climbs, checked)

    def _check_earlier(self, journal: Journal) -> list[tuple[str, Request]]:
        """Requests that show whether each representation still does what the journal says.

        Hashes of code miss what a plugin imports or reads, so the documents are encoded again.
        A plugin's task scores them again too.
        """
        for name, trials in self._earlier.items():
            checked = {request: trials[request] for request in trials if request.checksum}
            if not any(request.fold == self.plan.folds[0] for request in checked):
                self._forget(journal, name)
                continue
            for request, outcome in checked.items():
                bare = Request(request.fold, (), checksum=True)
                self._checks[name, bare if self.tuner.task.is_built_in else request] = outcome
        return list(self._checks)

    def _forget(self, journal: Journal, name: str) -> None:
        journal.forget(name)
        self._earlier[name] = {}

    def _drop_hopeless(self) -> None:
        """Drop those that trail the leader by two standard errors, and so would hardly pass it.

        That is less than it takes to be called behind, which needs a test that holds for all pairs.
        """
        names = self.droppable
        plan, task, metric = self.tuner
        held = sum(len(plan.rows(fold.held)) for fold in self.first)
        if not names or held < FEWEST_TO_DROP or len(plan.folds) <= FIRST_FOLDS:
            return
        if not isinstance(task, Prediction):
            return
        sign, blocks = task.metric(metric).sign, {}
        for name, history in self.histories.items():
            if not history.error(self.first):
                results = history.results(self.first)
                best = dict.fromkeys(results, self.tuner.choose(results)[0])
                predicted = task.predictions(plan, results, best)
                blocks[name] = sign * task.in_blocks(*predicted, metric, _BLOCKS)
        for name in blocks.keys() & names:
            gaps = max(blocks.values(), key=np.sum) - blocks[name]
            if estimate(gaps).low > 0:
                pairs = math.comb(len(blocks), 2)
                self.histories[name].dropped = estimate(gaps, _OVERLAP, tests=pairs)


def run_schedules(schedules: Sequence[Schedule], runner: Runner, progress: Progress | None) -> None:
    """Take the schedules through their rounds together."""
    lock = threading.Lock()

    def report() -> None:
        if progress:
            counts = [pair for schedule in schedules for pair in schedule.counts()]
            progress(sum(done for done, _ in counts), sum(total for _, total in counts))

    def record(question: Question, outcome: Outcome) -> None:
        with lock:
            schedules[question.task].record(question.name, question.request, outcome)
            report()

    for asked in itertools.zip_longest(*(one.rounds() for one in schedules), fillvalue=[]):
        report()
        runner.run([Question(at, *one) for at, own in enumerate(asked) for one in own], record)
    report()


def _agrees(now: Outcome, before: Outcome) -> bool:
    scores = (np.array_equal(r.values, before.results[at].values) for at, r in now.results.items())
    return not now.error and now.checksum == before.checksum and all(scores)
