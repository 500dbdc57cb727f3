from math import log
from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from reprkit import InputError, Matrix
from reprkit_plugins.weighting.term_frequency import Scheme, term_frequencies
from reprkit_plugins.weighting.tfidf import Tfidf

TEN = [["a", "z"]] * 2 + [["z"]] * 8
IDF_OF_TWO_IN_TEN = {
    "textbook": log(5),
    "sklearn": log(11 / 3) + 1,
    "unsmoothed": log(5) + 1,
    "spark": log(11 / 3),
    "keras": log(13 / 3),
    "plus_one": log(5.5),
    "probabilistic": log(4),
    "lucene": log(4.4),
    "robertson": log(3.4),
    "none": 1,
}


@pytest.mark.parametrize(
    ("tf", "expected"),
    {
        "raw": [4, 1],
        "boolean": [1, 1],
        "relative": [4 / 8, 1 / 8],
        "log1p": [log(5), log(2)],
        "sublinear": [1 + log(4), 1],
        "double_log": [1 + log(1 + log(4)), 1],
        "max": [1, 1 / 4],
        "augmented": [1, 5 / 8],
        "log_average": [(1 + log(4)) / (1 + log(2.5)), 1 / (1 + log(2.5))],
    }.items(),
)
@pytest.mark.parametrize(
    ("options", "idf"), [({"idf": "none", "norm": "none"}, 1), ({"dialect": "textbook"}, log(3))]
)
def test_tf_schemes(encode, tf, expected, options, idf):
    step = {"tfidf": {"tf": tf, **options}}
    weights = encode([[], list("aaaabxxx"), []], step, vocabulary=["a", "b", "c"])
    assert_allclose(weights / idf, [[0, 0, 0], [*expected, 0], [0, 0, 0]])


@pytest.mark.parametrize(("idf", "expected"), IDF_OF_TWO_IN_TEN.items())
def test_idf_formulas(encode, idf, expected):
    assert encode(TEN, {"tfidf": {"idf": idf, "norm": "none"}})[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("dialect", "expected"),
    {
        "textbook": [1.6094, 0],
        "sklearn": np.array([2.2993, 1]) / np.hypot(2.2993, 1),
        "gensim": [1, 0],
        "spark": [1.2993, 0],
        "keras": [1.4663, 0.6466],
        "quanteda": [0.6990, 0],
    }.items(),
)
def test_dialects(encode, dialect, expected):
    assert_allclose(encode(TEN, {"tfidf": {"dialect": dialect}})[0], expected, atol=1e-4)


def test_the_base_applies_to_both_factors(encode):
    step = {"tfidf": {"dialect": "textbook", "tf": "sublinear", "base": 2}}
    assert encode([["a"] * 8, ["b"], ["b"], ["b"]], step)[0, 0] == pytest.approx(4 * 2)


@pytest.mark.parametrize("norm", ["l2", "l1", None])
@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("sublinear", [True, False])
def test_equals_scikit_learn(encode, documents, norm, smooth, sublinear):
    peer = TfidfTransformer(norm=norm, smooth_idf=smooth, sublinear_tf=sublinear)
    options = {"tf": "sublinear" if sublinear else "raw", "norm": norm}
    ours = encode(documents, {"tfidf": options | {"idf": "sklearn" if smooth else "unsmoothed"}})
    assert_allclose(ours, peer.fit_transform(encode(documents)).toarray())


def test_equals_gensim(encode, documents, gensim_matrix, gensim):
    expected = gensim_matrix(lambda _, bags: gensim.models.TfidfModel(bags))
    assert_allclose(encode(documents, {"tfidf": {"dialect": "gensim"}}), expected)


@pytest.mark.parametrize("idf", IDF_OF_TWO_IN_TEN)
def test_a_term_in_no_document_has_a_finite_weight(idf):
    step = Tfidf(idf=idf, norm="none")
    step.learn(step.tally(Matrix.of(csr_matrix([[1, 0], [1, 0]]), "ab")))
    weight = step.transform(Matrix.of([[0, 1]], "ab"))[0][1]
    finite = {"sklearn": log(3) + 1, "spark": log(3), "keras": log(3), "none": 1}
    assert weight == pytest.approx((finite | {"lucene": log(6), "robertson": log(5)}).get(idf, 0))


@pytest.mark.parametrize("tf", get_args(Scheme))
def test_a_stored_zero_stays_zero_and_counts_toward_df(tf):
    matrix = Matrix.from_dicts([{"a": 0, "b": 2}, {"a": 3}, {"b": 0}, {}], "ab")
    step = Tfidf(dialect="textbook", tf=tf)
    step.learn(step.tally(matrix))
    assert_allclose(step.weights_, [log(2), log(2)])
    assert np.sign(step.transform(matrix).data).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("tf", get_args(Scheme))
def test_small_values_stay_positive_and_signs_are_kept(tf):
    weights = term_frequencies(Matrix.of([[0.01, 0.2, -0.2]], "abc"), tf)
    assert 0 < weights[0] <= weights[1] == -weights[2]


def test_below_one_sublinear_is_the_value_itself():
    assert term_frequencies(Matrix.of([[0.01, 1]], "ab"), "sublinear").tolist() == [0.01, 1]


def test_other_columns_than_those_learned_are_refused():
    step = Tfidf()
    step.learn(step.tally(Matrix.of([[1, 2]], "ab")))
    with pytest.raises(InputError, match="learned 2 features, and is given 3"):
        step.transform(Matrix.of([[1, 2, 3]], "abc"))
