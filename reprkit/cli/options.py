"""Options that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import typer

from reprkit.config import bundled_configs, overridden, read_overrides
from reprkit.corpus import CorpusStream, open_corpus
from reprkit.display import printable
from reprkit.errors import ReprkitError
from reprkit.located import listed
from reprkit.pipeline import Pipeline, load


def _config(description: str) -> Any:
    return typer.Option(
        "--config",
        "-c",
        help=f"A YAML file, or a name from `reprkit configs`.{description}",
        autocompletion=lambda: [*bundled_configs(), *map(str, Path().glob("*.y*ml"))],
    )


Config = Annotated[str | None, _config("")]
Configs = Annotated[list[str] | None, _config(" Repeat it to preview several.")]
Model = Annotated[Path | None, typer.Option("--model", "-m", help="A model from `reprkit fit`.")]
NoCheck = Annotated[
    bool, typer.Option("--no-check", help="Use the model even if a library under it has changed.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a value, as in `tfidf.tf=sublinear`."),
]
Language = Annotated[str | None, typer.Option(help="That of the texts. By default it is found.")]
Threads = Annotated[int | None, typer.Option(min=1, help="How many. By default, one per core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]


def open_pipeline(config: str | None, model: Path | None, no_check: bool = False) -> Pipeline:
    """The model, or else the config, which is `tfidf` by default."""
    if config and model:
        raise ReprkitError("Give either --config or --model: a model holds its own config.")
    if no_check and not model:
        raise ReprkitError("--no-check is for a saved model. Give one with --model.")
    return load(model, check=not no_check) if model else Pipeline(config or "tfidf")


def _reading(description: str, *flags: str) -> Any:
    return typer.Option(*flags, help=description, rich_help_panel="Reading the corpus")


def _open(
    corpus: Annotated[
        list[str],
        typer.Argument(help="Files, a folder, a glob, `-` for standard input, or `example`."),
    ],
    text: Annotated[
        list[str] | None,
        _reading("A column of texts, by name or position. May be repeated."),
    ] = None,
    label: Annotated[
        list[str] | None, _reading("The column of labels. Repeat it for columns of 0 and 1.")
    ] = None,
    label_separator: Annotated[str | None, _reading("What joins the classes in a label.")] = None,
    split: Annotated[str | None, _reading("The column that says train or test.")] = None,
    id: Annotated[str | None, _reading("The column of document ids.")] = None,
    group: Annotated[str | None, _reading("A column whose equal rows stay in one fold.")] = None,
    encoding: Annotated[str | None, _reading("Such as cp1252, if it is not UTF-8.")] = None,
    format: Annotated[str | None, _reading("Such as csv, if the name does not tell.")] = None,
    header: Annotated[bool | None, _reading("Whether a row names the columns.")] = None,
    separator: Annotated[str | None, _reading("What separates cells, if it is unclear.")] = None,
    sheet: Annotated[str | None, _reading("The sheet of a workbook.")] = None,
) -> CorpusStream:
    options = locals().copy()
    del options["corpus"]
    if corpus == ["example"] and not Path("example").exists():
        corpus = [str(resources.files("reprkit_configs") / "example.csv")]
    return open_corpus(corpus[0] if len(corpus) == 1 else corpus, **options)


def announced(stream: CorpusStream) -> CorpusStream:
    """Have a stream say how it was read, on standard error, once it has been."""
    said: list[str] = []

    def say(description: str, notes: list[str]) -> None:
        if not said:
            said.extend([f"Read {description}", *(f"Note: {printable(note)}" for note in notes)])
            print(*said, sep="\n", file=sys.stderr)

    stream.on_read = say
    return stream


def reads_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the CORPUS argument and its options, in place of its first parameter."""
    reading = inspect.signature(_open).parameters

    @functools.wraps(command)
    def with_corpus(**given: Any) -> None:
        command(announced(_open(**{name: given.pop(name) for name in reading})), **given)

    _, *own = inspect.signature(command).parameters.values()
    return _taking(with_corpus, [*reading.values(), *own])


def overridable(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command `--set`, which changes its `config`, or else this default one."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_overrides(overrides: list[str] | None, **given: Any) -> None:
            if overrides and given.get("model"):
                raise ReprkitError("--set changes a config, and a saved model is fitted already.")
            if overrides:
                config, values = given["config"] or default, read_overrides(overrides)
                changed = [overridden(one, values) for one in listed(config)]
                given["config"] = changed if takes_several else changed[0]
            command(**given)

        own = inspect.signature(command).parameters
        takes_several = own["config"].annotation is Configs
        added = own["config"].replace(name="overrides", annotation=Overrides)
        return _taking(with_overrides, [*own.values(), added])

    return decorate


def _taking(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """Have Typer see these parameters."""
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command
