import pickle
import random

import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from reprkit import Pipeline, Tokens
from reprkit_plugins.counting.hashing import Hashing


@pytest.mark.parametrize("alternate_sign", [False, True])
@pytest.mark.parametrize("n_features", [1, 7, 1000, 2**20, 2**31 - 1])
def test_equals_scikit_learn(n_features, alternate_sign):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcé我👍", k=rng.randint(1, 20))) for _ in range(500)]
    documents = [rng.choices(words, k=size) for size in range(60)]
    options = {"n_features": n_features, "alternate_sign": alternate_sign}
    ours = Pipeline({"steps": [{"hashing": options}]}, shard_size=200).transform(documents)
    expected = HashingVectorizer(analyzer=list, norm=None, **options).transform(documents)
    expected.eliminate_zeros()
    assert ours.shape == expected.shape
    assert ours.nnz == expected.nnz
    assert dict(ours.todok()) == dict(expected.todok())


def test_the_bundled_config_is_the_hashing_vectorizer():
    texts = ["The cat sat on the mat", "", "Dogs bark"]
    difference = Pipeline("hashing").transform(texts) - HashingVectorizer().transform(texts)
    assert abs(difference).max() < 1e-15


def test_columns_are_named_by_number():
    pipeline = Pipeline({"steps": [{"hashing": {"n_features": 11}}]})
    assert list(pipeline.get_feature_names_out()) == [str(column) for column in range(11)]


def test_names_cost_nothing_until_they_are_read(peak_memory):
    Pipeline("hashing").transform(["a b", "c"])
    pipeline = Pipeline({"steps": [{"hashing": {"n_features": 5_000_000}}]}, shard_size=1)
    assert peak_memory(pipeline.transform, ["a b", "c"]) < 2_000_000
    names = Hashing().transform(Tokens.from_lists([["a"]])).names
    assert pickle.loads(pickle.dumps(names)) is names
