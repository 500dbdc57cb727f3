import itertools
import random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer

import reprkit
from reprkit import from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

TRAIN = [
    "The cat sat on the mat. The cat slept, and THE dog didn't!",
    "Café naïve cafe\u0301 ﬁne Straße İstanbul ΟΔΟΣ ㎏ ½ the",
    "the dog  barked\n\nat a cat\tand a bird_2 3.14",
    "東京に行きました。 バス й कि the 👍",
    "a dog, a dog, a dog and the Cat",
    "the",
    "the fire system\u00a0is on\x1cthe mat \n",
]
NEW = ["The unseen cat and the café", "", " ", "x", "dog dog dog. Cat"]
SHARED = {
    "lowercase": [True, False],
    "strip_accents": [None, "unicode", "ascii"],
    "stop_words": [None, "english", ["The", "cat", " dog"]],
    "token_pattern": [r"(?u)\b\w\w+\b", r"\b\w+\b", r"\S+", r"(\w)\w*", r"(?=(\w\w))", r"\w+ ?"],
    "ngram_range": [(1, 1), (1, 2), (2, 3), (4, 5)],
    "analyzer": ["word", "char_wb", "char"],
    "min_df": [1, 2, 0.0, 0.25, 1.0],
    "max_df": [1.0, 3, 0.6],
    "max_features": [None, 4, 15],
    "vocabulary": [None, ["the", "cat", "at", "absent"], {"dog": 1, "t": 0}, {"he", "cat"}],
    "binary": [False, True],
    "dtype": [np.float64, np.float32, np.int64, np.int32, np.uint8],
}
WEIGHTS = {
    "norm": ["l2", "l1", None],
    "use_idf": [True, False],
    "smooth_idf": [True, False],
    "sublinear_tf": [False, True],
}


def vectorizers():
    """Each value alone, and seeded combinations."""
    chance = random.Random(0)
    for kind, grid in ((CountVectorizer, SHARED), (TfidfVectorizer, SHARED | WEIGHTS)):
        yield from (kind(**{name: value}) for name in grid for value in grid[name])
        for _ in range(150):
            yield kind(**{n: chance.choice(grid[n]) for n in grid if chance.random() < 0.45})


def assert_same(ours, theirs):
    assert ours.dtype == theirs.dtype
    tolerance = 1e-5 if ours.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(ours.toarray(), theirs.toarray(), rtol=tolerance)


def with_our_ties(vectorizer):
    """The vectorizer with the terms at the `max_features` cut chosen by our rule."""
    if not vectorizer.max_features or vectorizer.vocabulary:
        return vectorizer
    settings = {name: getattr(vectorizer, name) for name in SHARED}
    counter = CountVectorizer(**settings | {"max_features": None, "dtype": np.int64})
    counts = np.ravel(counter.fit_transform(TRAIN).sum(0))
    ranked = sorted(zip(-counts, counter.get_feature_names_out(), strict=True))
    terms = sorted(term for _, term in ranked[: vectorizer.max_features])
    return clone(vectorizer).set_params(vocabulary=terms).fit(TRAIN)


def test_equal_output_over_a_grid():
    compared = 0
    for vectorizer in vectorizers():
        print(vectorizer)
        try:
            fitted = clone(vectorizer).fit(TRAIN)
        except ValueError:  # no term is left
            with pytest.raises(reprkit.ReprkitError):
                from_sklearn(vectorizer).fit(TRAIN)
            continue
        pairs = [(from_sklearn(fitted), fitted)]
        pairs += [(from_sklearn(vectorizer).fit(TRAIN), with_our_ties(fitted))]
        for (ours, theirs), texts in itertools.product(pairs, [TRAIN, NEW]):
            assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())
            if np.isfinite(getattr(theirs, "idf_", 0)).all():
                assert_same(ours.transform(texts), theirs.transform(texts))
                compared += 1
    assert compared > 1200


def test_a_fitted_one_keeps_its_idf_through_saving(tmp_path):
    vectorizer = TfidfVectorizer(stop_words="english", ngram_range=(1, 2)).fit(TRAIN)
    vectorizer.idf_ = np.linspace(1, 9, len(vectorizer.idf_))
    from_sklearn(vectorizer).save(tmp_path / "model")
    assert_same(reprkit.load(tmp_path / "model").transform(NEW), vectorizer.transform(NEW))


def test_fitting_again_learns_a_new_vocabulary():
    pipeline = from_sklearn(TfidfVectorizer().fit(TRAIN))
    assert_same(clone(pipeline).fit_transform(NEW), TfidfVectorizer().fit_transform(NEW))


def test_split_and_bool():
    vectorizer = CountVectorizer(tokenizer=str.split, token_pattern=None, dtype=bool)
    ours, theirs = from_sklearn(vectorizer).fit_transform(TRAIN), vectorizer.fit_transform(TRAIN)
    assert ours.dtype == bool
    assert (ours != theirs).nnz == 0


def test_a_count_too_large_for_its_type_is_an_error():
    with pytest.raises(reprkit.InputError, match="uint8 cannot hold the value 300"):
        from_sklearn(CountVectorizer(dtype=np.uint8)).fit_transform(["cat " * 300])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tokenizer", list),
        ("preprocessor", str.upper),
        ("analyzer", list),
        ("strip_accents", str.upper),
        ("input", "filename"),
        ("encoding", "latin-1"),
        ("encoding", "nope"),
        ("stop_words", "french"),
        ("decode_error", "ignore"),
        ("token_pattern", r"\w*"),
        ("token_pattern", r"(a)|b"),
        ("token_pattern", r"(a)?b"),
        ("token_pattern", "("),
        ("token_pattern", None),
        ("max_df", 1),
        ("ngram_range", (0, 2)),
        ("dtype", np.complex128),
        ("vocabulary", {"a": 0, "b": 2}),
    ],
)
def test_refuses_by_name(name, value):
    with pytest.raises(reprkit.ConfigError, match=name):
        from_sklearn(CountVectorizer(**{name: value}))


def test_refuses_other_classes():
    class Stemming(TfidfVectorizer):
        def build_analyzer(self):
            return list

    with pytest.raises(reprkit.ConfigError, match="build_analyzer"):
        from_sklearn(Stemming())
    with pytest.raises(reprkit.ConfigError, match="HashingVectorizer"):
        from_sklearn(HashingVectorizer())
