"""What a comparison scored is what its saved winner does."""

import csv
import random

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import accuracy_score, f1_score, root_mean_squared_error
from sklearn.preprocessing import MultiLabelBinarizer

from reprkit import Corpus, Pipeline, compare, load

SPLITS = ["train"] * 180 + ["test"] * 60


def targets(topics, task):
    if task == "classification":
        return topics.labels
    if task == "regression":
        return [text.count("art") - 0.7 * text.count("law") + 0.01 for text in topics.texts]
    return [[name for name in ("art", "law", "sea") if name in text] for text in topics.texts]


def measured(task, truth, guesses):
    if task == "classification":
        return accuracy_score(truth, guesses), f1_score(truth, guesses, average="macro")
    if task == "regression":
        pair = truth, np.array(guesses, float)
        return pearsonr(*pair)[0], spearmanr(*pair)[0], root_mean_squared_error(*pair)
    flags = list(map(MultiLabelBinarizer().fit(truth).transform, (truth, guesses)))
    return f1_score(*flags, average="micro"), f1_score(*flags, average="macro")


@pytest.mark.parametrize(
    ("task", "model"),
    [
        *(("classification", {"classifier": m}) for m in ("svm", "logistic", "naive_bayes", "knn")),
        *(("multilabel", {"classifier": model}) for model in ("svm", "logistic", "knn")),
        *(("regression", {"regressor": model}) for model in ("ridge", "knn")),
    ],
    ids=str,
)
def test_every_saved_representation_gives_its_test_score(topics, tmp_path, task, model):
    labels = targets(topics, task)
    result = compare(Corpus(topics.texts, [], labels, SPLITS), task={task: model}, folds=2)
    assert len(result.entries) == 9
    for entry in result.entries:
        result.pipeline(entry.name).save(tmp_path / "model")
        guesses = load(tmp_path / "model").predict(topics.texts[180:]).tolist()
        assert measured(task, labels[180:], guesses) == pytest.approx(
            tuple(entry.test.values()), abs=1e-5
        )


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
def test_the_target_chooses_the_task_and_the_files_agree(topics, tmp_path, task):
    labels = targets(topics, task)
    result = compare(Corpus(topics.texts, [], labels, SPLITS), "tfidf", output=tmp_path)
    assert (result.task_name, result.beats_baseline) == (task, True)
    columns = result.predictions()
    assert columns["fold"][180:] == ["test"] * 60
    assert ("confidence" in columns) == (task != "regression")
    for rows, scores in (slice(180), result.entries[0].cv), (slice(180, None), None):
        expected = [s.mean for s in scores.values()] if scores else result.entries[0].test.values()
        found = measured(task, columns["truth"][rows], columns["prediction"][rows])
        assert found == pytest.approx(tuple(expected), abs=1e-3)
    with (tmp_path / "predictions.csv").open() as file:
        assert [row["text"] for row in csv.DictReader(file)] == topics.texts
    again = Pipeline(tmp_path / "winner.yaml").fit(topics.texts[:180], labels[:180])
    assert again.head.setting_ == result.winner.head.setting_
    assert "reprkit predict" in (tmp_path / "report.html").read_text("utf-8")


def test_the_winner_predicts_in_another_process(topics_file, command, tmp_path):
    result = compare(topics_file, "tw-idf", output=tmp_path)
    command("predict", topics_file, "-m", "winner.reprkit", "-o", "out.csv", check=True)
    with (tmp_path / "out.csv").open() as file:
        right = [row["label"] == row["prediction"] for row in csv.DictReader(file)]
    assert np.mean(right[180:]) == result.entries[0].test["accuracy"]


def test_an_indicator_matrix_gets_one_back(topics):
    flags = np.array([[name in text for name in ("art", "law", "?")] for text in topics.texts])
    winner = compare(topics.texts, "binary", labels=flags.astype(int), folds=2).winner
    assert np.mean(winner.predict(topics.texts) == flags) > 0.95


def test_nothing_beats_the_baseline_on_noise_and_a_rare_class_ranks_by_macro_f1():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(300)}" for _ in range(12)) for _ in range(500)]
    result = compare(texts, ["count", "tfidf"], labels=["fraud"] * 20 + ["fine"] * 480)
    assert result.metric == "macro_f1"
    assert result.verdict.startswith("Nothing beats the baseline")
    assert result.to_json()["baseline"] == pytest.approx({"accuracy": 0.96, "macro_f1": 0.5})
    assert result.table()[-1][0] == "(baseline)"


def test_a_step_that_needs_classes_is_left_out_of_a_regression(topics):
    configs = ["count", {"name": "bayes", "steps": ["count", "nb_ratio"]}]
    result = compare(topics.texts, configs, labels=targets(topics, "regression"))
    assert "bayes left out: A step learns from classes" in str(result)


@pytest.fixture(scope="module")
def large():
    rng = random.Random(0)
    labels = [row % 4 for row in range(5200)]

    def word(label):
        return f"c{label}x{rng.randrange(40)}" if rng.random() < 0.1 else f"w{rng.randrange(900)}"

    return Corpus([" ".join(word(label) for _ in range(12)) for label in labels], labels=labels)


def test_a_large_sweep_drops_only_the_hopeless_and_changes_no_other_score(large):
    sizes = [*range(2, 10), 1200, 1500]
    sweep = {"name": "s", "steps": [{"count": {"max_features": "$n"}}], "matrix": {"n": sizes}}
    quick, whole = compare(large, sweep, threads=1), compare(large, sweep, complete=True)
    assert [entry.dropped for entry in quick.entries] == [False] * 2 + [True] * 8
    assert "8 of the sweep were dropped" in str(quick)
    assert not any(entry.dropped for entry in whole.entries)
    assert [entry.cv for entry in quick.entries[:2]] == [entry.cv for entry in whole.entries[:2]]


def test_a_best_setting_at_the_edge_widens_the_grid(large, monkeypatch):
    climbed = compare(large, "tfidf").entries[0]
    monkeypatch.setattr("reprkit.experiments.trials.tuning.FEW_DOCUMENTS", 10**9)
    exhaustive = compare(large, "tfidf").entries[0]
    assert climbed.setting not in ("C=1", "C=3", "C=10")  # where it starts
    assert climbed.cv["accuracy"].mean == pytest.approx(exhaustive.cv["accuracy"].mean, abs=0.005)


def test_a_branchs_units_do_not_decide(topics):
    def union(factor):
        def length(texts):
            return [[factor * len(text)] for text in texts]

        return {"steps": [{"union": {"words": ["tfidf"], "length": [length]}}]}

    first, second = compare(topics, [union(1), union(4096)]).entries
    assert first.cv == second.cv
