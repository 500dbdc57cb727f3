"""The contract between a comparison and a task."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Matrix
from reprkit.corpus import Corpus, CorpusStream
from reprkit.experiments.fields import read_fields
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.running import Shard
from reprkit.steps import Parameter, StepGraph


class Trial:
    """One representation on one fold. Its steps have learned from `fit` alone."""

    def __init__(self, plan: Plan, fold: Fold, graph: StepGraph, shards: Sequence[Shard]) -> None:
        self.plan, self.graph = plan, graph
        self.fit_rows, self.held_rows = plan.rows(fold.fit), plan.rows(fold.held)
        parts: tuple[list[Any], list[Any]] = [], []
        for shard in shards:
            parts[bool(np.all(shard.held_out))].append(shard.batch)
        self.fit, self.held = (Matrix.concat(batches).finished() for batches in parts)


class Scores(NamedTuple):
    values: Any
    """By setting, sample and metric. A fold is one sample, unless it holds many queries."""
    details: Any = ()
    """Anything else as an array, such as each setting's predictions."""


class Task:
    """A way to score a representation. Annotated fields are its parameters, as on a step."""

    metrics: ClassVar[dict[str, str]]
    """The title of each metric, by name. Higher is better, and the first ranks by default."""
    has_winner: ClassVar[bool] = True
    """Whether a higher score means a better representation."""

    def __init__(self, **parameters: Any) -> None:
        self.parameters = read_fields(type(self), parameters, None)
        vars(self).update(self.parameters)

    @property
    def settings(self) -> Sequence[str]:
        """The values that are tuned for each representation. The earlier one wins a tie."""
        return [""]

    def source(self, stream: CorpusStream) -> CorpusStream:
        """The corpus's files, to be read as this task needs them."""
        return stream

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        """The folds that all representations share."""
        return cross_validate(corpus, folds, seed)

    def score(self, trial: Trial) -> Scores:
        """Runs in many threads or processes, so it must not change the task."""
        raise NotImplementedError

    def rescore(self, scores: Mapping[str, Scores]) -> Mapping[str, Scores]:
        """See all representations on one fold, for a score that depends on the others."""
        return scores

    def pool(self, plan: Plan, details: Sequence[Any], choices: Array) -> Sequence[float] | None:
        """Each metric over all folds at once, from each fold's details and its chosen setting.

        None stands for the mean of the folds, weighted by their sizes.
        """
        return None

    def to_config(self) -> Any:
        return Parameter.write(self.parameters)
