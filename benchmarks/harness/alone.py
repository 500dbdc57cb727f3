"""python -m benchmarks.harness.alone SIDE CORPUS: one side, loading only what it needs."""

import pickle
import sys
from pathlib import Path

from benchmarks.corpora import Sample, read_texts

if __name__ == "__main__":
    side, corpus = map(Path, sys.argv[1:])
    pickle.loads(side.read_bytes()).result(Sample(read_texts(corpus)))
