"""The `reprkit` command. Each module in `commands/` adds its commands to `app`."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys

from reprkit.cli import commands
from reprkit.cli.app import app
from reprkit.errors import ReprkitError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    """Run the command line. A user's mistake ends in a message, not a traceback."""
    atexit.register(gc.freeze)  # or Python spends a tenth of a second on a last collection
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
