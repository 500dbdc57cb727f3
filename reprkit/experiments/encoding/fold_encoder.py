"""The stages that learn: computed once for each fold, however many chains begin with them."""

import time
from collections.abc import Sequence
from typing import Any

from reprkit.experiments.encoding.shared_stages import Batches, SharedStages
from reprkit.experiments.encoding.stage_graph import Stage, apply_step, stages_of, worth_keeping
from reprkit.experiments.folds import Fold
from reprkit.running import Shard


class FoldEncoder:
    """Takes one fold through a family of chains. Steps learn from the fold's `fit` parts alone."""

    def __init__(self, shared: SharedStages, fold: Fold) -> None:
        self.shared = shared
        self.fit, self.held = shared.shard_numbers(fold.fit), shared.shard_numbers(fold.held)
        self._keep: set[Stage] = set()
        self._kept: dict[Stage, Batches] = {}
        self._seconds: dict[Stage, float] = {}

    def expect(self, ends: Sequence[Stage]) -> None:
        """Keep only what these chains, which are still to come, have in common."""
        self._keep, needed = worth_keeping(ends, learned=True), stages_of(ends)
        self._kept = {stage: kept for stage, kept in self._kept.items() if stage in needed}

    def encode(self, stage: Stage) -> tuple[Any, Any]:
        """The batch of the documents to learn from, and that of the held-out ones."""
        batches = self._batches(stage)
        concat = type(batches[self.fit[0]]).concat
        return concat([batches[n] for n in self.fit]), concat([batches[n] for n in self.held])

    def seconds(self, end: Stage) -> float:
        """What a chain would cost alone."""
        return sum(
            self._seconds[stage] if stage.learned else self.shared.seconds(stage)
            for stage in set(end.lineage())
        )

    def _batches(self, stage: Stage) -> Batches:
        if not stage.learned:
            return self.shared.batches(stage, self.fit + self.held)
        if stage in self._kept:
            return self._kept[stage]
        inputs = [self._batches(before) for before in stage.inputs]
        start = time.perf_counter()
        training = [Shard(inputs[0][n], self.shared.shards[n].labels) for n in self.fit]
        step = stage.fit(training)
        batches = {n: apply_step(step, [branch[n] for branch in inputs]) for n in inputs[0]}
        self._seconds[stage] = time.perf_counter() - start
        if stage in self._keep:
            self._kept[stage] = batches
        return batches
