"""`reprkit graph`, `reprkit corpus-graph` and `reprkit keywords`."""

import os
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from reprkit.batches import Graphs, Tokens
from reprkit.cli.app import app
from reprkit.cli.options import Config, Threads, reads_corpus
from reprkit.corpus import CorpusStream
from reprkit.display import printable
from reprkit.errors import ConfigError, InputError, suggest
from reprkit.files import read_text
from reprkit.outputs import Output, refuse_inputs
from reprkit.outputs.graphs import MOST_WORDS, adjacency_list, graph_format, write_graph
from reprkit.pipeline import Pipeline
from reprkit.steps import BatchType, parameters_of

_FORMATS = "A picture (.png, .svg, .pdf) or a graph file (.graphml, .gexf, .json)."
GraphFile = Annotated[Path | None, typer.Option("--output", "-o", help=_FORMATS)]
Window = Annotated[int | None, typer.Option(help="How many following words a word is tied to.")]
Directed = Annotated[
    bool | None, typer.Option("--directed/--undirected", help="Whether edges have a direction.")
]
Words = Annotated[int, typer.Option(help="The most words in a picture.")]


@app.command()
def graph(
    text: Annotated[str, typer.Argument(help="A text in quotes, or a UTF-8 file that holds one.")],
    config: Config = None,
    output: GraphFile = None,
    window: Window = None,
    directed: Directed = None,
    words: Words = MOST_WORDS,
) -> None:
    """Show a text's graph-of-words: as an adjacency list, or with -o as a picture or a file.

    The default config is `graph-of-words`. Steps after its last graph are left out.
    """
    pipeline = _pipeline(config or "graph-of-words", Graphs, window=window, directed=directed)
    source = Path(text) if os.path.isfile(text) else None  # noqa: PTH113 - Path fails on long texts
    _check(output, [source, *pipeline.inputs(text), config])
    _show(pipeline.fit_transform([read_text(source) if source else text])[0], output, words)


@app.command("corpus-graph")
@reads_corpus
def corpus_graph(
    corpus: CorpusStream,
    only: Annotated[str | None, typer.Option(help="Use only the documents of this label.")] = None,
    config: Config = None,
    output: GraphFile = None,
    window: Window = None,
    directed: Directed = None,
    words: Words = MOST_WORDS,
) -> None:
    """Show the graph of a whole corpus, or of one label, as `reprkit graph` shows a text's."""
    pipeline = _pipeline(config or "graph-of-words", Graphs, window=window, directed=directed)
    _check(output, [*pipeline.inputs(corpus), config])
    parts: list[Graphs] = []
    seen: set[str] = set()
    for shard in pipeline.stream(corpus, fit=True):
        graphs: Any = shard.batch
        if only is not None:
            labels = [None if label is None else str(label) for label in shard.labels or []]
            seen.update(filter(None, labels))
            graphs = graphs.take(np.flatnonzero([label == only for label in labels]))
        parts.append(graphs.merged())
    if only is not None and only not in seen:
        advice = suggest(only, seen) if seen else "Name the column of labels with --label."
        raise InputError(f"No document has the label '{only}'. {advice}")
    _show(Graphs.concat(parts).corpus_graph(), output, words)


@app.command()
@reads_corpus
def keywords(
    corpus: CorpusStream,
    method: Annotated[str | None, typer.Option(help="One from `reprkit steps keywords`.")] = None,
    top: Annotated[int | None, typer.Option(help="The most keywords per document.")] = None,
    language: Annotated[str | None, typer.Option(help="Whose stop words to drop.")] = None,
    window: Window = None,
    config: Config = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Print each document's id and keywords, best first. The default config is `keywords`."""
    settings = {"method": method, "top": top, "language": language, "window": window}
    pipeline = _pipeline(config or "keywords", Tokens, **settings)
    pipeline.threads = threads
    if output:
        Output(output, [*pipeline.inputs(corpus), config]).write(pipeline.stream(corpus, fit=True))
        print(f"Wrote {output}")
        return
    done = 0
    for batch, _, ids, *_ in pipeline.stream(corpus, fit=True):
        for name, found in zip(ids or range(done, done + len(batch)), batch, strict=True):
            print(printable(f"{name}: {', '.join(found)}"))
        done += len(batch)


def _pipeline(config: str, goal: BatchType, **options: Any) -> Pipeline:
    """The config up to its last step that gives `goal`, with options set on the steps they fit."""
    graph = Pipeline(config).graph
    while graph.nodes and graph.output_type is not goal:
        graph = graph.until(graph[graph.end].before)
    if not any(graph.until(node.key).output_type is Graphs for node in graph):
        raise ConfigError(f"{config} makes no graphs. Add a step that does, outside any union.")
    changes = {}
    for name in [name for name, value in options.items() if value is not None]:
        owners = [node for node in graph if name in node.parameters]
        if not owners:
            raise ConfigError(f"No step of {config} has the parameter that --{name} sets.")
        for node in owners:
            parameters_of(type(node.step))[name].read(options[name], f"--{name}")
            changes[f"{node.key}__{name}"] = options[name]
    return Pipeline({"steps": graph.config()}).set_params(**changes)


def _check(output: Path | None, inputs: list[Any]) -> None:
    if output:
        graph_format(output)
        refuse_inputs([output], inputs)


def _show(graph: Any, output: Path | None, words: int) -> None:
    if output:
        write_graph(graph, output, words)
        print(f"Wrote {output}: {len(graph):,} words, {graph.size():,} edges")
    else:
        print(adjacency_list(graph) or "There are no words.")
