"""The application that the commands join."""

from collections import Counter
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from reprkit.discovery import load_plugin
from reprkit.errors import ReprkitError


class _Commands(TyperGroup):
    """Gives every command the `--plugin` option too, and refuses an option that is repeated."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for command in self.commands.values():
            command.params += [option for option in self.params if option.name == "plugin"]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:  # Click would keep the last, without a word
            lenient = command.context_class(command, resilient_parsing=True)
            _, _, given = command.make_parser(lenient).parse_args(list(rest))
            for option, count in Counter(given).items():
                if count > 1 and not option.multiple:
                    raise ReprkitError(f"{option.opts[0]} is given {count} times. Give it once.")
        return name, command, rest


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode="markdown",
    epilog="Try: `reprkit encode example -c tfidf`",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"reprkit {metadata.version('reprkit')}")
        raise typer.Exit


def _load_plugins(paths: list[Path] | None) -> None:
    for path in paths or []:
        load_plugin(path)


@app.callback()
def reprkit(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    plugin: Annotated[
        list[Path] | None,
        typer.Option(
            callback=_load_plugins,
            expose_value=False,
            is_eager=True,
            metavar="FILE",
            help="A Python file that adds steps or formats. May be repeated.",
        ),
    ] = None,
) -> None:
    """Turn text into numbers, and find the representation that suits your corpus."""
