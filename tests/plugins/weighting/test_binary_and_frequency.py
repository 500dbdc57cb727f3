from reprkit import Matrix
from reprkit_plugins.weighting.binary import Binary


def test_binary(encode):
    assert encode([list("aab"), [], ["b"]], "binary").tolist() == [[1, 1], [0, 0], [0, 1]]
    assert Binary().transform(Matrix.of([[0.1, 0, -2]], "abc"))[0].tolist() == [1, 0, 0]


def test_frequency_counts_unknown_tokens_in_the_length(encode):
    weights = encode([list("aabx"), [], ["x"]], "frequency", vocabulary=["a", "b"])
    assert weights.tolist() == [[0.5, 0.25], [0, 0], [0, 0]]
