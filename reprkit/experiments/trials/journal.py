"""The finished trials on disk, from which a later run resumes."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reprkit.experiments.encoding.stage_graph import TEXTS, Stage, stages_of
from reprkit.experiments.fingerprints import digest, environment, fingerprint, outside_reads
from reprkit.experiments.folds import Fold, Plan
from reprkit.experiments.tasks import Task
from reprkit.experiments.trials.outcome import Outcome
from reprkit.files import atomic_write


class Journal:
    """A file for each trial, named by a hash of all that its outcome depends on."""

    def __init__(self, folder: Path, plan: Plan, task: Task, ends: Mapping[str, Stage]) -> None:
        parts, truth = plan.parts.tolist(), json.dumps(plan.truth, default=np.ndarray.tolist)
        common = digest(plan.corpus_hash, parts, truth, plan.seed, fingerprint(task), environment())
        reads = {stage: outside_reads(stage.step) for stage in stages_of(ends.values()) - {TEXTS}}
        self._folder = folder
        self._keys = {
            name: digest(common, end.key, [reads.get(stage) for stage in end.lineage()])
            for name, end in ends.items()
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
