"""The time and the peak of a new Python process.

A process's peak starts from its parent's size, so this file, which is small, runs in between.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Finished(NamedTuple):
    seconds: float
    peak: float  # in MB
    printed: str


def run_python(arguments, folder, **environment):
    line = [sys.executable, "-I", "-S", __file__, *map(str, arguments)]
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = os.environ | environment | {"PYTHONPATH": path}
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"python {' '.join(map(str, arguments))} failed:\n{done.stderr}")
    return Finished(*json.loads(done.stdout))


def _launch(arguments):
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, *arguments], encoding="utf-8")
    seconds = time.perf_counter() - start
    import resource  # which Windows lacks

    return Finished(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, printed)


if __name__ == "__main__":
    print(json.dumps(_launch(sys.argv[1:])))
