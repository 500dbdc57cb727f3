"""`Pipeline`, the chain of steps that a user fits, runs and saves."""

import contextlib
import inspect
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from reprkit import models
from reprkit.arrays import Array
from reprkit.batches import Texts
from reprkit.config import ConfigSource, read_chains
from reprkit.corpus import sources_of
from reprkit.discovery.local import files_with_measures, load_plugin
from reprkit.display import html_table
from reprkit.errors import ConfigError, InputError, NotFittedError, ReprkitError
from reprkit.explanation import Explanation
from reprkit.outputs import Output
from reprkit.running import (
    Shard,
    Shards,
    Watcher,
    add_piece,
    cut,
    fit_chain,
    has_tallies,
    relearn,
    shards_for,
)
from reprkit.scikit_learn import Estimator
from reprkit.steps import Step, Union, apply_chain, paths_in, walk


class Pipeline(Estimator):
    """Turns documents into numbers, as a config says.

    `config` is a bundled name, a YAML path, or the same content as a dict. `threads` defaults to
    $REPRKIT_THREADS or else every core, and `shard_size`, in characters, to what suits the corpus.
    Neither changes a result, nor does the `client` of a Dask cluster that some methods take.
    """

    _unfitted = ""  # why the pieces so far are not enough

    def __init__(
        self,
        config: ConfigSource = "tfidf",
        *,
        threads: int | None = None,
        shard_size: int | None = None,
    ) -> None:
        self.config, self.threads, self.shard_size = config, threads, shard_size
        (self.name, self.steps), *others = read_chains(config).items()
        if others:
            raise ConfigError(
                f"This config is a sweep of {len(others) + 1} combinations, and a pipeline is one. "
                "Rank them with `reprkit compare`, or get them all from reprkit.sweep(config)."
            )
        self._fitted = False

    def fit(self, documents: Any, labels: Any = None, *, y: Any = None, client: Any = None) -> Self:
        """Learn from texts or lists of tokens, forgetting what was learned before."""
        self.shards(documents, _either(labels, y), fit=True, client=client)
        return self

    def partial_fit(
        self, documents: Any, labels: Any = None, *, y: Any = None, client: Any = None
    ) -> Self:
        """Learn from one more piece, with the result of one `fit` on all the pieces so far."""
        learns = any(step.learns for step in walk(self.steps))
        if self._fitted and learns and not has_tallies(self.steps):
            raise ReprkitError(
                "This pipeline was fitted with fit, which keeps no tallies for partial_fit to add "
                "to. Start a new pipeline, and give it every piece through partial_fit."
            )
        shards = shards_for(
            self.steps,
            documents,
            _either(labels, y),
            fit=True,
            size=self.shard_size,
            threads=self.threads,
            client=client,
        )
        steps = add_piece(self.steps, shards)
        try:
            self.steps, self._fitted = relearn(steps), True
        except InputError as error:  # such as a vocabulary that is still empty
            self.steps, self._fitted, self._unfitted = steps, False, str(error)
        return self

    def transform(self, documents: Any, *, client: Any = None) -> Any:
        """A scipy CSR matrix or NumPy array, or else a sequence with one item per document."""
        return self._framed(_gathered(self.shards(documents, client=client)), documents)

    def fit_transform(
        self, documents: Any, labels: Any = None, *, y: Any = None, client: Any = None
    ) -> Any:
        """`fit`, then `transform`, reading the documents once."""
        with self._all_or_nothing():
            shards = self.shards(documents, _either(labels, y), fit=True, client=client)
            return self._framed(_gathered(shards), documents)

    def write(
        self,
        documents: Any,
        path: str | os.PathLike[str],
        labels: Any = None,
        *,
        fit: bool = False,
        client: Any = None,
    ) -> list[Path]:
        """Encode into a file as `reprkit encode` does, and return the paths that were written."""
        output = Output(path, self.inputs(documents), on_cluster=client is not None)
        with self._all_or_nothing():
            return output.write(self.shards(documents, labels, fit=fit, client=client))

    def stream(self, documents: Any, labels: Any = None, **options: Any) -> Iterator[Shard]:
        """The encoded documents, shard by shard. The options are those of `shards`."""
        return iter(self.shards(documents, labels, **options))

    def shards(
        self,
        documents: Any,
        labels: Any = None,
        *,
        fit: bool = False,
        watch: Watcher | None = None,
        client: Any = None,
    ) -> Shards:
        """Fit if asked to, and return the shards, which are encoded when they are read, once."""
        steps = self.steps if fit else self._ready()
        shards = shards_for(
            steps,
            documents,
            labels,
            fit=fit,
            size=self.shard_size,
            threads=self.threads,
            client=client,
            watch=watch,
        )
        if not fit:
            return shards.map(lambda batch: apply_chain(steps, batch).finished())
        fitted, output = fit_chain(steps, shards)
        self.steps, self._fitted = fitted, True
        return output.map(lambda batch: batch.finished())

    def inputs(self, documents: Any) -> list[Any]:
        """The files that encoding these documents reads, which no output may replace."""
        return [*sources_of(documents), *paths_in([step.parameters for step in walk(self.steps)])]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """What each column, or each id, stands for."""
        nothing = apply_chain(self._ready(), Texts([""]))
        if nothing.names is None:
            raise ReprkitError(f"This pipeline gives {type(nothing).__name__}, not features.")
        return np.array(nothing.names.tolist(), object)

    def inverse_transform(self, encoded: Any) -> Any:
        """The words behind encoded documents, if the last step can tell them."""
        last = self._ready()[-1]
        if not hasattr(last, "decode"):
            raise ReprkitError(
                f"The output of step '{last.name}' cannot be turned back into words."
            )
        return last.decode(encoded)

    def explain(self, text: str | list[str]) -> Explanation:
        """One document after each step, with the words dropped and how each weight came about."""
        if not isinstance(text, str | list):
            raise InputError(f"Pass one text to explain, not {type(text).__name__}.")
        return Explanation.of(self._ready(), next(cut([text])).batch)

    def resolved_config(self, defaults: bool = True) -> dict[str, Any]:
        """The config with its implied steps and, unless told otherwise, every default."""
        return {"steps": [step.to_config(defaults) for step in self.steps]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted pipeline to one file, which `reprkit.load` opens."""
        models.save(path, self.name, self._ready())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plugin_files": files_with_measures()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for file in state.pop("_plugin_files"):
            if file.exists():  # this pipeline may not use it; one that does names what it lacks
                load_plugin(file)
        vars(self).update(state)

    def _repr_html_(self) -> str:
        rows = [
            (address, _parameters(step), inspect.cleandoc(step.__doc__ or "").partition("\n")[0])
            for address, step in self.named_steps.items()
        ]
        state = "ready" if self.__sklearn_is_fitted__() else "not fitted"
        caption = f"Pipeline {self.name}, {state}"
        return html_table(caption, ["step", "parameters", "what it does"], rows)

    def __repr__(self) -> str:
        return f"Pipeline({self.resolved_config(defaults=False)})"

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        before = self.steps, self._fitted
        try:
            yield
        except BaseException:
            self.steps, self._fitted = before
            raise

    def _ready(self) -> list[Step]:
        """The fitted steps. Those that learn nothing need no corpus."""
        if not self._fitted:
            if has_tallies(self.steps):
                raise NotFittedError(f"The pieces so far are not enough. {self._unfitted}")
            for step in walk(self.steps):
                if step.learns:
                    raise NotFittedError(
                        f"This pipeline is not fitted, and '{step.name}' has to learn. "
                        "Call fit or fit_transform first."
                    )
            self.steps, self._fitted = fit_chain(self.steps, Shards([]))[0], True
        return self.steps


def load(path: str | os.PathLike[str], *, check: bool = True) -> Pipeline:
    """Open a saved pipeline. With `check`, make sure that its steps still behave as they did."""
    name, steps = models.load(path, check)
    pipeline = _configured_like(name, steps)
    pipeline.steps, pipeline._fitted = steps, True
    return pipeline


def sweep(config: ConfigSource) -> dict[str, Pipeline]:
    """A pipeline for each combination of a config's `matrix`, by name."""
    return {name: _configured_like(name, steps) for name, steps in read_chains(config).items()}


def _configured_like(name: str, steps: list[Step]) -> Pipeline:
    return Pipeline({"name": name, "steps": [step.to_config() for step in steps]})


def _parameters(step: Step) -> str:
    """Those that are not at their default, as in `min_df=2`."""
    return "" if isinstance(step, Union) else repr(step)[len(step.name) + 1 : -1][:200]


def _either(labels: Any, y: Any) -> Any:
    """`y` is scikit-learn's name for the labels."""
    if labels is not None and y is not None:
        raise InputError("Pass the labels once: y is another name for them.")
    return y if labels is None else labels


def _gathered(shards: Iterable[Shard]) -> Any:
    batches = [shard.batch for shard in shards]
    return type(batches[0]).concat(batches).to_user()
