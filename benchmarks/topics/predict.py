"""From strings to classes, beside scikit-learn's TF-IDF with LinearSVC. Fitting is not timed."""

import csv
import pickle

import numpy as np

import reprkit
from benchmarks.corpora import ALL, CORPUS_FILE, NEWS
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Prepared, Process
from benchmarks.ours import COUNTS, Command
from benchmarks.peers.predicting import MODEL, OUTPUT, fitted_classifier
from benchmarks.topics.vectorizers import SENTENCE

CONFIG = {"steps": [*COUNTS, "tfidf", {"classifier": {"setting": 1}}]}


def with_models(sample):
    """Both sides learn from every other document, so half of what they predict is new."""
    texts, labels = sample.texts[::2], sample.labels[::2]
    reprkit.Pipeline(CONFIG).fit(texts, labels).save(sample.folder / "ours.reprkit")
    (sample.folder / MODEL).write_bytes(pickle.dumps(fitted_classifier(texts, labels)))
    sample.write()
    return sample


def ours(sample):
    model = reprkit.load(sample.folder / "ours.reprkit")
    return lambda sample: model.predict(sample.texts)


def theirs(sample):
    model = pickle.loads((sample.folder / MODEL).read_bytes())
    return lambda sample: model.predict(sample.texts)


def same_classes(ours, theirs):
    """Neither solver is exact, so a near tie may fall either way."""
    return len(ours) == len(theirs) and np.mean(np.asarray(ours) == np.asarray(theirs)) >= 0.98


def same_files(ours, theirs):
    def predictions(file):
        with file.open(encoding="utf-8", newline="") as lines:
            return [row["prediction"] for row in csv.DictReader(lines)]

    csv.field_size_limit(1 << 30)
    return same_classes(predictions(ours.folder / "ours.csv"), predictions(theirs.folder / OUTPUT))


def in_memory(name, setup):
    peer = Peer("scikit-learn", Prepared(theirs), same_classes)
    return Race(name, Prepared(ours), [peer], [NEWS], [ALL], setup)


RACES = [
    in_memory("predict a sentence", lambda sample: with_models(sample).with_texts(SENTENCE)),
    in_memory("predict a corpus", with_models),
    Race(
        "reprkit predict",
        Command(f"predict {CORPUS_FILE} -m ours.reprkit -o ours.csv"),
        [Peer("scikit-learn", Process("-m benchmarks.peers.predicting"), same_files)],
        [NEWS],
        [ALL],
        with_models,
    ),
]
