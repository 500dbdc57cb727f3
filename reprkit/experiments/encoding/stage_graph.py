"""Chains merged into one graph, so that what they have in common is computed once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reprkit.experiments.fingerprints import digest, fingerprint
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


TEXTS = Stage("texts")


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


def worth_keeping(ends: Iterable[Stage], learned: bool) -> set[Stage]:
    """The stages that are read more than once: by several others, or in every fold."""
    ends = list(ends)
    readers: dict[Stage, list[Stage | None]] = {end: [None] for end in ends}
    for stage in stages_of(ends):
        for before in stage.inputs:
            readers.setdefault(before, []).append(stage)
    return {
        stage
        for stage, (first, *others) in readers.items()
        if stage.learned == learned and (others or first is None or first.learned != learned)
    }
