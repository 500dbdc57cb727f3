"""A comparison from start to end."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from reprkit.batches import Texts
from reprkit.corpus import Corpus, CorpusStream, open_corpus
from reprkit.corpus.cells import category, cell_text
from reprkit.errors import ConfigError, InputError, ReprkitError, suggest
from reprkit.experiments.encoding.stage_graph import last_stage
from reprkit.experiments.fields import read_fields
from reprkit.experiments.fingerprints import paths_in
from reprkit.experiments.inputs.candidates import read_candidates, read_task
from reprkit.experiments.output_folder import OutputFolder
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import rank
from reprkit.experiments.trials.scheduling import run_trials
from reprkit.located import where
from reprkit.running import Shard, cut
from reprkit.steps import Range, walk


class Numbers:
    folds: Annotated[int, Range(2, 100)] = 5
    seed: Annotated[int, Range(0, 2**32 - 1)] = 0


def compare(
    corpus: Any,
    configs: Any = None,
    *,
    labels: Any = None,
    task: Any = None,
    metric: str | None = None,
    folds: int = Numbers.folds,
    seed: int = Numbers.seed,
    output: str | os.PathLike[str] | None = None,
    name: str | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Rank representations of a corpus by cross-validation.

    `corpus` is a path, a `Corpus`, or texts with their `labels`. `configs` is one config or a
    list, sweeps included; by default, the bundled `standard`. `task` is a name or
    `{name: parameters}`; by default `classification`, or `neighbors` without labels. `metric` is
    the one that ranks. With `output`, that folder gets the results, the winner and a report, and
    an interrupted run resumes from it. A Dask `client` runs the folds on its cluster.
    """
    numbers = read_fields(Numbers, {"folds": folds, "seed": seed}, None)
    chains, failed = read_candidates(configs)
    if isinstance(corpus, str | os.PathLike):
        corpus = open_corpus(corpus)
    stream = corpus if isinstance(corpus, CorpusStream) else None
    given = None if task is None else read_task(task)
    documents = _in_memory(given[1].source(stream) if given and stream else corpus, labels)
    default = "classification" if any(documents.labels or ()) else "neighbors"
    task_name, scorer = given or read_task(default)
    if metric is not None and metric not in scorer.metrics:
        cause = f"{task_name} has no metric '{metric}'. {suggest(metric, scorer.metrics)}"
        raise ConfigError(cause, where(metric))
    metric = str(metric or next(iter(scorer.metrics)))
    users: list[Any] = [scorer, *(step for chain in chains.values() for step in walk(chain))]
    named = configs if isinstance(configs, list | tuple) else [configs]
    inputs = paths_in([user.parameters for user in users])
    inputs += [Path(config) for config in named if isinstance(config, str | os.PathLike)]
    folder = (
        None if output is None else OutputFolder(output, inputs + (stream.paths if stream else []))
    )

    plan = scorer.plan(documents, **numbers)
    ends = {name: last_stage(chain) for name, chain in chains.items()}
    journal = folder.journal if folder else None
    outcomes = run_trials(plan, scorer, ends, journal, threads, client, progress)
    for candidate in ends:
        trials = (outcomes[candidate][fold] for fold in plan.folds)  # the test part has no say
        if error := next((outcome["error"] for outcome in trials if "error" in outcome), None):
            failed[candidate] = error
            del outcomes[candidate]
    if not outcomes:
        reasons = "".join(f"\n  {candidate}: {why}" for candidate, why in failed.items())
        raise ReprkitError(f"No representation could be scored.{reasons}")

    name = name or (Path(stream.name).name if stream else "texts")
    entries = rank(plan, scorer, metric, outcomes)
    result = Comparison(name, plan, task_name, scorer, metric, entries, failed, chains, threads)
    if folder:
        folder.write(result)
    return result


def _in_memory(source: Any, labels: Any) -> Corpus:
    """A corpus whose texts are checked, and whose columns are spelt as a file's would be."""
    if isinstance(source, CorpusStream):
        source = Corpus.concat(list(source.parts(1 << 62)))
        if labels is None:
            return source  # type: ignore[no-any-return]
    whole = Shard.concat(cut(source, labels))
    if not isinstance(whole.batch, Texts):
        raise InputError("A comparison needs texts, not lists of tokens. Join each with spaces.")
    known = source if isinstance(source, Corpus) else Corpus(list(whole.batch))
    if len(known.ids) != len(known):
        raise InputError(f"Give an id for each of the {len(known):,} texts.")
    columns = (_column(cells, len(known)) for cells in (whole.labels, known.splits, known.groups))
    return Corpus(list(known.texts), [cell_text(id) or "" for id in known.ids], *columns)


def _column(cells: Any, count: int) -> list[str | None] | None:
    """A list, array or Series, read as labels are. An empty or missing cell is None."""
    if cells is None:
        return None
    if len(cells) != count:
        raise InputError(f"Give splits and groups for each of the {count:,} texts.")
    values = Shard.concat(cut([""] * count, cells)).labels or ()
    return [category(cell_text(value) or "") for value in values]
