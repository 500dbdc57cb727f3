"""One trial from its request to what is kept of it: its scores, its costs and one document."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from reprkit.batches import Matrix, Texts
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Result, Trial
from reprkit.experiments.trials.tuning import Tuner
from reprkit.running import Shard
from reprkit.steps import StepGraph

EXAMPLE_FEATURES = 10


class Request(NamedTuple):
    """What to find out about a representation."""

    fold: Fold
    settings: tuple[int, ...]
    climbs: bool = False
    """Whether to go on along the grid for as long as this fold's score rises."""
    checksum: bool = False
    """Whether to take one of the matrices, by which a later run can tell that they are the same."""


@dataclass
class Outcome:
    results: dict[int, Result] = field(default_factory=dict)
    costs: dict[str, Any] = field(default_factory=dict)
    example: list[tuple[str, float]] = field(default_factory=list)
    """The largest features of the plan's example, if this fold holds it out."""
    checksum: int = 0
    error: str | None = None


def trial_of(plan: Plan, fold: Fold, graph: StepGraph, shards: list[Shard]) -> Trial:
    """From a fitted graph, and its output for the fold's shards, which it uses up."""
    fit: list[Any] = [shard.batch for shard in shards if not np.all(shard.held_out)]
    held: list[Any] = [shard.batch for shard in shards if np.all(shard.held_out)]
    shards.clear()
    if plan.holds_queries:
        queries = Texts.for_any_column([plan.texts[row] for row in plan.rows(fold.held)])
        held = [graph.apply(queries, queries=True)]
    return Trial(plan, fold, graph, Matrix.concat(fit).finished(), Matrix.concat(held).finished())


def measure(tuner: Tuner, trial: Trial, request: Request) -> Outcome:
    fit, held, unknown = trial.fit, trial.held, trial.held.unknown_counts
    size = fit.data.nbytes + (0 if fit.indices is None else fit.indices.nbytes)
    costs = {
        "features": held.width,
        "density": len(fit.data) / max(len(fit) * held.width, 1),
        "bytes_per_document": size / len(fit),
        "unknown_rate": None if unknown is None else unknown.sum() / max(held.lengths.sum(), 1),
        "seconds": sum(node.seconds for node in trial.graph),
    }
    example = held.take(np.flatnonzero(trial.held_rows == trial.plan.example))
    outcome = Outcome({}, costs, _largest_features(example), request.checksum and _checksum(trial))
    settings: Sequence[int] = request.settings
    while settings:
        outcome.results |= tuner.task.results(replace(trial, settings=settings))
        wanted = tuner.wanted({trial.fold: outcome.results}) if request.climbs else ()
        settings = [setting for setting in wanted if setting not in outcome.results]
    return outcome


def _largest_features(row: Matrix) -> list[tuple[str, float]]:
    largest = np.argsort(-np.abs(row.data, dtype=float), kind="stable")[:EXAMPLE_FEATURES]
    return [(row.names[row.columns[at]], float(row.data[at])) for at in largest]


def _checksum(trial: Trial) -> int:
    total = zlib.crc32(repr((trial.held.width, trial.held.branches)).encode())
    for matrix in trial.fit, trial.held:
        for array in matrix.data, matrix.columns, matrix.offsets:
            total = zlib.crc32(np.ascontiguousarray(array).data, total)
    return total
