"""Word vectors with gensim, and a text encoder on ONNX Runtime."""

import numpy as np

EPOCHS, THREADS = 2, 2
MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of the sentence-transformers model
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


def token_vectors(sample):
    """Like reprkit, it gives the table and each document's rows in it, and copies no vector."""
    vectors = load_vectors(sample.folder / "vectors.bin")
    return vectors.vectors, [_rows(vectors, text) for text in sample.texts]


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


def sentence_vectors(_):
    """As sentence-transformers does it: padded batches of texts of like length."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    network = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def means(documents):
        lengths = np.array(list(map(len, documents)))[:, None]
        mask = (np.arange(lengths.max()) < lengths).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask > 0] = np.concatenate(documents)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return (network.run(None, inputs)[0] * mask[..., None]).sum(axis=1) / lengths

    def encode(sample):
        encodings = tokenizer.encode_batch(sample.texts, padding=None, truncation=None)
        documents = [list(encoding.ids) for encoding in encodings]
        order = np.argsort(list(map(len, documents)))
        batches = np.split(order, range(_BATCH, len(order), _BATCH))
        found = np.vstack([means([documents[at] for at in batch]) for batch in batches])
        return found[np.argsort(order)]

    return encode
