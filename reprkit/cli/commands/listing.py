"""`reprkit steps`, `reprkit configs` and `reprkit schema`."""

import inspect
import json
import textwrap
from typing import Annotated

import typer

from reprkit.cli.app import app
from reprkit.cli.terminal import print_table
from reprkit.config import bundled_configs
from reprkit.config.schema import config_schema
from reprkit.discovery import registry
from reprkit.errors import ConfigError, PluginError, suggest
from reprkit.steps import Step, parameters_of, signature_of

StepName = Annotated[
    str | None,
    typer.Argument(help="A step to show.", autocompletion=lambda: sorted(registry().steps)),
]
ConfigName = Annotated[
    str | None,
    typer.Argument(help="A config to show.", autocompletion=lambda: list(bundled_configs())),
]


@app.command()
def steps(name: StepName = None) -> None:
    """List the installed steps, or show one with its parameters."""
    catalog = registry().steps
    if name is None:
        print_table(["step", "takes → gives", "what it does"], map(_row, sorted(catalog)), left=3)
        print("`reprkit steps NAME` shows a step's parameters.")
        return
    if name not in catalog:
        raise ConfigError(f"Unknown step '{name}'. {suggest(name, catalog)}")
    step = catalog[name]
    print(f"{name}: {_flow(step)}, from {' '.join(catalog.origin(name)).strip()}\n\n{_about(step)}")
    for key, parameter in parameters_of(step).items():
        default = (
            "required" if parameter.required else json.dumps(parameter.write(parameter.default))
        )
        print(f"\n  {key}: {default}")
        lines = f"{parameter.help} Takes {parameter.kind}.".strip()
        print(textwrap.indent(textwrap.fill(lines, 74), " " * 6))


@app.command()
def configs(name: ConfigName = None) -> None:
    """List the bundled configs, or print one to copy and change."""
    texts = {key: path.read_text("utf-8") for key, path in bundled_configs().items()}
    if name is None:
        rows = [(key, text.partition("\n")[0].lstrip("# ")) for key, text in texts.items()]
        print_table(["config", "what it gives"], rows, left=2)
    elif name in texts:
        print(texts[name], end="")
    else:
        raise ConfigError(f"Unknown config '{name}'. {suggest(name, texts)}")


@app.command()
def schema() -> None:
    """Print a JSON Schema of the installed steps, with which an editor completes configs.

    Save it as `reprkit.schema.json`, and begin each config with the line
    `# yaml-language-server: $schema=reprkit.schema.json`.
    """
    print(json.dumps(config_schema(), indent=1))


def _flow(step: type[Step]) -> str:
    return ", ".join(f"{a.__name__} → {b.__name__}" for a, b in signature_of(step).items())


def _about(step: type[Step]) -> str:
    return inspect.cleandoc(step.__doc__ or "")


def _row(name: str) -> tuple[str, str, str]:
    try:
        step = registry().steps[name]
        return name, _flow(step).replace(", ", "\n"), _about(step).partition("\n")[0]
    except PluginError as error:
        return name, "error", str(error)
