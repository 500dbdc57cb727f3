"""Encodes the documents of a fold, computing no stage twice."""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reprkit.batches import Batch
from reprkit.experiments.encoding.stage_graph import TEXTS, Stage, stages_of, worth_keeping
from reprkit.experiments.folds import Fold, Plan
from reprkit.running import Shard, Shards, cut, fit_chain, shard_size_for
from reprkit.steps import Step, Union

SHARD_SIZE = 1 << 23
Batches = dict[int, Batch[Any]]


class SharedStages:
    """The corpus in shards, and the stages that learn nothing, which all folds and threads share.

    It is told the families of chains up front, and keeps a stage only until its last use.
    """

    def __init__(self, plan: Plan, families: Sequence[Mapping[str, Stage]]) -> None:
        self.plan, self.families = plan, families
        self.shards: list[Shard] = []
        self.parts: dict[int, range] = {}
        ends = [end for family in families for end in family.values()]
        size = _shard_size(ends)
        for part in sorted(set(plan.parts.tolist())):
            rows, start = plan.rows([part]), len(self.shards)
            labels = plan.labels and [plan.labels[row] for row in rows]
            self.shards += cut([plan.texts[row] for row in rows], labels, size)
            self.parts[part] = range(start, len(self.shards))
        keep = worth_keeping(ends, False)
        self._last_use = {
            stage: number
            for number, family in enumerate(families)
            for stage in stages_of(family.values()) & keep
        }
        self._kept: dict[Stage, Batches] = {}
        self._steps: dict[Stage, Step] = {}
        self._seconds: dict[Stage, dict[int, float]] = {}
        self._locks: dict[Any, threading.Lock] = {}
        self._busy: list[int] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.plan, self.families)

    @contextlib.contextmanager
    def working_on(self, family: int) -> Iterator[None]:
        """Let go of what only the finished families needed."""
        with self._lock("busy"):
            self._busy.append(family)
            for stage, last in self._last_use.items():
                if last < min(self._busy):
                    self._kept.pop(stage, None)
        try:
            yield
        finally:
            with self._lock("busy"):
                self._busy.remove(family)

    def numbers(self, parts: Sequence[int]) -> list[int]:
        """The shards of some parts."""
        return [number for part in parts for number in self.parts[part]]

    def batches(self, stage: Stage, numbers: Sequence[int]) -> Batches:
        """Some shards at a stage that learns nothing. Threads that ask at once share the work."""
        pending, done = list(numbers), {}
        while pending:
            number = min(pending, key=lambda number: self._lock(stage, number).locked())
            done[number] = self._batch(stage, number)
            pending.remove(number)
        return done

    def seconds(self, stage: Stage) -> float:
        """What a stage costs for the corpus, at the best rate: some shards pay for compiling."""
        sizes = [int(shard.batch.lengths.sum()) + 1 for shard in self.shards]
        rates = [spent / sizes[n] for n, spent in self._seconds.get(stage, {}).copy().items()]
        return min(rates, default=0) * sum(sizes)

    def _batch(self, stage: Stage, number: int) -> Batch[Any]:
        if stage == TEXTS:
            return self.shards[number].batch
        with self._lock(stage, number):
            kept = self._kept.setdefault(stage, {}) if stage in self._last_use else {}
            if number not in kept:
                inputs = [self._batch(before, number) for before in stage.inputs]
                with self._lock(stage):
                    if stage not in self._steps:
                        self._steps[stage] = _fitted(stage.step, [])
                start = time.perf_counter()
                kept[number] = _apply(self._steps[stage], inputs)
                self._seconds.setdefault(stage, {})[number] = time.perf_counter() - start
            return kept[number]

    def _lock(self, *key: Any) -> threading.Lock:
        return self._locks.setdefault(key, threading.Lock())


class FoldEncoder:
    """Takes one fold through a family of chains. Steps learn from the fold's `fit` parts alone."""

    def __init__(self, bench: SharedStages, fold: Fold) -> None:
        self.bench = bench
        self.fit, self.held = bench.numbers(fold.fit), bench.numbers(fold.held)
        self._keep: set[Stage] = set()
        self._kept: dict[Stage, Batches] = {}
        self._seconds: dict[Stage, float] = {}

    def expect(self, ends: Sequence[Stage]) -> None:
        """Keep only what these chains, which are still to come, have in common."""
        self._keep, needed = worth_keeping(ends, True), stages_of(ends)
        self._kept = {stage: kept for stage, kept in self._kept.items() if stage in needed}

    def encode(self, stage: Stage) -> tuple[Any, Any]:
        """The batch of the documents to learn from, and that of the held-out ones."""
        batches = self._batches(stage)
        concat = type(batches[self.fit[0]]).concat
        return concat([batches[n] for n in self.fit]), concat([batches[n] for n in self.held])

    def seconds(self, end: Stage) -> float:
        """What a chain would cost alone."""
        return sum(
            self._seconds[stage] if stage.learned else self.bench.seconds(stage)
            for stage in set(end.lineage())
        )

    def _batches(self, stage: Stage) -> Batches:
        if not stage.learned:
            return self.bench.batches(stage, self.fit + self.held)
        if stage in self._kept:
            return self._kept[stage]
        inputs = [self._batches(before) for before in stage.inputs]
        start = time.perf_counter()
        training = [Shard(inputs[0][n], self.bench.shards[n].labels) for n in self.fit]
        step = _fitted(stage.step, training)
        batches = {n: _apply(step, [batches[n] for batches in inputs]) for n in inputs[0]}
        self._seconds[stage] = time.perf_counter() - start
        if stage in self._keep:
            self._kept[stage] = batches
        return batches


def _shard_size(ends: Sequence[Stage]) -> int:
    """A step that learns has its whole input in memory here, so small shards would save nothing."""
    chains = ([stage.step for stage in end.lineage() if stage != TEXTS] for end in ends)
    limits = (shard_size_for([step for step in chain if not step.learns]) for chain in chains)
    return min([SHARD_SIZE, *filter(None, limits)])


def _fitted(step: Step, training: list[Shard]) -> Step:
    """A union only joins its inputs here, as its branches are stages of their own."""
    return step.unfitted() if isinstance(step, Union) else fit_chain([step], Shards(training))[0][0]


def _apply(step: Step, inputs: list[Batch[Any]]) -> Batch[Any]:
    return step.combine(inputs) if isinstance(step, Union) else step.apply(*inputs)
