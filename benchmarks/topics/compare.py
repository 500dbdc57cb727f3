"""`compare` beside a scikit-learn script that does the same comparison with two jobs."""

import pickle

import numpy as np

import reprkit
from benchmarks.corpora import ALL, CORPUS_FILE, Corpus
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Prepared
from benchmarks.ours import SPLIT, WORDS
from benchmarks.peers import comparing as peers
from reprkit.experiments import compare
from reprkit.experiments.folds import cross_validate

COSTS = [0.03, 0.1, 0.3, 1, 3, 10]
SWEEP = {
    "name": "tfidf",
    "steps": ["$terms", "count", {"tfidf": {"tf": "$tf"}}],
    "matrix": {
        "terms": {
            "words": WORDS,
            "pairs": [*WORDS, "ngrams"],
            "letters": ["lowercase", SPLIT, "char_ngrams"],
        },
        "tf": peers.TFS,
    },
}


def with_plan(sample):
    """Write the corpus, and for the script the folds that `compare` will cut."""
    plan = cross_validate(reprkit.read_corpus(sample.write()), folds=5, seed=0)
    folds = [[plan.rows(parts) for parts in fold] for fold in plan.folds]
    test = plan.test and [plan.rows(parts) for parts in plan.test]
    arguments = list(plan.texts), plan.codes, folds, test, COSTS
    (sample.folder / "plan.pickle").write_bytes(pickle.dumps(arguments))
    return sample


def ours(sample):
    corpus = reprkit.read_corpus(sample.folder / CORPUS_FILE)
    return lambda _: compare(corpus, SWEEP, threads=2)


def script(sample):
    plan = peers.read_plan(sample.folder)
    peers.start_workers()
    return lambda _: peers.accuracies(*plan)


def gap(comparison, tables):
    """The largest difference in accuracy, at the script's costs nearest to reprkit's."""

    def theirs(entry):
        chosen = np.take(comparison.task.new_head().settings.values, entry.choices)
        nearest = abs(np.log(np.divide.outer(chosen, COSTS))).argmin(axis=1)
        return tables[entry.name][range(len(nearest)), nearest].mean()

    return max(abs(entry.cv["accuracy"].mean - theirs(entry)) for entry in comparison.entries)


def same_accuracies(comparison, tables):
    """Neither solver is exact, so they may be a point apart, or two documents in a tiny corpus."""
    return gap(comparison, tables) < max(0.01, 2.5 / len(comparison.plan.texts))


SCRIPT = Peer(
    "scikit-learn, 2 jobs",
    Prepared(script),
    same_accuracies,
    note=lambda comparison, tables, _: f"within {100 * gap(comparison, tables):.2f} points",
)
RACES = [
    Race(
        "compare 6 representations, 5 folds and the test part",
        Prepared(ours),
        [SCRIPT],
        [Corpus("mr"), Corpus("r8")],
        [ALL],
        with_plan,
    )
]
