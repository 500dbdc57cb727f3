"""Word vectors with gensim, and a text encoder on ONNX Runtime."""

import numpy as np

EPOCHS, THREADS = 2, 2
_BATCH = 8


def min_count(sample):
    """The usual 5 would leave nothing of one document."""
    return 5 if len(sample.texts) > 100 else 1


def word2vec(sample, **options):
    from gensim.models import Word2Vec

    return _train(Word2Vec, sample, **options)


def fasttext(sample, **options):
    from gensim.models import FastText

    # Filling the usual two million buckets would be most of the work on a small sample.
    buckets = min(2_000_000, 10 * sum(map(len, sample.texts)))
    return _train(FastText, sample, bucket=buckets, **options)


def _train(model, sample, **options):
    """gensim is fastest from a file, even counting the time to write it."""
    file = sample.folder / "tokens.txt"
    file.write_text("\n".join(sample.texts), "utf-8")
    settings = {"epochs": EPOCHS, "workers": THREADS, "min_count": min_count(sample)}
    return model(corpus_file=str(file), **settings, **options).wv


def load_vectors(file):
    from gensim.models import KeyedVectors

    return KeyedVectors.load_word2vec_format(file, binary=True)


def gensim_means(sample):
    vectors = load_vectors(sample.folder / "vectors.bin")

    def mean(text):
        return vectors.get_mean_vector(text.split() or [""], pre_normalize=False)

    return lambda sample: np.array(list(map(mean, sample.texts)))


def numpy_means(sample):
    vectors = load_vectors(sample.folder / "vectors.bin")

    def mean(text):
        rows = _rows(vectors, text)
        return vectors.vectors[rows].sum(axis=0) / max(len(rows), 1)

    return lambda sample: np.array(list(map(mean, sample.texts)))


def _rows(vectors, text):
    return list(map(vectors.key_to_index.get, text.split()))
