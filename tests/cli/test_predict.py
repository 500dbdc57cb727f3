import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reprkit import Pipeline, ReprkitError, load

TRAINING = [(f"{word} day{day}", word.upper()) for day in range(15) for word in ("goal", "vote")]
ROWS = [["n", "text", "prediction"], ["007", "a vote", "x"], ["-1", "=goal", ""], ["3", "", "y"]]


@pytest.fixture
def model(cli, tmp_path):
    write(tmp_path / "train.csv", [("text", "label"), *TRAINING])
    (tmp_path / "c.yaml").write_text("steps: [tfidf, classifier]")
    cli("fit", tmp_path / "train.csv", "-c", tmp_path / "c.yaml", "-o", tmp_path / "model")
    return tmp_path / "model"


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8"))))


def test_every_row_and_column_is_kept_and_text_stays_text(cli, model, tmp_path):
    corpus, output = write(tmp_path / "new.csv", ROWS), tmp_path / "out.csv"
    assert "3 predictions" in cli("predict", corpus, "-m", model, "-o", output).stdout
    header, *rows = read(output)
    assert header == [*ROWS[0], "prediction_2", "confidence"]
    assert [row[:4] for row in rows[:2]] == [[*ROWS[1], "VOTE"], ["-1", "'=goal", "", "GOAL"]]
    sure = load(model).predict_proba([row[1] for row in ROWS[1:]]).max(axis=1)
    assert [float(row[4]) for row in rows] == pytest.approx(sure, abs=1e-4)
    printed = cli("predict", corpus, "-m", model).stdout
    assert list(csv.reader(io.StringIO(printed))) == [header, *rows]


def test_a_column_that_comes_late_or_changes_type_is_kept(cli, model, tmp_path, monkeypatch):
    monkeypatch.setattr("reprkit.running.cutting.LARGEST_SHARD", 200)
    rows = [{"text": "goal", "n": 1, "odd": 1}] * 40
    rows += [{"text": "vote", "n": 2.5, "odd": "x", "tags": ["a"]}]
    (corpus := tmp_path / "new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for suffix in "csv", "jsonl", "parquet":
        cli("predict", corpus, "-m", model, "-o", tmp_path / f"out.{suffix}")
    assert read(tmp_path / "out.csv")[-1][:5] == ["vote", "2.5", "x", '["a"]', "VOTE"]
    last = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[-1])
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.to_pylist()[-1] == last == last | rows[-1]
    assert table["odd"][0].as_py() == "1"
    with pytest.raises(ReprkitError, match="'tags' first appears"):
        cli("predict", corpus, "-m", model)


def test_an_empty_object_is_text_in_parquet(cli, model, tmp_path):
    row = {"text": "goal", "empty": {}, "deep": [{"a": {}}], "full": {"a": 1}}
    (corpus := tmp_path / "new.jsonl").write_text(json.dumps(row))
    cli("predict", corpus, "-m", model, "-o", tmp_path / "out.parquet")
    (found,) = pq.read_table(tmp_path / "out.parquet", columns=list(row)).to_pylist()
    assert found == row | {"empty": "{}", "deep": '[{"a": {}}]'}


def test_json_lines_hold_only_what_json_has(cli, model, tmp_path):
    row = {"text": "goal", "n": float("nan"), "deep": {"a": [float("inf"), 1]}, "raw": b"a\xff"}
    pq.write_table(pa.Table.from_pylist([row]), corpus := tmp_path / "new.parquet")
    cli("predict", corpus, "-m", model, "-o", tmp_path / "out.jsonl")
    found = json.loads((tmp_path / "out.jsonl").read_text())
    assert [found[name] for name in row] == ["goal", None, {"a": [None, 1]}, "a\\xff"]


def test_a_cluster_gives_the_same_file(cli, model, tmp_path):
    distributed = pytest.importorskip("distributed")
    for number in range(3):
        write(tmp_path / f"part{number}.csv", [ROWS[0], *ROWS[1 + number :]])
    arguments = "predict", tmp_path / "part*.csv", "-m", model, "-o"
    cli(*arguments, tmp_path / "here.csv")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.LocalCluster(processes=False, **options) as cluster:
        cli(*arguments, tmp_path / "there.csv", "--scheduler", cluster.scheduler_address)
        with distributed.Client(cluster) as client:
            texts, labels = zip(*TRAINING, strict=True)
            there = Pipeline(tmp_path / "c.yaml").fit(texts, labels, client=client)
    assert read(tmp_path / "there.csv") == read(tmp_path / "here.csv")
    assert len(read(tmp_path / "here.csv")) == 7
    assert (there.predict_proba(texts) == load(model).predict_proba(texts)).all()


def test_encode_and_explain_take_the_same_model(cli, model, tmp_path):
    cli("encode", tmp_path / "train.csv", "-m", model, "-o", tmp_path / "out.csv")
    assert "goal" in read(tmp_path / "out.csv")[0]
    assert "for GOAL" in cli("explain", "a goal", "-m", model).stdout
    assert "tfidf" in cli("explain", "a goal", "-c", tmp_path / "c.yaml").stdout


def test_mistakes_show_before_the_work(cli, model, tmp_path):
    corpus = write(tmp_path / "new.csv", ROWS)
    for output, cause in [(corpus, "also an input"), (tmp_path / "out.npz", "end the name")]:
        with pytest.raises(ReprkitError, match=cause):
            cli("predict", corpus, "-m", model, "-o", output)
    cli("fit", corpus, "-o", model)
    with pytest.raises(ReprkitError, match="no head"):
        cli("predict", corpus, "-m", model)
