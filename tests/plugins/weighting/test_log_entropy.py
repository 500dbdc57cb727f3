import pytest
from numpy.testing import assert_allclose

from reprkit import Pipeline


@pytest.mark.parametrize("norm", ["l2", "none"])
def test_equals_gensim(encode, documents, gensim_matrix, norm, gensim):
    expected = gensim_matrix(
        lambda _, bags: gensim.models.LogEntropyModel(bags, normalize=norm == "l2")
    )
    assert_allclose(encode(documents, {"log_entropy": {"norm": norm}}), expected)


def test_a_term_in_no_document_weighs_nothing():
    pipeline = Pipeline({"steps": [{"count": {"vocabulary": ["a", "b"]}}, "log_entropy"]})
    assert pipeline.fit(["a"]).transform(["a b"]).toarray().tolist() == [[1, 0]]
