"""A comparison that is written down as a file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reprkit.config import ConfigSource, load_config
from reprkit.config.source import load_plugins
from reprkit.corpus import open_corpus
from reprkit.errors import ConfigError, InputError, suggest
from reprkit.experiments.compare_corpus import Numbers, compare
from reprkit.experiments.fields import read_fields
from reprkit.experiments.inputs import demo_corpus
from reprkit.experiments.output_folder import FILES
from reprkit.experiments.results.comparison import Comparison, Comparisons
from reprkit.experiments.trials.scheduling import Progress
from reprkit.located import is_null, where
from reprkit.outputs import refuse_inputs

_KEYS = (
    "corpus",
    "corpora",
    "representations",
    "task",
    "metric",
    "folds",
    "seed",
    "output",
    "plugins",
)


class _Settings(Numbers):
    output: Path | None = None


class _CorpusKeys:
    path: Path | list[Path]
    name: str | None = None
    text: str | list[str] | None = None
    label: str | list[str] | None = None
    label_separator: str | None = None
    split: str | None = None
    id: str | None = None
    group: str | None = None
    encoding: str | None = None
    format: str | None = None
    header: bool | None = None
    separator: str | None = None
    sheet: str | None = None


class Experiment:
    """Making one reads the file and finds its corpora, so that a mistake shows before the work."""

    def __init__(self, source: ConfigSource) -> None:
        self.source = source
        self.name, place, content = load_config(source)
        if "steps" in content or ("corpus" in content) == ("corpora" in content):
            raise ConfigError(
                "an experiment has either `corpus` or `corpora`, and lists its configs under "
                "`representations`. To try a config, use `reprkit compare CORPUS -c CONFIG`.",
                place,
            )
        for key in content.keys() - _KEYS:
            raise ConfigError(f"unknown key '{key}'. {suggest(key, _KEYS)}", where(key) or place)
        load_plugins(content, place)
        given = {key: value for key, value in content.items() if not is_null(value)}
        numbers = {key: given[key] for key in ("folds", "seed", "output") if key in given}
        self.settings = read_fields(_Settings, numbers, place)
        self.output: Path | None = self.settings.pop("output")
        self.settings |= {
            "configs": given.get("representations"),
            "task": given.get("task"),
            "metric": given.get("metric"),
        }
        self.several = "corpora" in content
        listed = content["corpora"] if self.several else [content["corpus"]]
        if not isinstance(listed, list | tuple) or not listed:
            raise ConfigError("corpora must be a list of one or more.", where(listed) or place)
        self.corpora: dict[str, Any] = {}
        for entry in listed:
            name, corpus = _corpus(entry, where(entry) or place)
            if self.corpora.setdefault(name, corpus) is not corpus:
                cause = f"two corpora are called '{name}'. Give one a `name`."
                raise ConfigError(cause, where(entry) or place)

    def compare(self, name: str, output: Any, **options: Any) -> Comparison:
        """The comparison on one of the corpora."""
        folder = self.folder(name, output)
        if folder and isinstance(self.source, str | os.PathLike):
            refuse_inputs([folder / file for file in FILES], [self.source])
        return compare(self.corpora[name], name=name, output=folder, **self.settings, **options)

    def folder(self, name: str, output: Any) -> Path | None:
        """Each of several corpora gets a folder of its own."""
        output = output or self.output
        return Path(output, name if self.several else "") if output else None


def run(
    experiment: ConfigSource,
    *,
    output: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Comparison | Comparisons:
    """Run an experiment: a YAML path, a bundled name such as `demo`, or the same content as a dict.

    One with `corpora` gives a comparison for each, by name. The options are those of `compare`.
    """
    read = Experiment(experiment)
    options = {"threads": threads, "client": client, "progress": progress}
    results = Comparisons({name: read.compare(name, output, **options) for name in read.corpora})
    return results if read.several else next(iter(results.values()))


def _corpus(entry: Any, place: str) -> tuple[str, Any]:
    if entry == demo_corpus.NAME:
        return demo_corpus.NAME, demo_corpus.read_docstrings()
    keys = read_fields(_CorpusKeys, entry if isinstance(entry, Mapping) else {"path": entry}, place)
    path, name = keys.pop("path"), keys.pop("name")
    try:
        stream = open_corpus(path, **keys)
    except InputError as error:
        raise ConfigError(str(error), place) from None
    first = (path[0] if isinstance(path, list) else path).resolve()
    name = name or first.name.lstrip(".").partition(".")[0].replace("*", "") or "corpus"
    if Path(name).name != name or name == "..":
        raise ConfigError(
            f"the name '{name}' is also that of a folder, so it cannot be a path.", place
        )
    return name, stream
