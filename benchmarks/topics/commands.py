"""Each command as a whole process, file to file, beside the script that does the same."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
from scipy import sparse

import reprkit
from benchmarks.corpora import ALL, CORPUS_FILE, LANGUAGES, MESSAGES, NEWS
from benchmarks.harness.agreement import same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Process
from benchmarks.ours import GRAPHS, KEYWORDS, WORDS, Command
from benchmarks.peers.embeddings import load_vectors
from benchmarks.peers.scripts import MODEL
from benchmarks.peers.vectorizers import fitted_tfidf
from benchmarks.topics.compare import SWEEP, with_plan

CONFIGS = {
    "graphs.yaml": {"steps": GRAPHS},
    "keywords.yaml": {"steps": KEYWORDS},
    "sweep.yaml": SWEEP,
    "experiment.yaml": {"corpus": CORPUS_FILE, "representations": [SWEEP], "folds": 5},
}
SENTENCE = "'The soup was hot, and the bread was fresh.'"


class FirstRun(Command):
    """With nothing compiled yet."""

    def measure(self, sample, runs):
        return self.once(sample, NUMBA_CACHE_DIR=str(sample.folder / "empty"))


class Creating(Command):
    """A command that will not write over the folder `out`, or would reuse what is in it."""

    def once(self, sample, **environment):
        shutil.rmtree(sample.folder / "out", ignore_errors=True)
        return super().once(sample, **environment)


def with_files(sample):
    sample.write()
    (sample.folder / "text.txt").write_text(sample.texts[0], "utf-8")
    for name, config in CONFIGS.items():
        (sample.folder / name).write_text(json.dumps(config))
    return sample


def with_folds(sample):
    return with_plan(with_files(sample))


def with_models(sample):
    reprkit.Pipeline("sklearn-tfidf").fit(sample.texts).save(sample.folder / "ours.reprkit")
    (sample.folder / MODEL).write_bytes(pickle.dumps(fitted_tfidf(sample.texts)))
    return with_files(sample)


def with_vectors(sample):
    steps = [*WORDS, {"word2vec": {"epochs": 1, "min_count": 1}}]
    pipeline = reprkit.Pipeline({"steps": steps}).fit(sample.texts)
    pipeline.save(sample.folder / "ours.reprkit")
    reprkit.WordVectors(pipeline).export(sample.folder / "vectors.bin")
    load_vectors(sample.folder / "vectors.bin").save(str(sample.folder / "theirs.kv"))
    return sample


def same_npz(ours, theirs):
    return same_matrix(
        sparse.load_npz(ours.folder / "ours.npz"), sparse.load_npz(theirs.folder / "theirs.npz")
    )


def same_model(ours, theirs):
    mine = reprkit.load(ours.folder / "ours.reprkit")
    other = pickle.loads((theirs.folder / MODEL).read_bytes())
    every_word = [" ".join(other.vocabulary_)]
    return same_matrix(mine.transform(every_word), other.transform(every_word))


def same_graph(ours, theirs):
    def edges(file):
        graph = json.loads(file.read_bytes())
        return {(edge["source"], edge["target"], edge["weight"]) for edge in graph["edges"]}

    return edges(ours.folder / "ours.json") == edges(theirs.folder / "theirs.json")


def same_accuracies(ours, theirs):
    """reprkit chooses a cost for each fold, so it lies among the script's scores for the costs."""
    by_cost = json.loads(theirs.printed)
    entries = json.loads((ours.folder / "out/results.json").read_bytes())["representations"]
    scores = {entry["name"]: entry["cv"]["accuracy"] for entry in entries}
    return all(min(at) - 0.02 < scores[name] < max(at) + 0.02 for name, at in by_cost.items())


def same_vectors(ours, theirs):
    mine, other = load_vectors(ours.folder / "ours.bin"), load_vectors(theirs.folder / "theirs.bin")
    return len(mine) == len(other) and np.array_equal(mine[other.index_to_key], other.vectors)


def same_table(ours, theirs):
    files = ours.folder / "ours.csv", theirs.folder / "theirs.csv"
    mine, other = (file.read_text("utf-8").split() for file in files)
    return mine == other


def same_ending(ours, theirs):
    """reprkit may print a heading first, and align its columns."""
    words = theirs.printed.split()
    return bool(words) and ours.printed.split()[-len(words) :] == words


def script(library, line, agree, **options):
    return Peer(library, Process(f"-m benchmarks.peers.scripts {line}"), agree, **options)


def race(name, line, peer, corpora, kind=Command, setup=with_files, **options):
    return Race(name, kind(line), [peer], corpora, setup=setup, **options)


def on_vectors(line, peer_line, agree):
    peer = script("gensim", peer_line, agree)
    name = line.split()[0]
    return race(name, f"{line} -m ours.reprkit", peer, [NEWS], setup=with_vectors, sizes=[ALL])


def comparing(line):
    options = {"kind": Creating, "setup": with_folds, "sizes": [100, ALL]}
    peer = script("scikit-learn", "compare", same_accuracies)
    return race(line.split()[0], f"{line} -o out", peer, [MESSAGES], **options)


ENCODE = f"encode {CORPUS_FILE} -o ours.npz"
FITTING = f"{ENCODE} --learn-from-all"  # as the script does
ENCODER = script("scikit-learn", "encode", same_npz)
GRAPH = script("networkx", "graph", same_graph)

RACES = [
    race("encode -c sklearn-tfidf", f"{FITTING} -c sklearn-tfidf", ENCODER, LANGUAGES),
    race("encode -c tfidf", FITTING, replace(ENCODER, agree=None), [NEWS], sizes=[3, 100, ALL]),
    race(
        "encode, the first run", ENCODE, replace(ENCODER, agree=None), [NEWS], FirstRun, sizes=[3]
    ),
    race(
        "fit",
        f"fit {CORPUS_FILE} -c sklearn-tfidf -o ours.reprkit --learn-from-all",
        script("scikit-learn", "fit", same_model),
        [NEWS],
    ),
    race(
        "encode -m",
        f"{ENCODE} -m ours.reprkit",
        script("scikit-learn", "encode_with_model", same_npz),
        [NEWS],
        setup=with_models,
    ),
    race(
        "explain",
        f"explain {SENTENCE} -m ours.reprkit",
        script("scikit-learn", f"explain {SENTENCE}", None),
        [MESSAGES],
        setup=with_models,
        sizes=[ALL],
    ),
    comparing(f"compare {CORPUS_FILE} -c sweep.yaml"),
    comparing("run experiment.yaml"),
    race("graph", "graph text.txt -c graphs.yaml -o ours.json", GRAPH, [NEWS], sizes=[1]),
    race(
        "corpus-graph", f"corpus-graph {CORPUS_FILE} -c graphs.yaml -o ours.json", GRAPH, [MESSAGES]
    ),
    race(
        "keywords",
        f"keywords {CORPUS_FILE} -c keywords.yaml",
        script("networkx", "keywords", same_ending),
        [MESSAGES],
    ),
    on_vectors("nearest the", "nearest the", same_ending),
    on_vectors("similarity the of", "similarity the of", same_ending),
    on_vectors("export-vectors -o ours.bin", "export_vectors", same_vectors),
    race(
        "vocabulary",
        f"vocabulary {CORPUS_FILE} -c sklearn-tfidf -o ours.csv",
        script("scikit-learn", "vocabulary", same_table),
        [NEWS],
        sizes=[100, ALL],
    ),
    race(
        "cluster",
        f"cluster {CORPUS_FILE} -k 12",
        script("scikit-learn", "cluster", None),  # its stop words and its tokens are others
        [NEWS],
        sizes=[100, ALL],
    ),
]
