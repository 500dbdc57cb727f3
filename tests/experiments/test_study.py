import csv
from collections import Counter

import numpy as np
import pytest

from reprkit import ConfigError, InputError, Step, Texts, Tokens, compare, run
from reprkit.config import overridden
from reprkit.experiments.folds import cross_validate, subsample
from reprkit.experiments.inputs.candidates import as_set, read_candidates

STUDY = """
corpora: [topics.csv, {path: topics.csv, name: again}]
seeds: [0, 1]
folds: 2
task: [{classification: {classifier: svm}}, {classification: {classifier: naive_bayes}}]
representations:
  - tfidf
  - name: cut_&_50%
    steps: [{include: parts/clean.yaml}, {count: {max_features: $size}}]
    matrix: {size: [5, 100]}
"""


@pytest.fixture
def study_file(topics_file, tmp_path, monkeypatch):
    monkeypatch.setattr("reprkit.experiments.report.comparison_page", lambda *_: "")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/clean.yaml").write_text("steps: [lowercase, {stopwords: {file: stop.txt}}]")
    (tmp_path / "parts/stop.txt").write_text("art1\nlaw2\nsea3")
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


def scores(result):
    return [{key: v for key, v in row.items() if key != "seconds"} for row in result.rows()]


def test_a_study_is_its_parts_and_its_resolved_file_gives_it_again(study_file, tmp_path):
    study = run(study_file, output=tmp_path / "out", overrides={"tfidf.tf": "sublinear"})
    assert len(study) == 8
    config = {"name": "tfidf", "steps": ["lowercase", {"tfidf": {"tf": "sublinear"}}]}
    task = {"classification": {"classifier": "naive_bayes"}}
    (alone,) = compare(tmp_path / "topics.csv", config, task=task, folds=2, seed=1).entries
    assert alone.cv in [e.cv for e in study["again/classification-naive_bayes/seed-1"].entries]
    with (tmp_path / "out/summary.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert Counter(row["size"] for row in rows) == {"": 8, "5": 8, "100": 8}
    assert len({(row["corpus"], row["task"], row["seed"], row["name"]) for row in rows}) == 24
    assert sorted(study.to_pandas()["size"].dropna().unique()) == [5, 100]
    (tmp_path / "parts/clean.yaml").unlink()
    assert scores(run(tmp_path / "out/resolved.yaml")) == scores(study)
    resumed = run(study_file.parent / "out/resolved.yaml", output=tmp_path / "out")
    assert {one.reused for one in resumed.values()} == {9}


def test_the_table_averages_seeds_and_ranks_across_corpora(study_file, tmp_path, cli):
    options = "--set", "seeds=[3,4]", "--set", "folds=5"
    printed = cli("run", study_file, "-o", tmp_path / "out", *options).stdout
    study = run(study_file, overrides={"seeds": [3, 4], "folds": 5})
    header, *rows, _ = study.tables[0].cells()
    assert header == ["representation, by accuracy", "topics", "again", "mean rank"]
    assert (rows[-1][0], rows[-1][-1]) == ("cut_&_50%[size=5]", "3.00")
    parts = [study[f"topics/classification-svm/seed-{seed}"].entries[-1] for seed in (3, 4)]
    assert rows[-1][1].startswith(f"{100 * np.mean([e.cv['accuracy'].mean for e in parts]):.1f} ±")
    assert str(study) in printed
    assert "Friedman" in printed
    assert r"| cut\_\&\_50%[size=5] |" in (tmp_path / "out/summary.md").read_text("utf-8")
    assert r"cut\_\&\_50\%{[}size=5] &" in (tmp_path / "out/summary.tex").read_text("utf-8")
    assert "again/classification-svm/seed-3/report.html" in (
        tmp_path / "out/report.html"
    ).read_text("utf-8")


def test_shared_work_is_done_once(topics_file):
    texts, fits = [], []

    class Watch(Step):
        def transform(self, batch: Texts) -> Texts:
            texts.extend(batch)
            return batch

    class Learn(Step):
        def learn(self, tokens: Tokens):
            fits.append(len(tokens))

        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    tasks = [{"classification": {"classifier": name}} for name in ("svm", "knn")]
    steps = {"steps": [Watch(), Learn(), "count"]}
    run(
        {
            "corpus": topics_file,
            "representations": steps,
            "task": tasks,
            "seeds": [0, 1],
            "sizes": [30],
            "folds": 2,
        }
    )
    assert len(texts) == 240
    assert Counter(fits) == {90: 4, 180: 2, 30: 6}


def test_a_seed_reaches_the_steps_that_are_given_none(topics):
    configs = [{"steps": ["tfidf", {"svd": {"dim": 3} | given}]} for given in ({}, {"seed": 0})]
    graphs = compare(topics, configs, seed=7, folds=2).graphs.values()
    assert [graph[graph.end].step.seed for graph in graphs] == [7, 0]


@pytest.mark.parametrize("size", [3, 20, 100])
def test_a_sample_is_stratified_and_leaves_the_held_out_documents(topics, size):
    topics.splits = ["train"] * 180 + ["test"] * 60
    whole = cross_validate(topics, 5, 0)
    plan = subsample(whole, size)
    for fold, original in zip(plan.every_fold, whole.every_fold, strict=True):
        fit, held = map(plan.rows, fold)
        assert (len(fit), set(held)) == (size, set(whole.rows(original.held)))
        assert set(fit) <= set(whole.rows(original.fit))
        assert np.ptp(np.bincount(plan.codes[fit], minlength=3)) <= 1
    assert subsample(whole, 144) is None


def test_a_learning_curve_rises(topics_file, tmp_path):
    pruned = {"steps": [{"count": {"min_df": "$size"}}, "tfidf"], "matrix": {"size": [3]}}
    experiment = {"corpus": topics_file, "representations": [pruned], "sizes": [2, 9, 60, 5000]}
    study = run(experiment, output=tmp_path)
    assert [(row["size"], row["$size"]) for row in study.rows()] == [(144, 3), (9, 3), (60, 3)]
    assert "size-2 has no scores. No representation could be scored" in str(study)
    assert "size-5000 has no scores" in str(study)
    header, (_, *cells), _ = study.tables[1].cells()
    assert header[1:] == ["9", "60", "144"]
    assert float(cells[0]) < float(cells[1]) < float(cells[2])
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"fold": 3}, "--set fold: unknown key 'fold'. Did you mean 'folds'"),
        ({"tfdif.tf": "max"}, "there is no 'tfdif'. Did you mean 'tfidf'"),
        ({"tfidf.tff": "max"}, "no parameter 'tff'"),
        ({"corpora.7.label": "x"}, "there is no '7'"),
        ({"seeds": list(range(90))}, "1,080 combinations"),
        ({"task": ["clustering", "clustering"]}, "listed twice"),
    ],
)
def test_a_mistake_stops_the_study_before_any_work(study_file, tmp_path, overrides, message):
    with pytest.raises(ConfigError, match=message):
        run(study_file, overrides=overrides, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_table_has_the_baseline_and_says_what_failed(study_file):
    bad = {"name": "bad", "steps": [{"count": {"min_df": 5000}}]}
    twin = {"name": "twin", "steps": [{"include": "tfidf"}]}
    overrides = {"representations": ["tfidf", twin, bad], "task": "classification", "seed": 0}
    table, curve, _ = run(study_file, overrides=overrides | {"sizes": [30], "folds": 5}).tables
    assert [row[0] for row in table.cells()[1:]] == ["tfidf", "twin", "(baseline)"]
    assert "tfidf and twin share the best rank" in table.notes[0]
    assert table.notes[1].startswith("bad went unscored")
    assert curve.notes[0].endswith("tfidf = twin.")


@pytest.mark.parametrize("labelled", [True, False])
def test_a_table_names_no_winner_where_its_comparisons_name_none(tmp_path, labelled):
    rows = [f"w{row} is here" + f",{'ab'[row % 2]}" * labelled for row in range(40)]
    (path := tmp_path / "a.csv").write_text("\n".join(["text" + ",label" * labelled, *rows]))
    corpora = [path, {"path": path, "name": "b"}]
    study = run({"corpora": corpora, "representations": ["tfidf", "count"], "folds": 2})
    assert "best" not in repr(study)
    assert ("Nothing beats the baseline" in repr(study)) == labelled


@pytest.mark.parametrize(
    ("overrides", "message"), [({"corpora.1.label": "nope"}, "no column 'nope'"), ({}, "labels")]
)
def test_a_later_corpus_is_checked_before_any_work(topics_file, tmp_path, overrides, message):
    (plain := tmp_path / "plain.csv").write_text("text,n\none word,1\ntwo words,2")
    experiment = {"corpora": [str(topics_file), str(plain)], "task": "classification"}
    with pytest.raises(InputError, match=message):
        run(experiment, overrides=overrides, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_run_leaves_no_summary_of_another(study_file, tmp_path):
    one = {"corpus": str(tmp_path / "topics.csv"), "representations": "tfidf", "folds": 2}
    run(one | {"seeds": [0, 1]}, output=tmp_path / "out")
    assert (tmp_path / "out/summary.md").exists()
    run(one, overrides={"corpus.label": "label"}, output=tmp_path / "out")
    assert not list((tmp_path / "out").glob("summary.*"))


def test_a_key_of_a_config_goes_to_each_of_a_list():
    sweep = {"name": "s", "steps": ["stem", {"count": {"min_df": "$n"}}], "matrix": {"n": [1, 2]}}
    keys = {"language": "french", "matrix.n": [3], "steps.1.count.max_features": 9}
    (graph,) = read_candidates(overridden(as_set(sweep), keys)).graphs.values()
    assert graph["stem"].parameters["language"] == "french"
    assert (graph["count"].parameters["min_df"], graph["count"].parameters["max_features"]) == (
        3,
        9,
    )
