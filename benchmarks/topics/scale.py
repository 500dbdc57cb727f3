"""Memory and time as a corpus grows, under a feature cap, and on a Dask cluster."""

import gzip
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import reprkit
from benchmarks.corpora import ALL, REVIEWS
from benchmarks.harness.process import run_python
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.report import print_cells
from benchmarks.harness.sides import Call, Side
from benchmarks.ours import WORDS

COPIES = 20
CLUSTER_FILES = 4


class OnCluster(Side):
    """Both sides read the same files on two workers, and bring the matrix to the client."""

    def __init__(self, function):
        self.function = function

    def measure(self, sample, runs):
        from distributed import Client, LocalCluster

        places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, **places) as workers,
            Client(workers) as client,
        ):
            # The first run warms the workers up.
            return Call(partial(self.function, client)).measure(sample, runs=2)


def in_several_files(sample):
    content = gzip.decompress(sample.write().read_bytes())
    for number in range(CLUSTER_FILES):
        (sample.folder / f"part-{number}.jsonl").write_bytes(content)
    return sample.with_texts(sample.texts * CLUSTER_FILES)


def counted(client, sample, config="count"):
    corpus = reprkit.open_corpus(sample.folder / "part-*.jsonl")
    return reprkit.Pipeline(config).fit_transform(corpus, client=client)


def hashed(_, sample):
    import dask.bag
    from scipy.sparse import vstack
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(alternate_sign=False, norm=None)
    texts = dask.bag.read_text(str(sample.folder / "part-*.jsonl")).map(json.loads).pluck("text")
    return vstack(texts.map_partitions(lambda some: [hashing.transform(some)]).compute())


def same_lengths(ours, theirs):
    return np.array_equal(ours.sum(axis=1), theirs.sum(axis=1))


def on_cluster(name, config, agree):
    ours = OnCluster(partial(counted, config=config))
    peer = Peer("HashingVectorizer on a bag", BAG, agree)
    work = f"{name} on two Dask workers, {CLUSTER_FILES} copies"
    return Race(work, ours, [peer], [REVIEWS], [ALL], in_several_files)


BAG = OnCluster(hashed)
RACES = [
    on_cluster("count of scikit-learn's words", {"steps": [*WORDS, "count"]}, same_lengths),
    on_cluster("count", "count", None),
]


def print_tables(corpora):
    content = gzip.decompress(REVIEWS.file(corpora).read_bytes())
    print("\n| Work, on imdb | Measured | Against | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        file = Path(name, "imdb.jsonl")
        file.write_bytes(content)
        streaming(content, file.parent)
        feature_cap(file)


def streaming(content, folder):
    def encode(copies):
        with (folder / "big.jsonl").open("wb") as file:
            file.writelines([content] * copies)
        finished = run_python(["-m", "reprkit", "encode", "big.jsonl", "-o", "big.parquet"], folder)
        assert pq.read_metadata(folder / "big.parquet").num_rows == copies * content.count(b"\n")
        (folder / "big.parquet").unlink()
        return finished

    encode(1)  # so that no run below compiles
    tenth, whole = encode(COPIES // 10), encode(COPIES)
    work = f"`encode` to Parquet, {COPIES * len(content) / 1e9:.2f} GB against a tenth"
    compare(f"{work}: peak", whole.peak, tenth.peak, "MB")
    compare(f"{work}: time", whole.seconds, tenth.seconds, "s")


def feature_cap(file):
    def peak(read, limits):
        config = {"steps": ["lowercase", {"ngrams": {"max": 3}}, {"count": limits}]}
        script = f"import reprkit; reprkit.Pipeline({config}).fit(reprkit.{read}({file.name!r}))"
        return run_python(["-c", script], file.parent).peak

    for source, read in {"a stream": "open_corpus", "a list": "read_corpus"}.items():
        unpruned = peak(read, {})
        for name, value in {"min_df": 2, "max_features": 50_000}.items():
            work = f"`fit` 1-3-grams on {source}, `{name}: {value}` against no cap: peak"
            compare(work, peak(read, {name: value}), unpruned, "MB")


def compare(work, measured, against, unit):
    ratio = measured / against
    print_cells(work, f"{measured:,.1f} {unit}", f"{against:,.1f} {unit}", f"{ratio:.2f}x")
