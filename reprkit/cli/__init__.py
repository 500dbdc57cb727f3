"""The `reprkit` command. Each module in `commands/` adds its commands to `app`."""

import atexit
import contextlib
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator

from reprkit.cli import commands
from reprkit.cli.app import app
from reprkit.errors import ReprkitError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


@contextlib.contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Unwind on SIGTERM as on Ctrl-C, which removes unfinished files. Then wait for no thread."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    handlers = {
        number: signal.signal(number, interrupt)
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            if received[0] != signal.SIGINT:
                signal.raise_signal(received[0])
            os._exit(128 + received[0])


@_stopping_on_signals()
def main() -> None:
    """Run the command line. A user's mistake ends in a message, not a traceback."""
    atexit.register(gc.freeze)  # or Python spends a tenth of a second on a last collection
    # Windows would write to a pipe or a file in a code page, which lacks most scripts.
    utf8 = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if utf8 else None, errors="backslashreplace")
    try:
        try:
            app(prog_name="reprkit")
        finally:
            print(end="", flush=True)
    except OSError as error:
        if os.environ.get("REPRKIT_TRACEBACK"):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python flushes again as it exits
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"Error: {error}")
    except (ReprkitError, MemoryError) as error:
        if os.environ.get("REPRKIT_TRACEBACK"):
            raise
        advice = "Memory ran out. Prune the vocabulary, or lower --threads."
        sys.exit(f"Error: {advice if isinstance(error, MemoryError) else error}")
