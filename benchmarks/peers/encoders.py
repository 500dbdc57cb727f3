"""sentence-transformers, on each of its back ends."""

import functools

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def sentence_vectors(_, backend):
    model = _loaded(backend)
    return lambda sample: model.encode(sample.texts)


@functools.cache
def _loaded(backend):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL, device="cpu", backend=backend)
    model.encode(["A first call may compile."])
    return model
