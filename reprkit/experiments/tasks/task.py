"""The contract between a comparison and a task."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from reprkit.arrays import Array
from reprkit.batches import Matrix
from reprkit.corpus import Corpus, CorpusStream
from reprkit.experiments.encoding.fold_encoder import FoldEncoder
from reprkit.experiments.encoding.stage_graph import Stage
from reprkit.experiments.fields import read_fields
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.steps import Parameter


class Trial:
    """One representation on one fold. Its steps have learned from `fit` alone."""

    def __init__(self, plan: Plan, fold: Fold, stage: Stage, encoder: FoldEncoder) -> None:
        self.plan, self.stage, self.encoder = plan, stage, encoder
        self.fit_rows, self.held_rows = plan.rows(fold.fit), plan.rows(fold.held)
        fit, held = encoder.encode(stage)
        self.fit: Matrix = fit.finished()
        self.held: Matrix = held.finished()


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
