"""The finished trials on disk, from which a later run resumes."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reprkit.experiments.fingerprints import digest, environment, fingerprint, outside_reads
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Task
from reprkit.experiments.trials.outcome import Outcome
from reprkit.files import atomic_write
from reprkit.steps import StepGraph


class Journal:
    """A file for each trial, named by a hash of all that its outcome depends on."""

    def __init__(
        self, folder: Path, plan: Plan, task: Task, graphs: Mapping[str, StepGraph]
    ) -> None:
        parts, truth = plan.parts.tolist(), json.dumps(plan.truth, default=np.ndarray.tolist)
        scoring = fingerprint("task", task)
        common = digest(plan.corpus_hash, parts, truth, plan.seed, scoring, environment())
        nodes = {node.key: node for graph in graphs.values() for node in graph}
        reads = {key: outside_reads(node) for key, node in nodes.items()}
        self._folder = folder
        self._keys = {
            name: digest(common, graph.end, [reads[node.key] for node in graph])
            for name, graph in graphs.items()
        }

    def read(self, name: str, fold: Fold) -> Outcome | None:
        """None if the trial has no file, or a damaged one."""
        try:
            outcome: Outcome = json.loads(self._path(name, fold).read_bytes())
        except (OSError, ValueError):
            return None
        return outcome

    def write(self, name: str, fold: Fold, outcome: Outcome) -> None:
        """A failure is not kept, so that the next run tries again."""
        if "error" not in outcome:
            with atomic_write(self._path(name, fold)) as file:
                file.write(json.dumps(outcome).encode())

    def _path(self, name: str, fold: Fold) -> Path:
        return self._folder / f"{digest(self._keys[name], fold)}.json"
