"""Training, loading and pooling word vectors beside gensim, and a transformer beside a script.

The folder of corpora also holds `wordsim353.tsv`, `simlex999.txt` and `questions-words.txt`, under
`vectors/`.
"""

from functools import partial

import numpy as np

from benchmarks.corpora import MESSAGES, NEWS, Corpus
from benchmarks.harness.agreement import same_items, same_matrix
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Prepared
from benchmarks.ours import SPLIT, Chain, Fitted
from benchmarks.peers import embeddings as peers
from benchmarks.peers.embeddings import EPOCHS, THREADS
from reprkit import WordVectors

UNLABELLED = Corpus("imdb-unsup")
CORPORA = [UNLABELLED, MESSAGES]
MOST_LOST = 0.02  # of gensim's scores for similarity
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


def shortened(sample):
    """reprkit would cut a longer text into windows, and the script has none."""
    return sample.with_texts([text[:500] for text in sample.texts if text[:500].strip()])


def close_means(ours, theirs):
    return same_matrix(ours, theirs, within=1e-4)


def same_words(ours, theirs):
    return set(ours) == set(theirs.index_to_key)


def same_vectors(ours, result):
    table, documents = result
    return same_items(ours, documents, lambda mine, rows: np.array_equal(mine, table[rows]))


def quality(ours, theirs, sample, most_lost=MOST_LOST):
    from gensim.models import KeyedVectors

    if sample.megabytes < 10:  # too little to learn from
        return ""
    keyed = KeyedVectors(ours.matrix.shape[1])
    keyed.add_vectors(list(ours), ours.matrix)
    found, expected = (scores(vectors, sample.corpora / "vectors") for vectors in (keyed, theirs))
    rows = zip(TESTS, found, expected, strict=True)
    note = ", ".join(f"{test} {mine:.3f} against {other:.3f}" for test, mine, other in rows)
    return note + " **missed**" * bool((found < expected - most_lost)[:2].any())


def scores(vectors, folder):
    files = folder / "wordsim353.tsv", folder / "simlex999.txt"
    similarities = [vectors.evaluate_word_pairs(str(file))[1][0] for file in files]
    analogies = vectors.evaluate_word_analogies(str(folder / "questions-words.txt"), 10_000)[0]
    return np.array([*similarities, analogies])


def training(name, ours, side, floor):
    peer = Peer("gensim", side, same_words, {UNLABELLED: floor}, note=quality)
    return Race(name, ours, [peer], CORPORA, setup=cleaned)


def glove(epochs):
    """gensim has no GloVe, so its skip-gram is shown for scale, without a floor."""
    note = partial(quality, most_lost=np.inf)
    peer = Peer("gensim's skip-gram", SKIP_GRAM, same_words, usual_floor=0, note=note)
    ours = Training("glove", threads=THREADS, epochs=epochs)
    return Race(f"glove, threads, {epochs} epochs", ours, [peer], CORPORA, setup=cleaned)


SKIP_GRAM = Remembered(partial(peers.word2vec, sg=1))
CBOW = {"threads": THREADS, "algorithm": "cbow"}

RACES = [
    training("word2vec, skip-gram, reproducible", Training("word2vec"), SKIP_GRAM, 2),
    training("word2vec, skip-gram, threads", Training("word2vec", threads=THREADS), SKIP_GRAM, 4),
    training("word2vec, CBOW, threads", Training("word2vec", **CBOW), Call(peers.word2vec), 2),
    training("fasttext, CBOW, threads", Training("fasttext", **CBOW), Call(peers.fasttext), 2),
    glove(EPOCHS),
    glove(15),  # its default
    Race(
        "vectors",
        Chain(SPLIT, load_vectors),
        [Peer("gensim", Call(peers.token_vectors), same_vectors)],
        CORPORA,
        setup=with_vectors,
    ),
    Race(
        "pool",
        Fitted(SPLIT, load_vectors, "pool"),
        [
            Peer("gensim", Prepared(peers.gensim_means), close_means, {UNLABELLED: 10}),
            Peer("NumPy", Prepared(peers.numpy_means), close_means),
        ],
        CORPORA,
        setup=with_vectors,
    ),
    Race(
        "transformer",
        Fitted({"transformer": {"model": peers.MODEL, "per": "document"}}),
        [Peer("ONNX Runtime", Prepared(peers.sentence_vectors), close_means)],
        [NEWS._replace(limit=200), MESSAGES._replace(limit=1000)],
        setup=shortened,
    ),
]
