"""The files that a comparison leaves."""

import csv
import io
import json
import os
from collections.abc import Iterable
from typing import Any

import yaml

from reprkit.discovery.local import files_for
from reprkit.errors import ModelError, ReprkitError
from reprkit.experiments.results.comparison import Comparison
from reprkit.files import atomic_write, expanded
from reprkit.outputs import refuse_inputs, spreadsheet_text

FILES = ("results.json", "results.csv", "report.html", "winner.reprkit", "winner.yaml")


class OutputFolder:
    """Making one checks the path, so that a mistake shows before the work."""

    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Any]) -> None:
        self.path = expanded(path)
        self.journal = self.path / ".trials"
        refuse_inputs([self.path / name for name in FILES], inputs)
        try:
            self.journal.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ReprkitError(
                f"{path} cannot be used as a folder: {error.strerror}. Name another."
            ) from None

    def write(self, result: Comparison) -> None:
        """The scores come first, so that nothing later can lose them."""
        from reprkit.experiments.report import render

        self._write_json(result)
        for earlier in FILES[1:]:
            (self.path / earlier).unlink(missing_ok=True)
        self._write("results.csv", _csv(result))
        saved = result.best is not None and self._write_winner(result)
        self._write("report.html", render(result, saved))

    def _write_winner(self, result: Comparison) -> bool:
        """Whether the model could be saved. If not, the results get a note that says why."""
        graph = result.winner.graph
        plugins = [str(file) for file in files_for(graph)]
        config = {"plugins": plugins} if plugins else {}
        config["steps"] = graph.config(folder=self.path)
        self._write("winner.yaml", yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
        try:
            result.winner.save(self.path / "winner.reprkit")
        except ModelError as error:
            result.plan.notes.append(f"The winner is not saved. {error}")
            self._write_json(result)
            return False
        return True

    def _write_json(self, result: Comparison) -> None:
        self._write("results.json", json.dumps(result.to_json(), indent=2, ensure_ascii=False))

    def _write(self, name: str, text: str) -> None:
        with atomic_write(self.path / name) as file:
            file.write(text.encode())


def _csv(result: Comparison) -> str:
    rows, text = result.rows(), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in row.values())
    return text.getvalue()
