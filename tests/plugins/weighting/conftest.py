import numpy as np
import pytest

from reprkit import Pipeline


@pytest.fixture(scope="session")
def documents():
    """Seeded lists of tokens with Zipf's frequencies. Some are empty."""
    rng = np.random.default_rng(0)
    words = [f"{'é' * (rank % 4)}w{rank}" for rank in range(120)]
    shares = 1 / np.arange(1, 121)
    sizes = [0, *rng.integers(0, 40, 78), 0]
    return [rng.choice(words, size, p=shares / shares.sum()).tolist() for size in sizes]


@pytest.fixture(scope="session")
def encode():
    """The dense output of `count`, in alphabetical order, and then some steps."""

    def run(documents, *steps, labels=None, **count):
        chain = [{"count": {"order": "alphabetical"} | count}, *steps]
        return Pipeline({"steps": chain}).fit_transform(documents, labels).toarray()

    return run


@pytest.fixture(scope="session")
def gensim_matrix(documents, gensim):
    """The same from the gensim model that `build(dictionary, bags)` makes."""
    dictionary = gensim.corpora.Dictionary(documents)
    bags = [dictionary.doc2bow(document) for document in documents]
    order = [dictionary.token2id[word] for word in sorted(dictionary.token2id)]

    def run(build):
        model, dense = build(dictionary, bags), np.zeros((len(bags), len(dictionary)))
        for row, bag in enumerate(bags):
            for column, value in model[bag] if bag else []:
                dense[row, column] = value
        return dense[:, order]

    return run
