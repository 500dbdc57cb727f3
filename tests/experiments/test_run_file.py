import json

import pytest

from reprkit import ConfigError
from reprkit.experiments import compare, run
from reprkit.experiments.inputs.candidates import read_candidates


def test_a_file_holds_corpora_sweeps_a_task_and_a_seed(topics_file, tmp_path):
    (tmp_path / "mine.yaml").write_text("steps: [count, binary]")
    (tmp_path / "e.yaml").write_text(
        "corpora: [topics.csv, {path: topics.csv, name: again, label: 2}]\n"
        "representations:\n"
        "  - mine.yaml\n"
        "  - {name: t, steps: [{tfidf: {tf: $tf}}], matrix: {tf: [raw, max]}}\n"
        "task: {classification: {classifier: naive_bayes}}\n"
        "metric: macro_f1\nfolds: 3\nseed: 7\n"
    )
    results = run(tmp_path / "e.yaml")
    assert {(row["corpus"], row["name"]) for row in results.rows()} == {
        (corpus, name)
        for corpus in ("topics", "again")
        for name in ("mine", "t[tf=raw]", "t[tf=max]")
    }
    task = {"classification": {"classifier": "naive_bayes"}}
    direct = compare(
        topics_file, tmp_path / "mine.yaml", task=task, metric="macro_f1", folds=3, seed=7
    )
    assert direct.entries[0].cv in [entry.cv for entry in results["again"].entries]
    assert ">again</th>" in results._repr_html_()
    assert len(results.to_pandas()) == 6


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fold: 1", "Did you mean 'folds'"),
        ("seeds: 1", "seeds must be a list"),
        ("folds: many", "folds must be"),
        ("task: sorting", "unknown task"),
        ("task: {clustering: {cluster: 3}}", "Did you mean 'clusters'"),
        ("metric: acuracy", "Did you mean 'accuracy'"),
        ("representations: [tfdif]", "neither a file nor"),
        ("representations: [{steps: [cuont]}]", "unknown step"),
    ],
)
def test_a_mistake_names_its_line(topics_file, tmp_path, line, message):
    (tmp_path / "e.yaml").write_text(f"corpus: topics.csv\n{line}\n")
    with pytest.raises(ConfigError, match=rf"e\.yaml:2: .*{message}"):
        run(tmp_path / "e.yaml")


def test_a_list_cannot_include_itself(tmp_path):
    (tmp_path / "set.yaml").write_text("representations: [count, set.yaml]")
    with pytest.raises(ConfigError, match="includes itself"):
        read_candidates(tmp_path / "set.yaml")


def test_thorough_runs_on_a_small_corpus(topics):
    result = compare(topics, "thorough", folds=2)
    assert not result.failed
    assert result.entries[0].cv["accuracy"].mean > 0.7


def test_the_compare_command_prints_the_ranking(topics_file, cli):
    line = ["compare", topics_file, "-c", "count", "-c", "tfidf", "--classifier", "knn"]
    printed = cli(*line).stdout
    result = compare(
        topics_file, ["count", "tfidf"], task={"classification": {"classifier": "knn"}}
    )
    assert result.verdict in printed
    assert all(row[1] in printed for row in result.table())


def test_the_demo_leaves_a_report_under_the_current_folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    printed = cli("run", "demo").stdout
    results = json.loads((tmp_path / "demo-results/results.json").read_text())
    assert results["representations"][0]["cv"]["accuracy"] > 0.8
    assert results["failed"] == []
    assert "report.html" in printed
    assert (tmp_path / "demo-results/report.html").exists()
