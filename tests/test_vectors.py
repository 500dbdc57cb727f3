import numpy as np
import pytest

from reprkit import InputError, Pipeline, ReprkitError
from reprkit.vectors import WordVectors

WORDS = ["actor", "man", "woman", "movi", "été", *(f"w{index}" for index in range(40))]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)
TABLE = dict(zip(WORDS, MATRIX, strict=True))


@pytest.fixture
def peer(gensim):
    peer = gensim.models.KeyedVectors(6)
    peer.add_vectors(WORDS, MATRIX)
    return peer


@pytest.fixture
def config(tmp_path):
    lines = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in TABLE.items()]
    (tmp_path / "words.vec").write_text(f"{len(WORDS)} 6\n{''.join(lines)}", "utf-8")
    (tmp_path / "words.yaml").write_text("steps: [lowercase, stem, {vectors: {path: words.vec}}]")
    return tmp_path / "words.yaml"


@pytest.fixture
def vectors(config):
    return WordVectors(Pipeline(config))


def assert_same(ours, theirs):
    assert list(dict(ours)) == list(dict(theirs))
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


def test_answers_are_gensims(vectors, peer):
    assert vectors.similarity("man", "été") == pytest.approx(peer.similarity("man", "été"), 1e-5)
    assert_same(vectors.nearest("actor"), peer.most_similar("actor"))
    assert_same(vectors.nearest("actor", top=99), peer.most_similar("actor", topn=99))
    expected = peer.most_similar(["actor", "woman"], ["man"], topn=3)
    assert_same(vectors.analogy("man", "actor", "woman", top=3), expected)


def test_a_word_goes_through_the_earlier_steps(vectors):
    assert vectors.nearest("Movies") == vectors.nearest("movi")
    assert "actor man" not in vectors
    with pytest.raises(InputError, match="'Zebras' has no vector"):
        vectors.nearest("man", "Zebras")


@pytest.mark.parametrize("layout", ["words_first", "keras"])
def test_the_embedding_matrix_lines_up_with_the_ids(vectors, layout):
    ids = Pipeline({"steps": [{"integer": {"length": 5, "layout": layout}}]})
    ids.fit(["woman zebra Actor"])
    matrix = vectors.embedding_matrix(ids)
    assert matrix.shape == (5, 6)
    expected = [TABLE["actor"], np.zeros(6), np.zeros(6), TABLE["woman"], np.zeros(6)]
    assert np.array_equal(matrix[ids.transform(["Actor new zebra woman"])[0]], expected)
    with pytest.raises(ReprkitError, match="gives no word ids"):
        vectors.embedding_matrix(Pipeline("count").fit(["a"]))


@pytest.mark.parametrize("name", ["out.bin", "out.txt"])
def test_gensim_reads_an_export(name, tmp_path, gensim):
    steps = [{"ngrams": {"max": 2}}, {"word2vec": {"min_count": 1, "dim": 3}}]
    vectors = WordVectors(Pipeline({"steps": steps}).fit(["été chaud"]))
    vectors.export(tmp_path / name)
    back = gensim.models.KeyedVectors.load_word2vec_format(
        str(tmp_path / name), binary=name == "out.bin"
    )
    assert back.index_to_key == ["chaud", "été", "été_chaud"]
    assert np.array_equal(back.vectors, vectors.matrix)
    with pytest.raises(ReprkitError, match="same name"):
        WordVectors(Pipeline({"steps": steps}).fit(["a b a_b"])).export(tmp_path / name)


def test_a_branch_is_named_when_several_have_vectors():
    branches = {name: [{"word2vec": {"min_count": 1, "dim": len(name)}}] for name in ("a", "bb")}
    pipeline = Pipeline({"steps": ["lowercase", {"union": branches}]}).fit(["x y"])
    assert WordVectors(pipeline, "bb")["X"].shape == (2,)
    with pytest.raises(ReprkitError, match="a, bb"):
        WordVectors(pipeline)
    with pytest.raises(ReprkitError, match="no step that gives"):
        WordVectors(Pipeline("tfidf").fit(["x"]))


def test_the_commands(peer, config, tmp_path, cli):
    def run(*arguments):
        return cli(*arguments, "-c", config).output

    ((word, cosine),) = peer.most_similar(["actor", "woman"], ["man"], topn=1)
    for query in ["actor - man + woman"], ["actor", "-", "man", "+", "woman"]:
        assert run("nearest", *query, "-n", 1).split()[-2:] == [word, f"{cosine:.3f}"]
    assert run("similarity", "man", "woman") == f"{peer.similarity('man', 'woman'):.3f}\n"
    assert "45 words" in run("export-vectors", "-o", tmp_path / "out.bin")
    with pytest.raises(ReprkitError, match=r"words\.vec"):
        run("export-vectors", "-o", tmp_path / "words.vec")
