import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from reprkit import ConfigError, InputError, Pipeline, ReprkitError, load

WORDS = ["stopwords", "stem", "ngrams", {"count": {"max_features": 300}}, "tfidf"]
LETTERS = ["char_ngrams", {"count": {"min_df": 2, "order": "frequency"}}, "frequency"]
UNION = {"steps": ["lowercase", {"union": {"words": WORDS, "letters": LETTERS}}, "normalize"]}


def exactly(encoded):
    if sparse.issparse(encoded):
        return (
            encoded.shape,
            encoded.indptr.tolist(),
            encoded.indices.tolist(),
            encoded.data.tolist(),
        )
    return [exactly(item) if sparse.issparse(item) else list(item) for item in encoded]


@pytest.mark.parametrize("config", ["sklearn-tfidf", "bigrams", "integer", "one-hot", UNION])
@pytest.mark.parametrize(("threads", "shard_size"), [(1, 1), (3, 700), (8, 5000)])
def test_output_is_the_same_for_any_threads_and_shards(mixed_texts, config, threads, shard_size):
    whole, cut = (
        Pipeline(config, threads=1),
        Pipeline(config, threads=threads, shard_size=shard_size),
    )
    expected = exactly(whole.fit_transform(mixed_texts))
    assert exactly(cut.fit_transform(mixed_texts)) == expected
    assert exactly(cut.transform(mixed_texts)) == expected
    assert list(cut.get_feature_names_out()) == list(whole.get_feature_names_out())


def test_a_saved_model_is_the_same_for_any_hash_seed(mixed_texts, tmp_path):
    script = (
        f"import reprkit, sys; reprkit.Pipeline({UNION}).fit({mixed_texts!a}).save(sys.argv[1])"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        line = [sys.executable, "-", tmp_path / seed]
        subprocess.run(line, input=script, text=True, env=environment, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_union_is_its_branches_side_by_side(mixed_texts):
    union = Pipeline({"steps": [{"union": {"words": WORDS, "letters": LETTERS}}]})
    words, letters = Pipeline({"steps": WORDS}), Pipeline({"steps": LETTERS})
    expected = sparse.hstack([words.fit_transform(mixed_texts), letters.fit_transform(mixed_texts)])
    assert (union.fit_transform(mixed_texts) != expected).nnz == 0
    assert list(union.get_feature_names_out()) == [
        *("words:" + words.get_feature_names_out()),
        *("letters:" + letters.get_feature_names_out()),
    ]
    assert [key for key in union.named_steps if "__" not in key] == ["tokenize", "union"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_fit_changes_nothing(mixed_texts, failure):
    pipeline = Pipeline(UNION, shard_size=500).fit(mixed_texts)
    before = exactly(pipeline.transform(mixed_texts))

    def failing():
        yield from mixed_texts[::-1]
        raise failure

    for fit in pipeline.fit, pipeline.fit_transform:
        with pytest.raises(failure):
            fit(failing())
        with pytest.raises(InputError, match="min_df"):  # after the first branch has learned
            fit(["lonely"])
    assert exactly(pipeline.transform(mixed_texts)) == before


def test_many_threads_share_one_pipeline(mixed_texts):
    pipeline = Pipeline(UNION).fit(mixed_texts)
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda text: pipeline.transform([text]), mixed_texts))
    assert exactly(sparse.vstack(rows)) == exactly(pipeline.transform(mixed_texts))


def test_no_documents():
    assert Pipeline("tfidf").fit(["a b"]).transform([]).shape == (0, 2)
    with pytest.raises(InputError, match="no documents"):
        Pipeline("tfidf").fit([])


def test_transform_before_fit():
    with pytest.raises(ReprkitError, match="not fitted"):
        Pipeline("tfidf").transform(["a"])


def test_a_weight_of_zero_is_not_stored():
    X = Pipeline("tfidf-textbook").fit_transform(["a b", "a"])
    assert (X.nnz, X.indices.dtype, X.indptr.dtype) == (1, np.int32, np.int32)


@pytest.mark.parametrize(
    ("bad", "cause"), [("a\ud800", "surrogate"), (7, "int"), (np.nan, "missing")]
)
def test_a_bad_document_names_its_row(bad, cause):
    with pytest.raises(InputError, match=f"Row 30 .*{cause}"):
        Pipeline("tfidf", shard_size=20).fit(["some text"] * 30 + [bad])


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(home))
    (home / "c.yaml").write_text("steps: [count]")
    Pipeline("~/c.yaml").fit(["a b"]).save("~/m")
    assert load("~/m").write(["b"], "~/x.npz")[0] == home / "x.npz"
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("size", ["1", 0, -1])
def test_a_shard_size_is_a_positive_number(size):
    with pytest.raises(ConfigError, match="shard_size"):
        Pipeline(shard_size=size).fit(["a"])


def test_a_branch_may_have_a_weight():
    inner = {"union": {"b": ["count"], "c": {"steps": ["count", "svd"], "weight": 0}}}
    pipe = Pipeline({"steps": [{"union": {"a": {"steps": ["count"], "weight": 3}, "i": [inner]}}]})
    assert pipe.fit_transform(["x x", "y"]).toarray()[0, :5].tolist() == [6, 0, 2, 0, 0]
    assert pipe.graph.encode(["x"]).branches == ((2, 3, False), (2, 1, False), (100, 0, True))
    assert Pipeline(pipe.resolved_config()).resolved_config() == pipe.resolved_config()
    assert pipe.resolved_config(False)["steps"][1]["union"]["a"]["weight"] == 3
