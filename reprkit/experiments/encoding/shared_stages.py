"""The stages that learn nothing: computed once for the corpus, whatever the folds."""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reprkit.batches import Batch
from reprkit.experiments.encoding.stage_graph import (
    TEXTS,
    Stage,
    apply_step,
    stages_of,
    worth_keeping,
)
from reprkit.experiments.folds import Plan
from reprkit.running import Shard, cut, shard_size_for
from reprkit.steps import Step

SHARD_SIZE = 1 << 23
Batches = dict[int, Batch[Any]]


class SharedStages:
    """The corpus in shards, and the stages that all folds and threads share.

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
            self.shards += cut([plan.texts[row] for row in rows], labels, size, threads=1)
            self.parts[part] = range(start, len(self.shards))
        keep = worth_keeping(ends, learned=False)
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
        """A cluster's worker starts afresh: locks do not pickle."""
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

    def shard_numbers(self, parts: Sequence[int]) -> list[int]:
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
                        self._steps[stage] = stage.fit([])
                start = time.perf_counter()
                kept[number] = apply_step(self._steps[stage], inputs)
                self._seconds.setdefault(stage, {})[number] = time.perf_counter() - start
            return kept[number]

    def _lock(self, *key: Any) -> threading.Lock:
        return self._locks.setdefault(key, threading.Lock())


def _shard_size(ends: Sequence[Stage]) -> int:
    """Small shards save nothing for a step that learns, or feeds one: that input is held whole."""
    stages = stages_of(ends) - {TEXTS}
    held = {part for stage in stages if stage.step.learns for part in (stage, *stage.inputs)}
    passing = [stage.step for stage in stages - held]
    return min(SHARD_SIZE, shard_size_for(passing) or SHARD_SIZE)
