import pickle

import numpy as np
import pytest

from reprkit import Matrix, Pipeline, Tokens


def plain(batch):
    return [
        (item.toarray() if hasattr(item, "toarray") else np.array(item)).tolist() for item in batch
    ]


@pytest.mark.parametrize("step", ["lowercase", "tokenize", "integer", "one_hot", "count"])
def test_take_and_concat_keep_each_document(mixed_texts, step):
    texts = mixed_texts[:12]
    batches = [s.batch for s in Pipeline({"steps": [step]}, shard_size=300).stream(texts, fit=True)]
    documents = [document for batch in batches for document in plain(batch)]
    assert len(batches) > 2
    whole = type(batches[0]).concat(batches)
    assert plain(whole) == documents
    for rows in [7, 0, 7, 11], []:
        taken = whole.take(np.array(rows, int))
        assert taken.validation_error() is None
        assert plain(taken) == [documents[row] for row in rows]


def test_types_are_mapped_once_each_and_merged():
    seen = []
    tokens = Tokens.from_lists([["ab", "ac", "x", "ab"], []])
    mapped = tokens.map_types(lambda token: seen.append(token) or token[:-1])
    assert (seen, mapped, mapped.types) == (["ab", "ac", "x"], [["a", "a", "a"], []], ["a"])
    assert tokens.split_types(list) == [list("abacxab"), []]


def test_dense_and_sparse_side_by_side():
    dense = Matrix.of([[1.0, 0.0], [3.0, 4.0]], ["a", "b"])
    sparse = Matrix.from_dicts([{"d": 5, "unknown": 1}, {}], ["c", "d"])
    names = dense.names.concat([dense.names, sparse.names])
    mixed = Matrix.side_by_side([dense, sparse], names).values
    assert mixed.toarray().tolist() == [[1, 0, 0, 5], [3, 4, 0, 0]]
    assert Matrix.side_by_side([dense, dense], names).values.tolist() == [
        [1, 0, 1, 0],
        [3, 4, 3, 4],
    ]


@pytest.mark.parametrize("value", [3, 256, 2**40, -1, 0.5])
def test_a_matrix_pickles_exactly(value):
    matrix = Matrix.of([[value, 0]], ["a", "b"])
    data = pickle.loads(pickle.dumps(matrix)).data
    assert (data.tolist(), data.dtype) == ([value, 0], matrix.data.dtype)


def test_each_scipy_matrix_is_its_own():
    pipeline = Pipeline("count").fit(["a b c"])
    first = pipeline.transform(["c a"])
    first.sort_indices()
    second = pipeline.transform(["c b"])
    second.check_format()
    assert (first.has_sorted_indices, second.has_sorted_indices) == (True, False)
    assert second.toarray().tolist() == [[0, 1, 1]]
