"""The finished trials on disk, from which a later run resumes."""

import json
import pickle
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reprkit.experiments.fingerprints import digest, environment, fingerprint
from reprkit.experiments.folds import Fold
from reprkit.experiments.tasks import Result
from reprkit.experiments.trials.outcome import Outcome, Request
from reprkit.experiments.trials.tuning import Tuner
from reprkit.files import atomic_write
from reprkit.steps import StepGraph


class Journal:
    """A folder for each representation, named by a hash of its data, config and code."""

    def __init__(
        self, folder: Path, tuner: Tuner, graphs: Mapping[str, StepGraph], fresh: bool
    ) -> None:
        plan, task, metric = tuner
        data = plan.corpus_hash, plan.parts.tolist(), pickle.dumps(plan.truth), plan.seed
        common = digest(data, fingerprint(metric, task), environment())
        self._folders = {name: folder / digest(common, graph.end) for name, graph in graphs.items()}
        for name in graphs if fresh else ():
            self.forget(name)

    def read(self, name: str) -> dict[Request, Outcome]:
        """A representation's trials, but for those whose file is damaged."""
        found = {}
        for path in sorted(self._folders[name].glob("*.npz")):
            try:
                with path.open("rb") as file, np.load(file) as arrays:
                    (fold, settings, *flags), scored, about = json.loads(arrays["about"].item())
                    results = {at: Result(arrays[f"{at}"], arrays[f"{at}+"]) for at in scored}
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue
            request = Request(Fold(*map(tuple, fold)), tuple(settings), *flags)
            found[request] = Outcome(results, **about)
        return found

    def write(self, name: str, request: Request, outcome: Outcome) -> None:
        """A failure is not kept, so that the next run tries again."""
        if outcome.error:
            return
        about = {key: value for key, value in vars(outcome).items() if key != "results"}
        arrays = {"about": np.array(json.dumps([request, list(outcome.results), about]))}
        for at, (values, details) in outcome.results.items():
            arrays |= {f"{at}": values, f"{at}+": details}
        with atomic_write(self._folders[name] / f"{digest(request)}.npz") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]

    def forget(self, name: str) -> None:
        if self._folders[name].exists():
            shutil.rmtree(self._folders[name])
