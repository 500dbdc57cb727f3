"""The test score of the representation that a sweep chooses on each training part.

python -m benchmarks.accuracy CORPORA SWEEP NAME...
"""

import sys
import time
from pathlib import Path

from benchmarks.harness.report import print_cells
from reprkit import compare


def run(corpora, sweep, *names):
    print("| Corpus | Chosen | Cross-validated | Test | Time |\n|---|---|--:|--:|--:|")
    for name in names:
        start = time.perf_counter()
        result = compare(Path(corpora, f"{name}.jsonl.gz"), sweep)
        best, metric = result.entries[0], result.metric
        scores = (f"{100 * score:.2f}" for score in (best.cv[metric].mean, best.test[metric]))
        seconds = f"{time.perf_counter() - start:.0f} s"
        print_cells(name, f"`{best.name}`, {best.setting}", *scores, seconds)


if __name__ == "__main__":
    run(*sys.argv[1:])
