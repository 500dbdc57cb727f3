import gzip

import numpy as np
import pytest

from reprkit import InputError, Pipeline
from reprkit.vectors import WordVectors

WORDS = ["the", "été", "我们", "1990", "no\u00a0break"]
MATRIX = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)


def read(path, content=None, **parameters):
    if content is not None:
        path.write_bytes(content)
    return WordVectors(Pipeline({"steps": [{"vectors": {"path": path, **parameters}}]}))


@pytest.fixture(params=[{}, {"binary": True}, {"write_header": False}], ids=str)
def written(request, tmp_path, gensim):
    peer = gensim.models.KeyedVectors(7)
    peer.add_vectors(WORDS, MATRIX)
    peer.save_word2vec_format(str(tmp_path / "vectors"), **request.param)
    return tmp_path / "vectors"


def test_each_format_is_known_by_its_content(written):
    packed = written.with_suffix(".gz")
    for vectors in read(written), read(packed, gzip.compress(written.read_bytes())):
        assert list(vectors) == WORDS
        assert np.array_equal(vectors.matrix, MATRIX)
    assert list(read(written, max_features=2)) == WORDS[:2]


def test_a_file_cut_anywhere_is_an_error(written):
    whole = written.read_bytes()
    for size in range(len(whole)):
        # Without a header, whole lines make a whole file.
        if whole.startswith(b"5 7") or whole[size - 1 : size] != b"\n" or not size:
            with pytest.raises(InputError, match=written.name):
                read(written, whole[:size])
    with pytest.raises(InputError, match="cannot be read"):
        read(written.with_suffix(".gz"), gzip.compress(whole)[:-12])


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf2 2\r\na 1 2 \r\nb . c 3e0 -4\r\n\r\n",
        b"a\t1\t2\n\nb . c  3 -4.0\n",
        b"a 1 2\nb . c 3 -4\na 5 6\n",
    ],
)
def test_untidy_text_reads_like_clean_text(tmp_path, content):
    vectors = read(tmp_path / "v", content)
    assert (list(vectors), vectors.matrix.tolist()) == (["a", "b . c"], [[1, 2], [3, -4]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 3\n", "v:2: this is not a word followed by 2 numbers"),
        (b"a 1 2\nb 3 4 5\n", "v:2: this is not"),
        (b"1 2\na 1,5 2,5\n", "v:2: this is not"),
        (b"d\xe9j\xe0 1 2\nno\xebl 3 4\n", "v is not UTF-8: 2 words"),
        (b"1 2\na 1 2\nb 3 4\n", "holds 2 words, and its first line says 1"),
        (b"a 1 2\nb nan 4\n", "'b' holds NaN"),
        (b"\n", "holds no vectors"),
        (None, "cannot be read"),
    ],
)
def test_a_damaged_file_names_the_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "v", content)


@pytest.mark.parametrize("header", [b"", b"3 2\n"])
@pytest.mark.parametrize("word", ["茶茶".encode()[:-1], b"\xe9t\xe9", b"", b" "])
def test_one_broken_word_does_not_refuse_the_file(tmp_path, header, word):
    vectors = read(tmp_path / "v", header + b"a 1 2\n" + word + b" 3 4\nb 5 6\n")
    assert (vectors["a"].tolist(), vectors["b"].tolist()) == ([1, 2], [5, 6])


def test_a_fasttext_model_brings_its_subwords(tmp_path, gensim):
    peer = gensim.models.FastText([WORDS] * 9, vector_size=4, bucket=30, workers=1)
    path = tmp_path / "model.bin"
    gensim.models.fasttext.save_facebook_model(peer, str(path))
    vectors = read(path)
    assert list(vectors) == peer.wv.index_to_key
    for word in [*WORDS, "theme", "étés", "我"]:
        np.testing.assert_allclose(vectors[word], peer.wv[word], atol=1e-6)
    assert len(read(path, max_features=2)) == 2
    whole = path.read_bytes()
    for size in range(4, len(whole), 13):
        with pytest.raises(InputError, match="truncated"):
            read(path, whole[:size])
