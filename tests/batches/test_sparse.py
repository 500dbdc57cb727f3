import numpy as np
import pytest
import scipy.sparse
import sklearn

from reprkit.batches import sparse

DENSE = [[2, 0, 1], [0, 0, 0], [0, 3, 0]]


def rows(indices=(2, 0, 1)):
    return sparse.csr(np.array([1.0, 2, 3]), np.array(indices), np.array([0, 2, 2, 3]), 3)


def test_rows_behave_as_if_scipy_had_built_them():
    first = rows()
    first.check_format()
    assert not first.has_sorted_indices
    first.sum_duplicates()
    assert first.toarray().tolist() == DENSE
    assert (first @ first.T).toarray().tolist() == (np.array(DENSE) @ np.transpose(DENSE)).tolist()
    assert not rows().has_canonical_format  # what SciPy notes of one is not shared with the next
    assert rows((0, 2, 1)).has_canonical_format


@pytest.mark.parametrize(("version", "expected"), [("1.18.1", "matrix"), ("2.0.0", "array")])
def test_the_type_is_a_matrix_until_scipy_deprecates_it(monkeypatch, version, expected):
    monkeypatch.setattr(scipy, "__version__", version)
    monkeypatch.setattr(sparse, "_empty", sparse._empty.__wrapped__)
    assert type(rows()).__name__ == f"csr_{expected}"


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="an older scikit-learn")
def test_scikit_learns_setting_is_followed():
    usual = type(rows())
    with sklearn.config_context(sparse_interface="sparray"):
        assert type(rows()) is scipy.sparse.csr_array
        assert rows().toarray().tolist() == DENSE
    assert type(rows()) is usual
