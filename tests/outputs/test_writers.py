"""Every format is read back by the library that users would read it with."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy.io import mmread
from scipy.sparse import csr_matrix, load_npz
from sklearn.datasets import load_svmlight_file

from reprkit import Matrix, Pipeline, PluginError, ReprkitError, Step, Tokens, open_corpus
from reprkit.outputs import matrices, tables

TEXTS = ["b a a é", "", 'id label "q" x,y', "=1+1 @cmd -2 <script>", "a b c"] * 3
LABELS = [None] * 5 + ["y", "=A1", None, "x", "y"] + [None] * 5
IDS = [str(row) for row in range(15)]
WORDS = {"tokenize": {"rule": "whitespace"}}


class Shape(Step):
    def transform(self, tokens: Tokens) -> Matrix:
        rows = [[len(words) / 3, -words.count("a")] for words in tokens]
        return Matrix.of(np.array(rows, np.float32), ["length", "a"])


MATRICES = {"counts": ["count"], "weights": ["tfidf"], "dense": [Shape()]} | {
    dtype: ["binary", {"cast": {"dtype": dtype}}] for dtype in ("bool", "uint8")
}


@pytest.fixture
def write(tmp_path):
    """Writes from three files in several shards. Only the second file has labels."""
    for start in (0, 5, 10):
        rows = [{"text": TEXTS[row], "label": LABELS[row]} for row in range(start, start + 5)]
        rows = rows if start == 5 else [{"text": row["text"]} for row in rows]
        (tmp_path / f"in{start:02}.json").write_text(json.dumps(rows))

    def write(steps, suffix):
        pipeline = Pipeline({"steps": [WORDS, *steps]}, shard_size=30)
        pipeline.write(open_corpus(tmp_path / "in*.json"), tmp_path / f"out.{suffix}", fit=True)
        return tmp_path / f"out.{suffix}", pipeline

    return write


def sidecar(path):
    return json.loads(path.with_name(f"{path.name}.meta.json").read_text("utf-8"))


def about(ids, labels, names):
    labels = [None if pd.isna(label) else label for label in labels]
    return {"ids": list(ids), "labels": labels, "feature_names": list(names)}


def from_npz(path):
    with np.load(path) as members:
        rest = {name: json.loads(members[f"{name}.json"]) for name in about([], [], [])}
    return load_npz(path).toarray(), rest


def from_svmlight(path):
    rest = sidecar(path)
    X, y = load_svmlight_file(path, n_features=len(rest["feature_names"]), zero_based=False)
    classes = rest.pop("classes")
    assert classes == sorted(classes)
    assert [None if target < 0 else classes[int(target)] for target in y] == rest["labels"]
    return X.toarray(), rest


def from_parquet(path):
    frame = pd.read_parquet(path)
    names = json.loads(pq.read_metadata(path).metadata[b"feature_names"])
    X = np.zeros((len(frame), len(names)), frame["values"][0].dtype)
    for row, values in enumerate(frame["values"]):
        X[row, frame["indices"][row] if "indices" in frame else slice(None)] = values
    return X, about(frame["id"], frame["label"], names)


def from_csv(path):
    def plain(cell):
        assert pd.isna(cell) or cell[0] not in "=@"
        return cell if pd.isna(cell) else cell.removeprefix("'")

    frame = pd.read_csv(path, dtype={"doc_id": str})
    labels, names = map(plain, frame["doc_label"]), map(plain, frame.columns[2:])
    return frame.iloc[:, 2:].to_numpy(), about(frame["doc_id"], labels, names)


def from_jsonl(path):
    frame = pd.read_json(path, lines=True, dtype={"id": str}, precise_float=True)
    X = pd.DataFrame(list(frame["features"])).fillna(0)
    X = X if "length" in X else X.sort_index(axis=1)
    return X.to_numpy(), about(frame["id"], frame["label"], X.columns)


READERS = {
    "npz": from_npz,
    "npy": lambda path: (np.load(path), sidecar(path)),
    "mtx": lambda path: (mmread(path).toarray(), sidecar(path)),
    "svm": from_svmlight,
    "parquet": from_parquet,
    "csv": from_csv,
    "jsonl": from_jsonl,
}


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("kind", MATRICES)
def test_matrices(kind, suffix, write):
    path, pipeline = write(MATRICES[kind], suffix)
    X, rest = READERS[suffix](path)
    expected = csr_matrix(pipeline.transform(TEXTS)).toarray()
    assert rest == about(IDS, LABELS, pipeline.get_feature_names_out())
    assert X.dtype == expected.dtype or suffix not in ("npz", "npy", "parquet")
    np.testing.assert_allclose(
        X.astype(expected.dtype), expected, rtol=1e-15 * (suffix in ("svm", "csv"))
    )


def read_table(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pydict()
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True).to_dict("list")
    frame = pd.read_csv(path).drop(columns=["doc_id", "doc_label"])
    return frame.map(json.loads).to_dict("list")


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_tokens_and_sequences(suffix, write):
    tokens = [text.split() for text in TEXTS]
    words = sorted(set(" ".join(TEXTS).split()))
    ids = [[words.index(token) for token in row] for row in tokens]
    assert read_table(write([], suffix)[0])["tokens"] == tokens
    path, _ = write(["integer"], suffix)
    assert (read_table(path)["tokens"], read_table(path)["values"]) == (tokens, ids)
    assert suffix == "parquet" or sidecar(path) == {"feature_names": words}
    table = read_table(write(["one_hot"], suffix)[0])
    assert table["indices"] == [[[one] for one in row] for row in ids]
    assert table["values"] == [[[1]] * len(row) for row in ids]


@pytest.mark.parametrize("suffix", ["npz", "npy", "mtx"])
def test_sequences_are_a_matrix_only_at_one_length(suffix, write):
    path, pipeline = write([{"integer": {"length": 3}}], suffix)
    assert READERS[suffix](path)[0].tolist() == np.asarray(pipeline.transform(TEXTS)).tolist()
    with pytest.raises(ReprkitError, match="holds a matrix"):
        write(["integer"], suffix)


def test_svmlight_keeps_labels_that_are_numbers(tmp_path):
    Pipeline().write(["a", "b", "a"], tmp_path / "x.svm", ["7", -1, np.int64(0)], fit=True)
    assert load_svmlight_file(tmp_path / "x.svm")[1].tolist() == [7, -1, 0]


@pytest.mark.parametrize("suffix", READERS)
def test_no_documents(suffix, tmp_path):
    assert Pipeline().fit(["a b"]).write([], tmp_path / f"x.{suffix}")[0].exists()


def test_many_names_go_beside_a_parquet_file(write, monkeypatch):
    monkeypatch.setattr(tables, "MOST_FOOTER_BYTES", 10)
    path, pipeline = write(["count"], "parquet")
    assert sidecar(path)["feature_names"] == pipeline.get_feature_names_out().tolist()
    write([], "parquet")
    assert not list(path.parent.glob("*.meta.json"))


def test_files_that_would_be_mostly_zeros(write, monkeypatch):
    monkeypatch.setattr(matrices, "MOST_DENSE_ZEROS", 50)
    monkeypatch.setattr(tables, "MOST_CSV_CELLS", 50)
    for suffix in ("npy", "csv"):
        with pytest.raises(ReprkitError, match="max_features"):
            write(["count"], suffix)


def test_a_step_that_changes_its_type_of_value(tmp_path):
    class Parsed(Step):
        def transform(self, tokens: Tokens) -> Matrix:
            return Matrix.of([[json.loads(words[0])] for words in tokens], ["x"])

    pipeline = Pipeline({"steps": [WORDS, Parsed()]}, shard_size=1)
    pipeline.write(["0.5", "2"], tmp_path / "x.npy")
    assert np.load(tmp_path / "x.npy").tolist() == [[0.5], [2]]
    with pytest.raises(PluginError, match="same type"):
        pipeline.write(["2", "0.5"], tmp_path / "x.npy")
