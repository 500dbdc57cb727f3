"""Tables and progress bars."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from reprkit.display import printable
from reprkit.running import Watcher

LOG_SECONDS = 3


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], left: int = 1) -> None:
    """The first `left` columns are aligned left. No cell is read as markup or terminal codes."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def plain(cell: Any) -> Text:
        return Text("\n".join(map(printable, str(cell).split("\n"))))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        table.add_column(plain(name), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    Console().print(table)


@contextlib.contextmanager
def pass_bars() -> Iterator[Watcher | None]:
    """A bar per pass, on a terminal. The first pass tells the later ones their total."""
    if not sys.stderr.isatty():
        yield None
        return
    with _bars("{task.completed:,} documents") as bars:

        def watch(stage: str, done: int) -> None:
            tasks = bars.tasks
            if not tasks or tasks[-1].description != stage or tasks[-1].finished:
                total = tasks[0].completed if tasks else None
                if tasks:
                    bars.update(tasks[0].id, total=total)
                bars.add_task(stage, total=total)
            bars.advance(bars.task_ids[-1], done)

        yield watch


@contextlib.contextmanager
def comparison_bar() -> Iterator[Callable[[int, int], None]]:
    """To be told how many folds are done, and of how many. A log gets a line now and then."""
    if not sys.stderr.isatty():
        start = said = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal said
            if (now := time.monotonic()) - said >= LOG_SECONDS:
                said = now
                print(f"Scored {done} of {total} folds, after {now - start:.0f} s", file=sys.stderr)

        yield log
        return
    with _bars("{task.percentage:.0f}%") as bars:
        bar = bars.add_task("comparing", total=None)
        yield lambda done, total: bars.update(bar, completed=done, total=total)


def _bars(count: str) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), count, TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True)
