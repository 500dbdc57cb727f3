"""From a file to lists of texts and labels."""

from functools import partial
from operator import eq

import pandas as pd

import reprkit
from benchmarks.corpora import ALL
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call

FORMATS = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), partial(pd.read_csv, na_filter=False)),
    "jsonl.gz": (
        partial(pd.DataFrame.to_json, orient="records", lines=True),
        partial(pd.read_json, lines=True, dtype=False),
    ),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
}


def race(suffix, write, read):
    name = f"table.{suffix}"

    def saved(sample):
        write(pd.DataFrame({"text": sample.texts, "label": sample.labels}), sample.folder / name)
        return sample

    def ours(sample):
        corpus = reprkit.read_corpus(sample.folder / name)
        return corpus.texts, corpus.labels

    def theirs(sample):
        table = read(sample.folder / name)
        return table["text"].tolist(), table["label"].tolist()

    peer = Peer("pandas", Call(theirs), eq)
    return Race(f"read {suffix}", Call(ours), [peer], sizes=[ALL], setup=saved)


RACES = [race(suffix, *functions) for suffix, functions in FORMATS.items()]
