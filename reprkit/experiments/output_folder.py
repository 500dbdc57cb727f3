"""The files that a comparison leaves, and those above the comparisons of a study."""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from reprkit.config import Config
from reprkit.config.yaml_files import yaml_text
from reprkit.discovery.local import files_for
from reprkit.errors import ModelError, ReprkitError
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.study import Study
from reprkit.experiments.tasks import Prediction
from reprkit.files import atomic_write, expanded
from reprkit.outputs import refuse_inputs
from reprkit.outputs.predictions import write_delimited

FILES = (
    "results.json",
    "results.csv",
    "predictions.csv",
    "report.html",
    "winner.reprkit",
    "winner.yaml",
)
STUDY_FILES = ("summary.csv", "summary.md", "summary.tex", "report.html")


class _Folder:
    """Making one checks the path, so that a mistake shows before the work."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = expanded(path)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ReprkitError(
                f"{path} cannot be used as a folder: {error.strerror}. Name another."
            ) from None

    def _write(self, name: str, text: str) -> None:
        with atomic_write(self.path / name) as file:
            file.write(text.encode(errors="backslashreplace"))

    def _write_table(self, name: str, columns: dict[str, list[Any]]) -> None:
        with atomic_write(self.path / name) as file:
            write_delimited([columns], file)


class OutputFolder(_Folder):
    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Any]) -> None:
        refuse_inputs([expanded(path) / name for name in FILES], inputs)
        super().__init__(path)
        self.journal = self.path / ".trials"

    def write(self, result: Comparison) -> None:
        """The scores come first, so that nothing later can lose them."""
        from reprkit.experiments.report import comparison_page

        self._write_json(result)
        for earlier in FILES[1:]:
            (self.path / earlier).unlink(missing_ok=True)
        self._write_table("results.csv", _by_column(result.rows()))
        if result.plan.size:  # a point of a learning curve
            return
        saved = result.best is not None and self._write_winner(result)
        if isinstance(result.task, Prediction):
            self._write_table("predictions.csv", result.predictions())
        self._write("report.html", comparison_page(result, saved))

    def _write_winner(self, result: Comparison) -> bool:
        """Whether the model could be saved. If not, the results get a note that says why."""
        graph = result.winner.graph
        plugins = files_for(graph)
        config: dict[str, Any] = {"plugins": plugins} if plugins else {}
        with contextlib.suppress(yaml.YAMLError):  # a step holds an object, as saving will say
            steps = graph.config(folder=self.path)
            self._write("winner.yaml", yaml_text(config | {"steps": steps}, self.path))
        try:
            result.winner.save(self.path / "winner.reprkit")
        except ModelError as error:
            result.plan.notes.append(f"The winner is not saved. {error}")
            self._write_json(result)
            return False
        return True

    def _write_json(self, result: Comparison) -> None:
        text = json.dumps(result.to_json(), indent=2, ensure_ascii=False, default=repr)
        self._write("results.json", text)


class StudyFolder(_Folder):
    """Making one also saves the experiment, with all that it includes and overrides in place."""

    def __init__(self, path: Path, keys: Iterable[str], config: Config, sources: list[Any]) -> None:
        outputs = [path / key / name for key in keys for name in FILES]
        refuse_inputs([*outputs, *(path / name for name in STUDY_FILES)], [*config.files, *sources])
        super().__init__(path)
        target = self.path / "resolved.yaml"
        with contextlib.suppress(yaml.YAMLError):  # a dict from Python may hold objects
            text = yaml_text({k: v for k, v in config.content.items() if k != "output"}, self.path)
            if not target.is_file() or target.read_bytes() != text.encode():
                refuse_inputs([target], config.files)
                self._write(target.name, text)
        for earlier in STUDY_FILES:
            (self.path / earlier).unlink(missing_ok=True)

    def write(self, study: Study) -> None:
        from reprkit.experiments.report import study_page

        self._write_table("summary.csv", _by_column(study.rows()))
        self._write("summary.md", study.to_markdown())
        self._write("summary.tex", study.to_latex())
        self._write("report.html", study_page(study))


def _by_column(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {name: [row[name] for row in rows] for name in rows[0]}
