"""`Pipeline`, the chain of steps that a user fits, runs and saves."""

import contextlib
import copy
import inspect
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from reprkit import models
from reprkit.arrays import Array
from reprkit.batches import Batch, Matrix, Texts
from reprkit.config import ConfigSource, build_graph, read_graphs
from reprkit.corpus import Corpus, CorpusStream, as_fitted, recorded, sources_of
from reprkit.corpus.targets import indicator_columns
from reprkit.discovery.local import files_with_measures, load_plugin
from reprkit.display import html_table
from reprkit.errors import ConfigError, InputError, NotFittedError, ReprkitError
from reprkit.explanation import Explanation
from reprkit.heads import Final, Head, MultiLabel, Search, split_head
from reprkit.outputs import Output
from reprkit.running import (
    Shard,
    Shards,
    Watcher,
    add_piece,
    cut,
    fit_graph,
    fit_with_head,
    has_tallies,
    relearn,
    shards_for,
)
from reprkit.scikit_learn import Estimator, Predictor
from reprkit.search import Index, require_rows
from reprkit.steps import Node, StepGraph, paths_in


class Pipeline(Estimator, Predictor):
    """Turns documents into numbers, as a config says. If its steps end in a head, it predicts.

    Args:
        config: A bundled name, a YAML path, or the same content as a dict.
        threads: By default $REPRKIT_THREADS, or else one for each core.
        shard_size: The characters that a thread takes at a time. By default, what suits the corpus.

    Methods take `documents` as a list, column or iterator of texts or of lists of tokens, or from
    `read_corpus` or `open_corpus`. `labels`, or `y`, has one entry for each. `client` is a Dask
    client to run on. Threads, shards and clusters never change a result.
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
        (self.name, self.graph), *others = read_graphs(config).items()
        if others:
            raise ConfigError(
                f"This config is a sweep of {len(others) + 1} combinations, and a pipeline is one. "
                "Rank them with `reprkit compare`, or get them all from reprkit.sweep(config)."
            )
        self._fitted = False
        self.fitted_on: dict[str, Any] = {}
        """The text columns and classes of the corpus, so that later ones are treated alike."""

    @property
    def graph(self) -> StepGraph:
        """All steps. `encoder` has those that make the matrix, and `head` is the other, or None."""
        return self._graph

    @graph.setter
    def graph(self, graph: StepGraph) -> None:
        self.encoder, node = split_head(graph)
        self._graph, self.head = graph, node and node.step

    def fit(self, documents: Any, labels: Any = None, *, y: Any = None, client: Any = None) -> Self:
        """Learn from texts or lists of tokens, forgetting what was learned before."""
        self.shards(documents, _either(labels, y), fit=True, client=client)
        return self

    def partial_fit(
        self, documents: Any, labels: Any = None, *, y: Any = None, client: Any = None
    ) -> Self:
        """Learn from one more piece, with the result of one `fit` on all the pieces so far."""
        if isinstance(self.head, Head):
            raise ReprkitError("A head learns from all documents at once. Use fit.")
        if self._fitted and self.graph.learns and not has_tallies(self.graph):
            raise ReprkitError(
                "This pipeline was fitted with fit, which keeps no tallies for partial_fit to add "
                "to. Start a new pipeline, and give it every piece through partial_fit."
            )
        labels = _either(labels, y)
        documents = recorded(documents, labels, self.fitted_on)
        graph = add_piece(self.graph, self._cut(documents, labels, fit=True, client=client))
        try:
            self.graph, self._fitted = relearn(graph), True
        except InputError as error:  # such as a vocabulary that is still empty
            self.graph, self._fitted, self._unfitted = graph, False, str(error)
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
            shards = self.shards(documents, labels, fit=fit, client=client)
            return output.write(shards, classes=self.fitted_on.get("classes", ()))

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
        if not fit:
            graph, documents = self._ready(), as_fitted(documents, self.fitted_on)
            shards = self._cut(documents, labels, fit=False, client=client, watch=watch)
            return shards.map(lambda shard: _finished(shard, graph.apply(shard.batch)))
        record: dict[str, Any] = {}  # a stream fills it as it is read
        if isinstance(self.head, MultiLabel) and (columns := indicator_columns(labels)):
            record["indicators"] = columns
        documents = recorded(documents, labels, record)
        shards = self._cut(documents, labels, fit=True, client=client, watch=watch)
        self.graph, output = fit_with_head(self.graph, shards)
        self._fitted, self.fitted_on = True, record
        return output.map(lambda shard: _finished(shard, shard.batch))

    def decision_shards(
        self, documents: Any, *, watch: Watcher | None = None, client: Any = None
    ) -> Shards:
        """Like `shards`, but each batch is a dense matrix of the head's margins or predictions."""
        self.fitted_head()
        graph, documents = self.graph, as_fitted(documents, self.fitted_on)
        shards = self._cut(documents, None, fit=False, client=client, watch=watch)
        return shards.map(lambda shard: _finished(shard, graph.apply(shard.batch)))

    def inputs(self, documents: Any) -> list[Any]:
        """The files that encoding these documents reads, which no output may replace."""
        return [*sources_of(documents), *paths_in([node.parameters for node in self.graph])]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """What each column, or each id, stands for."""
        nothing = self._ready().encode([""])
        if nothing.names is None:
            raise ReprkitError(f"This pipeline gives {type(nothing).__name__}, not features.")
        return np.array(nothing.names.tolist(), object)

    def inverse_transform(self, encoded: Any) -> Any:
        """The words behind encoded documents, if the last step can tell them."""
        last = self._ready()[self.encoder.end]
        if not hasattr(last.step, "decode"):
            raise ReprkitError(
                f"The output of step '{last.name}' cannot be turned back into words."
            )
        return last.step.decode(encoded)

    def explain(self, text: str | list[str]) -> Explanation:
        """One document after each step, with the words dropped and how each weight came about.

        With a head, also its prediction and the words that drove it.
        """
        if not isinstance(text, str | list):
            raise InputError(f"Pass one text to explain, not {type(text).__name__}.")
        self._ready()
        document = (
            Texts.for_any_column([text]) if isinstance(text, str) else next(cut([text])).batch
        )
        return Explanation.of(self.graph, document)

    def index(self, documents: Any, labels: Any = None) -> Index:
        """Encode documents so that they can be searched. Fits on them, unless it is fitted."""
        if isinstance(documents, Corpus | CorpusStream):
            documents = documents.without_splits()  # or the test rows' words could not be found
        matrix = self.matrix(documents, labels)
        scoring = self.head.scoring if isinstance(self.head, Search) else None
        return Index(self.encoder, matrix, copy.copy(self)._cut_queries, scoring, self.threads)

    def matrix(self, documents: Any, labels: Any = None) -> Matrix:
        """The documents as one `Matrix`, with its names. Fits on them, unless it is fitted."""
        require_rows(self.encoder)
        shards: Any = self.shards(documents, labels, fit=not self._fitted)
        return Matrix.concat([shard.batch for shard in shards])

    def with_head(self, head: Final | None) -> Self:
        """A pipeline with the same steps, as fitted as these, and this head or none."""
        nodes: list[Any] = list(self.encoder)
        if head is not None:
            *added, node = list(build_graph([*self.encoder.entries(lambda node: node), head]))
            if len(added) > len(nodes):
                raise ConfigError("A head needs a matrix. End the steps in one such as tfidf.")
            nodes.append(replace(node, step=head))
        other = copy.copy(self)
        other.graph = StepGraph(nodes)
        other.config = {"name": self.name, "steps": other.graph.config(defaults=False)}
        other._fitted &= not isinstance(head, Head) or hasattr(head, "classes_")
        return other

    def resolved_config(self, defaults: bool = True) -> dict[str, Any]:
        """The config with its implied steps and, unless told otherwise, every default."""
        return {"steps": self.graph.config(defaults)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted pipeline to one file, which `reprkit.load` opens."""
        self._ready()
        models.save(path, self.name, self.graph, self.fitted_on)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plugin_files": files_with_measures()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for file in state.pop("_plugin_files"):
            if file.exists():  # this pipeline may not use it; one that does names what it lacks
                load_plugin(file)
        vars(self).update(state)

    def _repr_html_(self) -> str:
        rows = list(map(_table_row, self.graph))
        state = "ready" if self.__sklearn_is_fitted__() else "not fitted"
        caption = f"Pipeline {self.name}, {state}"
        return html_table(caption, ["step", "parameters", "what it does"], rows)

    def __repr__(self) -> str:
        return f"Pipeline({self.resolved_config(defaults=False)})"

    def _cut(self, documents: Any, labels: Any, **options: Any) -> Shards:
        return shards_for(
            self.graph, documents, labels, size=self.shard_size, threads=self.threads, **options
        )

    def _cut_queries(self, queries: Any) -> Shards:
        queries = as_fitted(queries, self.fitted_on, warn=False)  # a query has no title
        return self._cut(queries, None, fit=False, client=None)

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        before = self.graph, self._fitted, self.fitted_on
        try:
            yield
        except BaseException:
            self.graph, self._fitted, self.fitted_on = before
            raise

    def _ready(self) -> StepGraph:
        """The fitted steps, without a head. Those that learn nothing need no corpus."""
        if not self._fitted:
            if has_tallies(self.graph):
                raise NotFittedError(f"The pieces so far are not enough. {self._unfitted}")
            for node in self.graph:
                if node.step.learns:
                    raise NotFittedError(
                        f"This pipeline is not fitted, and '{node.name}' has to learn. "
                        "Call fit or fit_transform first."
                    )
            self.graph, self._fitted = fit_graph(self.graph, Shards([]))[0], True
        return self.encoder


def load(path: str | os.PathLike[str], *, check: bool = True) -> Pipeline:
    """Open a saved pipeline.

    Args:
        path: A file from `Pipeline.save` or `reprkit fit`.
        check: Whether to refuse it if its steps no longer behave as they did.
    """
    name, graph, fitted_on = models.load(path, check)
    pipeline = _configured_like(name, graph)
    pipeline.graph, pipeline._fitted, pipeline.fitted_on = graph, True, fitted_on
    return pipeline


def sweep(config: ConfigSource) -> dict[str, Pipeline]:
    """A pipeline for each combination of a config's `matrix`, by name."""
    return {name: _configured_like(name, graph) for name, graph in read_graphs(config).items()}


def _configured_like(name: str, graph: StepGraph) -> Pipeline:
    return Pipeline({"name": name, "steps": graph.config()})


def _table_row(node: Node) -> tuple[str, str, str]:
    purpose = inspect.cleandoc(node.step.__doc__ or "").partition("\n")[0]
    return node.key, repr(node)[len(node.name) + 1 : -1][:200], purpose


def _finished(shard: Shard, batch: Batch[Any]) -> Shard:
    return Shard(batch.finished(), shard.labels, shard.ids, shard.held_out)


def _either(labels: Any, y: Any) -> Any:
    """`y` is scikit-learn's name for the labels."""
    if labels is not None and y is not None:
        raise InputError("Pass the labels once: y is another name for them.")
    return y if labels is None else labels


def _gathered(shards: Iterable[Shard]) -> Any:
    batches = [shard.batch for shard in shards]
    return type(batches[0]).concat(batches).to_user()
