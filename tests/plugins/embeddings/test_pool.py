from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import reprkit
from reprkit import InputError, Pipeline
from reprkit.testing import check_step

WORDS = list("abcdefg")
RANDOM = np.random.default_rng(0)
TABLE = dict(zip(WORDS, RANDOM.normal(1, 2, (7, 19)).astype(np.float32), strict=True))
DOCUMENTS = [RANDOM.choice([*WORDS, "x"], size).tolist() for size in RANDOM.integers(1, 12, 40)]
DOCUMENTS += [[], ["x"]]
KNOWN = [[word for word in document if word in TABLE] for document in DOCUMENTS]


@pytest.fixture
def pooled(tmp_path):
    lines = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in TABLE.items()]
    (tmp_path / "table").write_text("".join(lines))

    def make(method, **options):
        steps = [{"vectors": {"path": tmp_path / "table"}}, {"pool": {"method": method}}]
        return Pipeline({"steps": steps}, **options)

    return make


def rows(function):
    return np.array([function(words) if words else np.zeros(19) for words in KNOWN])


def test_the_mean_is_gensims_and_needs_no_fit(pooled, gensim):
    peer = gensim.models.KeyedVectors(19)
    peer.add_vectors(WORDS, list(TABLE.values()))
    expected = rows(lambda words: peer.get_mean_vector(words, pre_normalize=False))
    np.testing.assert_allclose(pooled("mean").transform(DOCUMENTS), expected, atol=1e-5)


def test_the_maximum_passes_over_unknown_words(pooled):
    expected = rows(lambda words: np.max([TABLE[word] for word in words], axis=0))
    assert np.array_equal(pooled("max").transform(DOCUMENTS), expected)


def test_tfidf_weighs_as_scikit_learn_does(pooled):
    peer = TfidfVectorizer(analyzer=list, vocabulary=WORDS, norm="l1")
    expected = peer.fit_transform(DOCUMENTS) @ np.array(list(TABLE.values()))
    np.testing.assert_allclose(pooled("tfidf").fit_transform(DOCUMENTS), expected, atol=1e-5)


def test_sif_follows_the_paper(pooled):
    counts = Counter(word for document in DOCUMENTS for word in document)
    weights = {word: 1e-3 / (1e-3 + count / counts.total()) for word, count in counts.items()}
    means = rows(lambda words: np.mean([weights[word] * TABLE[word] for word in words], axis=0))
    common = np.linalg.svd(means)[2][0]
    expected = means - np.outer(means @ common, common)
    np.testing.assert_allclose(pooled("sif").fit_transform(DOCUMENTS), expected, atol=1e-7)


@pytest.mark.parametrize("method", ["mean", "max", "tfidf", "sif"])
def test_a_row_depends_on_neither_shards_nor_saving(pooled, method, tmp_path):
    whole = pooled(method).fit_transform(DOCUMENTS)
    pipeline = pooled(method, shard_size=10, threads=2).fit(DOCUMENTS)
    pipeline.save(tmp_path / "model")
    (tmp_path / "table").unlink()
    loaded = reprkit.load(tmp_path / "model")
    assert np.array_equal([loaded.transform([document])[0] for document in DOCUMENTS], whole)
    assert loaded.transform([]).shape == (0, 19)


@pytest.mark.parametrize(
    ("method", "same"),
    [("mean", ["frequency"]), ("max", ["binary"]), ("tfidf", [{"tfidf": {"norm": "l1"}}])],
)
def test_one_hot_rows_pool_into_a_bag_of_words(method, same):
    X = Pipeline({"steps": ["one_hot", {"pool": {"method": method}}]}).fit_transform(DOCUMENTS)
    expected = Pipeline({"steps": ["count", *same]}).fit_transform(DOCUMENTS)
    np.testing.assert_allclose(X.toarray(), expected.toarray())


def test_one_hot_rows_get_sifs_weights_and_stay_sparse():
    pipeline = Pipeline({"steps": ["one_hot", {"pool": {"method": "sif", "a": 0.25}}]})
    X = pipeline.fit(["a a a b"]).transform(["a b c", "c", ""])
    np.testing.assert_allclose(X.toarray(), [[0.25 / 2, 0.5 / 2], [0, 0], [0, 0]])
    assert pipeline.transform([""]).nnz == 0


@pytest.mark.parametrize("method", ["mean", "sif"])
def test_ids_are_refused(method):
    with pytest.raises(InputError, match="Integer ids cannot be pooled"):
        Pipeline({"steps": ["integer", {"pool": {"method": method}}]}).fit_transform(["a b"])


def test_a_union_pools_by_itself():
    branches = {"words": ["count"], "trained": [{"word2vec": {"dim": 2, "min_count": 1}}]}
    pipeline = Pipeline({"steps": [{"union": branches}]}).fit(["a b"])
    names = ["words:a", "words:b", "trained:dim0", "trained:dim1"]
    assert pipeline.get_feature_names_out().tolist() == names


@pytest.mark.parametrize("before", ["one_hot", {"fasttext": {"dim": 8}}])
@pytest.mark.parametrize("method", ["mean", "max", "tfidf", "sif"])
def test_conformance(method, before):
    check_step({"pool": {"method": method}}, before=[before])
