"""`reprkit graph`, `reprkit corpus-graph` and `reprkit keywords`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from reprkit.batches import Graphs, Tokens
from reprkit.cli.app import app
from reprkit.cli.options import Config, Language, Threads, overridable, reads_corpus
from reprkit.config import read_graphs
from reprkit.config.inherited import known_language
from reprkit.corpus import Corpus, CorpusStream, classes_of
from reprkit.display import printable
from reprkit.errors import ConfigError, InputError, suggest
from reprkit.files import read_text
from reprkit.languages import find_language, language_name
from reprkit.outputs import Output, refuse_inputs
from reprkit.outputs.graphs import MOST_WORDS, adjacency_list, graph_format, write_graph
from reprkit.pipeline import Pipeline
from reprkit.steps import BatchType, StepGraph, parameters_of

_FORMATS = "A picture (.png, .svg, .pdf) or a graph file (.graphml, .gexf, .json)."
_SAMPLE = 1 << 20  # characters at the start of a corpus, which show its language
GraphFile = Annotated[Path | None, typer.Option("--output", "-o", help=_FORMATS)]
Window = Annotated[int | None, typer.Option(help="How many following words a word is tied to.")]
Directed = Annotated[
    bool | None, typer.Option("--directed/--undirected", help="Whether edges have a direction.")
]
Words = Annotated[int, typer.Option(help="The most words in a picture.")]


@app.command()
@overridable("graph-of-words")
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
@overridable("graph-of-words")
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
    for shard in pipeline.stream(corpus.without_splits(), fit=True):
        graphs: Any = shard.batch
        if only is not None:
            labels = [set(map(str, classes_of(label))) for label in shard.labels or []]
            seen.update(*labels)
            graphs = graphs.take(np.flatnonzero([only in classes for classes in labels]))
        parts.append(graphs.merged())
    if only is not None and only not in seen:
        advice = suggest(only, seen) if seen else "Name the column of labels with --label."
        raise InputError(f"No document has the label '{only}'. {advice}")
    _show(Graphs.concat(parts).corpus_graph(), output, words)


@app.command()
@overridable("keyphrases")
@reads_corpus
def keywords(
    corpus: CorpusStream,
    method: Annotated[str | None, typer.Option(help="See `reprkit steps keyphrases`.")] = None,
    top: Annotated[int | None, typer.Option(help="The most keywords per document.")] = None,
    language: Language = None,
    window: Window = None,
    config: Config = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Print each document's id and keywords, best first. The default config is `keyphrases`."""
    config, settings = config or "keyphrases", {"method": method, "top": top, "window": window}
    inputs = [
        *_pipeline(config, Tokens, None, **settings).inputs(corpus),
        config,
    ]  # mistakes come first
    writer = output and Output(output, inputs)
    documents: Corpus | CorpusStream = corpus.without_splits()
    if language:
        graph = _in_given_language(config, language)
    else:
        graph, documents = _in_own_language(config, corpus.without_splits())
    pipeline = _pipeline(config, Tokens, graph, **settings)
    pipeline.threads = threads
    if writer:
        writer.write(pipeline.stream(documents, fit=True))
        print(f"Wrote {output}")
        return
    done = 0
    for batch, _, ids, *_ in pipeline.stream(documents, fit=True):
        for name, found in zip(ids or range(done, done + len(batch)), batch, strict=True):
            print(printable(f"{name}: {', '.join(found)}"))
        done += len(batch)


def _in_given_language(config: str, language: str) -> StepGraph:
    """The config's graph, in which this language also replaces any that the config names."""
    if not any("language" in node.parameters for node in Pipeline(config).graph):
        raise ConfigError(f"No step of {config} has the parameter that --language sets.")
    try:
        (graph,) = read_graphs(config, language_name(language)).values()
    except ConfigError as error:
        raise ConfigError(error.cause, error.place or "--language") from None
    named = {f"{node.key}__language": language for node in graph if node.parameters.get("language")}
    return Pipeline({"steps": graph.config()}).set_params(**named).graph


def _in_own_language(config: str, corpus: CorpusStream) -> tuple[StepGraph, Corpus | CorpusStream]:
    """The config's graph for the corpus's language, and the documents, as a pipe is read once."""
    whole = corpus.read() if corpus.one_shot else None
    found = find_language((whole or next(replace(corpus, on_read=None).parts(_SAMPLE))).texts)
    (graph,) = read_graphs(config, found).values()
    named = filter(None, (node.parameters.get("language") for node in graph))
    if found is None:
        print("The language is unclear. If it is not English, give --language.", file=sys.stderr)
    elif all(known_language(language) == found for language in named):
        print(f"The texts are in {found.title()}. --language sets another.", file=sys.stderr)
    else:
        print(f"The texts are in {found.title()}, but {config} names another.", file=sys.stderr)
    return graph, whole or corpus


def _pipeline(
    config: str, goal: BatchType, graph: StepGraph | None = None, **options: Any
) -> Pipeline:
    """The config up to its last step that gives `goal`, with options set on the steps they fit."""
    graph = graph or Pipeline(config).graph
    while graph.nodes and graph.output_type is not goal:
        graph = graph.until(graph[graph.end].before)
    # Keywords come out of a graph, or of a step that keeps only its top ones.
    ranks = goal is Tokens and any("top" in node.parameters for node in graph)
    if not ranks and not any(graph.until(node.key).output_type is Graphs for node in graph):
        made = "graphs" if goal is Graphs else "keywords"
        raise ConfigError(f"{config} makes no {made}. Add a step that does, outside any union.")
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
