"""What is kept of a trial: its scores, its costs and one encoded document."""

from typing import Any

import numpy as np

from reprkit.batches import Matrix
from reprkit.experiments.tasks import Task, Trial

EXAMPLE_FEATURES = 10
COSTS = ("features", "density", "bytes_per_document", "unknown_rate", "seconds")
Outcome = dict[str, Any]
"""What a trial measured, as plain values, or else its `error`."""


def measure(task: Task, trial: Trial) -> Outcome:
    scores, held = task.score(trial), trial.held
    unknown = held.unknown_counts
    place = np.flatnonzero(trial.held_rows == trial.plan.example)
    size = trial.fit.data.nbytes + (0 if trial.fit.indices is None else trial.fit.indices.nbytes)
    return {
        "scores": np.asarray(scores.values, float).tolist(),
        "details": np.asarray(scores.details).tolist(),
        "example": _largest_features(held.take(place)),
        "features": held.width,
        "density": len(trial.fit.data) / max(len(trial.fit) * held.width, 1),
        "bytes_per_document": size / len(trial.fit),
        "unknown_rate": None if unknown is None else unknown.sum() / max(held.lengths.sum(), 1),
        "seconds": sum(node.seconds for node in trial.graph),
    }


def _largest_features(row: Matrix) -> list[tuple[str, float]]:
    largest = np.argsort(-np.abs(row.data, dtype=float), kind="stable")[:EXAMPLE_FEATURES]
    return [(row.names[row.columns[at]], float(row.data[at])) for at in largest]
