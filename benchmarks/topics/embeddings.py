"""Training and pooling word vectors, beside gensim.

The folder of corpora also holds `wordsim353.tsv`, `simlex999.txt` and `questions-words.txt`, under
`vectors/`.
"""

from functools import partial

import numpy as np

from benchmarks.corpora import MESSAGES, Corpus
from benchmarks.harness.agreement import same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Prepared
from benchmarks.ours import SPLIT, Chain, Fitted
from benchmarks.peers import embeddings as peers
from benchmarks.peers.embeddings import EPOCHS, THREADS
from reprkit import WordVectors

UNLABELLED = Corpus("imdb-unsup")
CORPORA = [UNLABELLED, MESSAGES]
TESTS = "WordSim-353", "SimLex-999", "analogies"


class Training(Chain):
    """Fits the pipeline, and gives its vectors."""

    def __init__(self, step, **parameters):
        def entry(sample):
            return {step: {"epochs": EPOCHS, "min_count": peers.min_count(sample)} | parameters}

        super().__init__(SPLIT, entry)

    def encode(self, sample):
        return WordVectors(self.pipeline(sample).fit(sample.texts))


class Remembered(Call):
    """A slow peer of several races, with a small result. It runs once on each sample."""

    def __init__(self, function):
        super().__init__(function)
        self.measures = {}

    def measure(self, sample, runs):
        key = hash(tuple(sample.texts))
        if key not in self.measures:
            self.measures[key] = super().measure(sample, runs)
        return self.measures[key]


def cleaned(sample):
    """Every side starts from words with spaces between them."""
    cleaning = Chain("strip_html", "lowercase", {"tokenize": {"sentences": False}})
    return sample.with_texts([" ".join(words) for words in cleaning.result(sample)])


def with_vectors(sample):
    sample = cleaned(sample)
    training = Training("word2vec", epochs=1, min_count=1, algorithm="cbow", threads=THREADS)
    training.result(sample).export(sample.folder / "vectors.bin")
    return sample


def load_vectors(sample):
    return {"vectors": {"path": str(sample.folder / "vectors.bin")}}


def close_means(ours, theirs):
    return same_matrix(ours, theirs, within=1e-4)


def same_words(ours, theirs):
    return set(ours) == set(theirs.index_to_key)


def quality(ours, theirs, sample):
    from gensim.models import KeyedVectors

    if sample.megabytes < 10:  # too little to learn from
        return ""
    keyed = KeyedVectors(ours.matrix.shape[1])
    keyed.add_vectors(list(ours), ours.matrix)
    found, expected = (scores(vectors, sample.corpora / "vectors") for vectors in (keyed, theirs))
    rows = zip(TESTS, found, expected, strict=True)
    return ", ".join(f"{test} {mine:.3f} against {other:.3f}" for test, mine, other in rows)


def scores(vectors, folder):
    files = folder / "wordsim353.tsv", folder / "simlex999.txt"
    similarities = [vectors.evaluate_word_pairs(str(file))[1][0] for file in files]
    analogies = vectors.evaluate_word_analogies(str(folder / "questions-words.txt"), 10_000)[0]
    return np.array([*similarities, analogies])


def training(name, ours, side):
    peer = Peer("gensim", side, same_words, note=quality)
    return Race(name, ours, [peer], CORPORA, setup=cleaned)


def glove(epochs):
    """gensim has no GloVe, so its skip-gram is shown for scale."""
    peer = Peer("gensim's skip-gram", SKIP_GRAM, same_words, note=quality)
    ours = Training("glove", threads=THREADS, epochs=epochs)
    return Race(f"glove, threads, {epochs} epochs", ours, [peer], CORPORA, setup=cleaned)


SKIP_GRAM = Remembered(partial(peers.word2vec, sg=1))
CBOW = {"threads": THREADS, "algorithm": "cbow"}

RACES = [
    training("word2vec, skip-gram, reproducible", Training("word2vec"), SKIP_GRAM),
    training("word2vec, skip-gram, threads", Training("word2vec", threads=THREADS), SKIP_GRAM),
    training("word2vec, CBOW, threads", Training("word2vec", **CBOW), Call(peers.word2vec)),
    training("fasttext, CBOW, threads", Training("fasttext", **CBOW), Call(peers.fasttext)),
    glove(EPOCHS),
    glove(15),  # its default
    Race(
        "the mean of word vectors",
        Fitted(SPLIT, load_vectors, "pool"),
        [
            Peer("gensim", Prepared(peers.gensim_means), close_means),
            Peer("NumPy", Prepared(peers.numpy_means), close_means),
        ],
        CORPORA,
        setup=with_vectors,
    ),
]
