"""A command's result as a table: in a file, or shortened in the terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from reprkit.cli.terminal import print_table
from reprkit.files import atomic_write, require_file
from reprkit.outputs import refuse_inputs
from reprkit.outputs.predictions import writer_for

SHOWN_ROWS, SHOWN_CHARACTERS = 200, 160

_FORMATS = "A file to write: .csv, .tsv, .jsonl or .parquet."
TableFile = Annotated[Path | None, typer.Option("--output", "-o", help=_FORMATS)]


def check_table(output: Path | None, inputs: list[Any]) -> None:
    if output:
        writer_for(output)
        require_file(output)
        refuse_inputs([output], inputs)


def write_table(output: Path, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    with atomic_write(output) as file:
        writer_for(output)([{name: [r[at] for r in rows] for at, name in enumerate(header)}], file)


def show_table(
    header: Sequence[str], rows: Sequence[Sequence[Any]], most: int = SHOWN_ROWS
) -> None:
    def short(cell: Any) -> str:
        text = f"{cell:.3f}" if isinstance(cell, float) else " ".join(str(cell or "").split())
        return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"

    print_table(header, [list(map(short, row)) for row in rows[:most]], left=len(header))
    if len(rows) > most:
        print(f"There are {len(rows) - most:,} more rows. Write them all with -o FILE.csv.")
