"""Chains merged into one graph, so that what they have in common is computed once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reprkit.batches import Batch
from reprkit.experiments.fingerprints import digest, fingerprint
from reprkit.running import Shard, Shards, fit_chain
from reprkit.steps import Step, Union


@dataclass(frozen=True)
class Stage:
    """A step with all that comes before it. Equal stages give equal output."""

    key: str
    step: Any = field(default=None, compare=False)
    inputs: tuple["Stage", ...] = field(default=(), compare=False)
    learned: bool = field(default=False, compare=False)
    """Whether this step or an earlier one learns, so that the output depends on the fold."""

    def lineage(self) -> Iterator["Stage"]:
        """The earlier stages, in order, then this one. A union's shared ones come repeatedly."""
        for stage in self.inputs:
            yield from stage.lineage()
        yield self

    def fit(self, training: list[Shard]) -> Step:
        """A fitted copy of the step. A union only joins here: its branches are stages too."""
        if isinstance(self.step, Union):
            return self.step.unfitted()
        return fit_chain([self.step], Shards(training))[0][0]


TEXTS = Stage("texts")


def apply_step(step: Step, inputs: list[Batch[Any]]) -> Batch[Any]:
    """The output of a stage's fitted step, given a batch from each of the stage's inputs."""
    return step.combine(inputs) if isinstance(step, Union) else step.apply(*inputs)


def last_stage(chain: Sequence[Step], stage: Stage = TEXTS) -> Stage:
    """The stage that ends a chain. A union's inputs are the ends of its branches."""
    for step in chain:
        inputs: tuple[Stage, ...] = (stage,)
        if isinstance(step, Union):
            inputs = tuple(last_stage(branch, stage) for branch in step.branches.values())
        own = list(step.branches) if isinstance(step, Union) else fingerprint(step)
        learned = step.learns or any(before.learned for before in inputs)
        stage = Stage(digest(own, [before.key for before in inputs]), step, inputs, learned)
    return stage


def families(ends: Mapping[str, Stage]) -> list[dict[str, Stage]]:
    """The chains, grouped by the learned stages that they share. Alike ones come side by side."""
    groups: list[dict[str, Stage]] = []
    for name, end in ends.items():
        learned = {stage for stage in end.lineage() if stage.learned}
        kin = [group for group in groups if learned & stages_of(group.values())]
        groups = [group for group in groups if group not in kin]
        groups.append({n: stage for group in kin for n, stage in group.items()} | {name: end})

    def path(name: str) -> list[str]:
        return [stage.key for stage in ends[name].lineage()]

    ordered = sorted((sorted(group, key=path) for group in groups), key=lambda g: path(g[0]))
    return [{name: ends[name] for name in group} for group in ordered]


def stages_of(ends: Iterable[Stage]) -> set[Stage]:
    return {stage for end in ends for stage in end.lineage()}


def worth_keeping(ends: Iterable[Stage], *, learned: bool) -> set[Stage]:
    """The stages that are read more than once: by several others, or in every fold."""
    ends = list(ends)
    stages = stages_of(ends)
    readers = Counter(before for stage in stages for before in stage.inputs)
    # The task reads an end. A stage that learns reads its inputs again in each fold.
    reread = {stage for stage, count in readers.items() if count > 1} | set(ends)
    for stage in stages:
        reread.update(before for before in stage.inputs if before.learned != stage.learned)
    return {stage for stage in reread if stage.learned == learned}
