"""Comparisons that are written down as a file."""

import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from reprkit.config import ConfigSource, load_config, load_plugins, overridden
from reprkit.config.sweep import MOST_COMBINATIONS
from reprkit.corpus import CorpusStream, open_corpus, sources_of
from reprkit.errors import ConfigError, InputError, suggest
from reprkit.experiments.compare_corpus import (
    Comparer,
    Design,
    Numbers,
    Running,
    Seed,
    UnscoredError,
)
from reprkit.experiments.fields import read_fields
from reprkit.experiments.inputs import demo_corpus
from reprkit.experiments.inputs.candidates import DEFAULT_SET, read_candidates, read_task
from reprkit.experiments.output_folder import StudyFolder
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.study import Cell, Study, task_labels
from reprkit.experiments.tasks.prediction import Prediction
from reprkit.experiments.trials.scheduling import Progress
from reprkit.files import expanded
from reprkit.languages import language_name
from reprkit.located import is_null, listed, located, where
from reprkit.steps import Range, parameters_of


class _Settings(Numbers):
    seeds: list[Seed] | None = None
    sizes: list[Annotated[int, Range(2)]] | None = None
    language: str | None = None
    complete: bool = False
    output: Path | None = None


_RIVALS = ("corpus", "corpora"), ("seed", "seeds")
_KEYS = ("corpus", "corpora", "representations", "task", "metric", "plugins")


class _CorpusKeys:
    path: Path | list[Path]
    name: str | None = None
    language: str | None = None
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

    def __init__(self, source: ConfigSource, overrides: Mapping[str, Any] | None = None) -> None:
        config = load_config(source)
        content, place = located(config.content), config.place
        if "steps" in content or ("corpus" in content) == ("corpora" in content):
            raise ConfigError(
                "an experiment has either `corpus` or `corpora`, and lists its configs under "
                "`representations`. To try a config, use `reprkit compare CORPUS -c CONFIG`.",
                place,
            )
        if is_null(content.get("representations")):
            content["representations"] = DEFAULT_SET
        overrides = overrides or {}
        for key in (key for rivals in _RIVALS if overrides.keys() & rivals for key in rivals):
            content.pop(key, None)  # so that `seeds` takes the place of `seed`
        self.config = overridden(replace(config, content=content), overrides)
        given = {key: value for key, value in self.config.content.items() if not is_null(value)}
        known = [*_KEYS, *parameters_of(_Settings)]
        for key in self.config.content.keys() - known:
            raise ConfigError(f"unknown key '{key}'. {suggest(key, known)}", where(key) or place)
        for rivals in (rivals for rivals in _RIVALS if given.keys() >= set(rivals)):
            raise ConfigError("give either {} or {}, not both.".format(*rivals), place)
        load_plugins(self.config)

        settings = read_fields(_Settings, {k: v for k, v in given.items() if k not in _KEYS}, place)
        self.output: Path | None = settings["output"]
        self.seeds = list(dict.fromkeys(settings["seeds"] or [settings["seed"]]))
        self.sizes = sorted(set(settings["sizes"] or ()))
        tasks = task_labels(
            [read_task(task) for task in listed(given.get("task")) or [None]], place
        )
        options = given.get("metric"), settings["folds"], settings["language"], settings["complete"]
        self.design = Design(given["representations"], tasks, *options).checked()
        self.corpora = _corpora(given, place)
        self.is_study = "corpora" in given or len(self._cells("")) > 1
        self._names_corpora = "corpora" in given
        count = len(read_candidates(self.design.configs, self.design.language).variables)
        if (total := count * len(self.corpora) * len(self._cells(""))) > MOST_COMBINATIONS:
            raise ConfigError(
                f"with its corpora, tasks, seeds and sizes, this study has {total:,} combinations, "
                f"and the limit is {MOST_COMBINATIONS:,}. Split it, or shorten its lists.",
                place,
            )

    def comparisons(self, study: Study, output: Path | None, running: Running) -> Iterator[str]:
        """Add each comparison to the study, and then give its key. Last, write the summary."""
        keys = {cell: self._key(cell) for name in self.corpora for cell in self._cells(name)}
        sources = [path for corpus, _ in self.corpora.values() for path in sources_of(corpus)]
        for corpus, _ in list(self.corpora.values())[1:]:  # the first is read at once anyway
            self._check(corpus)
        folder = output and StudyFolder(output, keys.values(), self.config, sources)
        for name, (corpus, language) in self.corpora.items():
            design = self.design._replace(language=language or self.design.language)
            comparer = Comparer(design, corpus, None, name, running)
            for size, seed in itertools.product([None, *self.sizes], self.seeds):
                cells = {task: Cell(name, task, seed, size) for task in design.tasks}
                outputs = {task: output and output / keys[cell] for task, cell in cells.items()}
                why = "The task cannot take a sample of that size."
                try:
                    results = comparer.compare(outputs, seed, size)
                except UnscoredError as error:
                    if size is None:
                        raise
                    results, why = {}, " ".join(str(error).split())
                for task, cell in cells.items():
                    if task in results:
                        study.add(keys[cell], cell, results[task])
                        if self.is_study:  # it would keep every model in memory
                            vars(results[task]).pop("winner", None)
                        yield keys[cell]
                    else:
                        study.notes.append(f"{keys[cell]} has no scores. {why}")
        if folder and self.is_study:
            folder.write(study)

    def _check(self, corpus: Any) -> None:
        """Read its start, so that a wrong column shows before the other corpora are compared."""
        if isinstance(corpus, CorpusStream) and not corpus.one_shot:
            start = next(corpus.parts(1 << 16))
            tasks = [task[1] for task in self.design.tasks.values() if task]
            if not corpus.survey.columns("label") and any(isinstance(t, Prediction) for t in tasks):
                start.check_target()
                raise InputError(f"{corpus.name}: the task needs labels. Name them with `label`.")

    def _cells(self, corpus: str) -> list[Cell]:
        combinations = itertools.product(self.design.tasks, self.seeds, [None, *self.sizes])
        return [Cell(corpus, *combination) for combination in combinations]

    def _key(self, cell: Cell) -> str:
        """Its folder, such as `news/seed-1`. Only what varies is named."""
        parts = (
            cell.corpus * self._names_corpora,
            cell.task * (len(self.design.tasks) > 1),
            f"seed-{cell.seed}" * (len(self.seeds) > 1),
            f"size-{cell.size or 'all'}" * bool(self.sizes),
        )
        return "/".join(filter(None, parts))


def run(
    experiment: ConfigSource,
    *,
    overrides: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    threads: int | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Comparison | Study:
    """Run an experiment. One with `corpora`, or several tasks, seeds or sizes, gives a `Study`.

    Args:
        experiment: A YAML path, a bundled name such as `demo`, or the same content as a dict.
        overrides: Values in place of the file's, by the keys of `--set`: `{"tfidf.tf": "max"}`.
        output: A folder, in place of the file's own. This and the rest are as for `compare`.
        fresh: Whether to reuse nothing from that folder.
        threads: By default, one for each core, if memory allows.
        client: A Dask client, to run the folds on its cluster.
        progress: A function that is told how many folds are done, and of how many.
    """
    read, study = Experiment(experiment, overrides), Study()
    folder = read.output if output is None else expanded(output)
    keys = list(read.comparisons(study, folder, Running(fresh, threads, client, progress)))
    return study if read.is_study else study[keys[0]]


def _corpora(given: Mapping[str, Any], place: str) -> dict[str, tuple[Any, str | None]]:
    """Each corpus and its language, by name."""
    entries = given["corpora"] if "corpora" in given else [given.get("corpus")]
    if not isinstance(entries, list) or not entries:
        raise ConfigError("corpora must be a list of one or more.", where(entries) or place)
    corpora: dict[str, tuple[Any, str | None]] = {}
    for entry in entries:
        name, corpus, language = _corpus(entry, here := where(entry) or place)
        if name in corpora:
            raise ConfigError(f"two corpora are called '{name}'. Give one a `name`.", here)
        corpora[name] = corpus, language
    return corpora


def _corpus(entry: Any, place: str) -> tuple[str, Any, str | None]:
    if entry == demo_corpus.NAME:
        return demo_corpus.NAME, demo_corpus.read_docstrings(), "english"
    keys = read_fields(_CorpusKeys, entry if isinstance(entry, Mapping) else {"path": entry}, place)
    path, name, language = keys.pop("path"), keys.pop("name"), keys.pop("language")
    try:
        stream, language = open_corpus(path, **keys), language and language_name(language)
    except (InputError, ConfigError) as error:
        raise ConfigError(str(error), place) from None
    first = (path[0] if isinstance(path, list) else path).resolve()
    name = name or first.name.lstrip(".").partition(".")[0].replace("*", "") or "corpus"
    if Path(name).name != name or name == "..":
        raise ConfigError(
            f"the name '{name}' is also that of a folder, so it cannot be a path.", place
        )
    return name, stream, language
