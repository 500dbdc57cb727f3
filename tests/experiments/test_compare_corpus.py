import json
import random
import sys
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.svm import LinearSVC

from reprkit import (
    ConfigError,
    Corpus,
    InputError,
    Matrix,
    Pipeline,
    ReprkitError,
    Step,
    Texts,
    Tokens,
    read_corpus,
)
from reprkit.experiments import Scores, Task, compare, run
from reprkit.experiments.folds import cross_validate
from reprkit.experiments.output_folder import OutputFolder
from reprkit.experiments.trials import sharing
from reprkit.experiments.trials.outcome import trial_of
from reprkit.experiments.trials.sharing import SharedCorpus

UNION = {
    "words": ["count", "tfidf", "class_entropy"],
    "letters": ["char_ngrams", {"union": {"a": ["count", "binary"], "b": ["hashing"]}}],
}


def scores(result):
    return [{key: v for key, v in row.items() if key != "seconds"} for row in result.rows()]


@pytest.fixture
def spies():
    """A step that learns nothing, one that learns, and what they were given."""
    seen = {"texts": [], "fits": []}

    class Watch(Step):
        def transform(self, texts: Texts) -> Texts:
            seen["texts"] += texts
            return texts

    class Learn(Step):
        def learn(self, tokens: Tokens):
            seen["fits"].append({" ".join(words) for words in tokens})

        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    return Watch, Learn, seen


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(OutputFolder, "write", lambda *_: None)


def test_scores_equal_scikit_learns_on_the_same_folds(topics_file):
    result = compare(topics_file, "sklearn-tfidf")
    plan, (entry,) = result.plan, result.entries
    texts, labels = np.array(plan.texts), np.array(plan.labels)

    def oracle(fold, setting):
        fit, held = map(plan.rows, fold)
        tfidf, svm = TfidfVectorizer(), LinearSVC(C=float(setting.removeprefix("C=")))
        guesses = svm.fit(tfidf.fit_transform(texts[fit]), labels[fit]).predict(
            tfidf.transform(texts[held])
        )
        return np.mean(guesses == labels[held]), f1_score(labels[held], guesses, average="macro")

    settings = [result.task.settings[choice] for choice in entry.choices]
    expected = np.mean(list(map(oracle, plan.folds, settings)), axis=0)
    assert [score.mean for score in entry.cv.values()] == pytest.approx(expected, abs=0.012)
    assert list(entry.test.values()) == pytest.approx(oracle(plan.test, entry.setting), abs=0.02)


@pytest.mark.parametrize("steps", [["lowercase", {"union": UNION}, "normalize"], ["hashing"]])
def test_a_fold_is_encoded_as_a_pipeline_would(topics, steps):
    plan, pipeline = compare(topics, "count").plan, Pipeline({"steps": steps})
    cache = SharedCorpus(plan, {"x": pipeline.graph}, 1).cache_for(["x"], plan.folds[2])
    held = trial_of(plan, plan.folds[2], *cache.run(pipeline.graph, [])).held
    fit_rows, held_rows = map(plan.rows, plan.folds[2])
    pipeline.fit([plan.texts[r] for r in fit_rows], [plan.labels[r] for r in fit_rows])
    assert (pipeline.transform([plan.texts[r] for r in held_rows]) != held.values).nnz == 0


def test_shared_stages_run_once_and_learn_from_no_held_out_text(topics_file, spies):
    watch, learn, seen = spies
    branches = {"a": [watch(), learn(), "count", "$last"], "b": ["count"]}
    configs = [
        {"steps": [{"union": branches}], "matrix": {"last": ["tfidf", "binary"]}},
        {"steps": [watch(), learn(), "count", "bm25"]},
        {"steps": [watch(), "hashing"]},
    ]
    plan = compare(topics_file, configs, threads=3).plan
    assert Counter(seen["texts"]) == Counter(plan.texts)
    expected = [{plan.texts[r] for r in plan.rows(fold.fit)} for fold in [*plan.folds, plan.test]]
    assert sorted(map(sorted, seen["fits"])) == sorted(map(sorted, expected))


def test_the_test_part_has_no_say(topics_file):
    corpus = read_corpus(topics_file)
    flipped = replace(corpus, labels=corpus.labels[:180] + corpus.labels[180:][::-1])
    first, second = (compare(c, ["count", "tfidf", "bigrams"]) for c in (corpus, flipped))
    assert first.entries[0].test != second.entries[0].test
    for one, other in zip(first.entries, second.entries, strict=True):
        assert (one.name, one.cv, one.setting) == (other.name, other.cv, other.setting)


@pytest.mark.parametrize("split", [False, True])
def test_shuffled_labels_on_doubled_texts_score_at_chance(split):
    rng = random.Random(1)
    texts = [" ".join(f"w{rng.randrange(5000)}" for _ in range(20)) for _ in range(600)]
    labels = rng.sample(["a", "b"] * 300, 600)
    splits = rng.choices(["train", "test"], [2, 1], k=1200) if split else None
    supervised = ["nb_ratio", "class_entropy", {"select": {"keep": 300}}]
    sweep = {"steps": ["count", "$step", "normalize"], "matrix": {"step": supervised}}
    result = compare(Corpus(texts * 2, [], labels * 2, splits), sweep)
    assert len(result.entries) == 3
    assert not result.clear_winner
    for entry in result.entries:
        assert entry.cv["accuracy"].mean == pytest.approx(0.5, abs=0.07)
        assert not split or entry.test["accuracy"] == pytest.approx(0.5, abs=0.08)


def test_the_verdict_tells_a_real_lead_from_none(topics):
    poor = {"name": "poor", "steps": [{"count": {"max_features": 5}}]}
    assert compare(topics, [poor, "tfidf"]).verdict.startswith("tfidf wins")
    twins = compare(topics, ["tfidf", "tfidf"])
    assert twins.verdict.startswith("No clear winner: tfidf scores highest")
    assert (twins.entries[1].name, twins.entries[1].behind.p) == ("tfidf#2", 1)


def test_threads_and_the_form_of_the_corpus_change_nothing(topics):
    numbers = np.unique(topics.labels, return_inverse=True)[1]
    alone = compare(topics, ["count", "bigrams"], threads=1)
    threaded = compare(
        iter(topics.texts), ["count", Pipeline("bigrams")], labels=numbers, threads=4
    )
    assert scores(alone) == scores(threaded)


def test_a_cluster_gives_the_same_result(topics_file):
    distributed = pytest.importorskip("distributed")
    configs = ["count", "tfidf", {"steps": [{"union": UNION}]}]
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )  # fmt: skip
    with cluster, distributed.Client(cluster) as client, distributed.get_task_stream() as tasks:
        remote = compare(topics_file, configs, client=client)
    assert len(tasks.data) >= 12
    assert scores(remote) == scores(compare(topics_file, configs))


def test_a_failure_does_not_lose_the_rest(topics):
    class Broken(Step):
        def transform(self, matrix: Matrix) -> Matrix:
            raise KeyError("oops")

    broken = {"name": "broken", "steps": ["count", Broken()]}
    result = compare(topics, [broken, "count", {"name": "tokens", "steps": ["tokenize"]}])
    assert [entry.name for entry in result.entries] == ["count", "tokens"]
    assert "broken failed: Step 'Broken' failed in transform. KeyError" in str(result)
    assert result.to_pandas()["error"].notna().tolist() == [False, False, True]
    with pytest.raises(ReprkitError, match="No representation could be scored"):
        compare(topics, broken)


def test_an_interrupted_run_resumes(topics, spies, tmp_path, no_report):
    _, learn, seen = spies
    config = {"steps": [learn(), "count"]}

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(topics, config, output=tmp_path, threads=1, progress=interrupt)
    resumed = compare(topics, config, output=tmp_path)
    assert (resumed.reused, len(seen["fits"])) == (2, 6)  # the first fold is encoded again
    assert "Reused 2 of 5 folds" in str(resumed)
    for trial in (tmp_path / ".trials").glob("*/*"):
        trial.write_text("{")
    assert scores(compare(topics, config, output=tmp_path)) == scores(resumed)
    assert compare(topics, config, output=tmp_path).reused == 5
    assert compare(topics, config, output=tmp_path, fresh=True).reused == 0
    assert scores(compare(topics, config)) == scores(resumed)


def test_no_change_is_served_a_stale_result(topics, tmp_path, no_report):
    words, plugin = tmp_path / "stop.txt", tmp_path / "cut.py"
    code = (
        "from reprkit import *\n"
        "class Cut(Step):\n"
        "    def transform(self, tokens: Tokens) -> Tokens:\n"
        "        return tokens.map_types(lambda token: token[:9])\n"
        "@hookimpl\n"
        "def reprkit_steps(): return {'cut_for_resuming': Cut}\n"
    )
    words.write_text("w1")
    plugin.write_text(code)
    steps = [{"stopwords": {"file": words}}, "cut_for_resuming", "count"]
    options, results = {}, set()
    for change in (
        lambda: None,
        lambda: words.write_text("w2\nart1"),
        lambda: plugin.write_text(code.replace("[:9]", "[:4]")),
        lambda: steps.append("tfidf"),
        lambda: topics.texts.sort(),
        lambda: topics.labels.reverse(),
        lambda: options.update(seed=1),
        lambda: options.update(folds=3),
        lambda: options.update(task={"classification": {"classifier": "knn"}}),
    ):
        change()
        config = {"plugins": [plugin], "steps": steps}
        kept = scores(compare(topics, config, output=tmp_path / "out", **options))
        assert kept == scores(compare(topics, config, **options))
        results.add(json.dumps(kept))
    assert len(results) == 9


def test_a_task_of_ones_own(topics):
    class Narrow(Task):
        metrics = {"narrow": "narrowness"}  # noqa: RUF012

        def score(self, trial):
            return Scores([[[1 / trial.held.width]]])

    assert compare(topics, ["bigrams", "count"], task=Narrow()).best == "count"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"task": "clasification"}, ConfigError, "Did you mean 'classification'"),
        ({"task": {"classification": {"classifier": "tree"}}}, ConfigError, "one of svm"),
        ({"task": "retrieval"}, InputError, "needs queries"),
        ({"metric": "map"}, ConfigError, "no metric 'map'"),
        ({"folds": 1}, ConfigError, "folds must be"),
        ({"configs": []}, ConfigError, "at least one"),
        ({"configs": "demo"}, ConfigError, "reprkit run"),
        ({"labels": ["a"]}, InputError, "1 labels for 240"),
    ],
)
def test_mistakes_get_a_message(topics, options, error, message):
    with pytest.raises(error, match=message):
        compare(topics, **options)


def test_a_rare_class_counts_in_macro_f1_though_most_folds_lack_it():
    result = compare([f"same w{row}" for row in range(60)], "count", labels=["a"] * 59 + ["b"])
    assert result.entries[0].cv["macro_f1"].mean == pytest.approx(59 / 119)


def test_lopsided_folds_give_the_score_of_all_predictions(topics):
    poor = {"name": "poor", "steps": [{"count": {"max_features": 5}}]}
    result = compare(topics.texts[:99] + ["same"] * 141, ["tfidf", poor], labels=topics.labels)
    plan = result.plan
    truth = [plan.labels[row] for fold in plan.folds for row in plan.rows(fold.held)]
    for entry in result.entries:
        codes = result.task.predictions(plan, entry.results, entry.settings(plan))[1]
        guesses = [plan.classes[code] for code in codes]
        expected = accuracy_score(truth, guesses), f1_score(truth, guesses, average="macro")
        assert [score.mean for score in entry.cv.values()] == pytest.approx(expected)
    first, second = (entry.cv["accuracy"].mean for entry in result.entries)
    assert result.entries[1].behind.mean == pytest.approx(first - second)
    assert "lopsided" in result.notes[0]


def test_the_winner_is_the_fit_that_was_tested(topics):
    topics.texts[0] = topics.texts[-1] = "repeated"
    topics.splits = ["train"] * 180 + ["test"] * 60
    result = compare(topics, "count")
    assert "repeated" not in result.winner.get_feature_names_out()
    assert 0 not in result.plan.rows(result.plan.test.fit)
    with pytest.raises(ReprkitError, match="Did you mean 'count'"):
        result.pipeline("cuont")


def test_a_failure_on_the_test_part_blanks_only_the_test_score(topics, tmp_path):
    class Fussy(Step):
        def transform(self, texts: Texts) -> Texts:
            if "poison" in list(texts):
                raise ValueError("poisoned")
            return texts

    topics.texts[-1], topics.splits = "poison", ["train"] * 180 + ["test"] * 60
    fussy = {"name": "fussy", "steps": [Fussy(), "tfidf"]}
    result = compare(topics, [fussy, {"steps": [{"count": {"max_features": 5}}]}], output=tmp_path)
    assert result.best == "fussy"
    assert [row["test_accuracy"] is None for row in result.rows()] == [True, False]
    assert "fussy has no test score" in str(result)


def test_shards_are_small_only_where_that_saves_memory(topics):
    class Hungry(Step):
        def shard_limit(self):
            return 500

        def transform(self, texts: Texts) -> Texts:
            return texts

    def largest(plan, steps):
        shared = SharedCorpus(plan, {"x": Pipeline({"steps": steps}).graph}, 1)
        return max(
            shard.batch.lengths.sum() for shard in shared.cache_for([], plan.folds[0]).shards
        )

    assert largest(cross_validate(topics, 2, 0), [Hungry(), "count"]) < 600
    topics.texts[:] = [text * 400 for text in topics.texts]
    assert largest(cross_validate(topics, 2, 0), ["ngrams", "count"]) > 1 << 21


@pytest.mark.parametrize("column", [list, np.array, pd.Series, lambda c: pd.array(c, "string")])
def test_columns_may_be_arrays_with_gaps(topics, column):
    splits, groups = ["train"] * 178 + [None] * 2 + ["test"] * 60, ["g"] * 9 + [None] * 231
    expected = scores(compare(replace(topics, splits=splits, groups=groups), "count"))
    splits[178], groups[9:99], groups[99:150] = np.nan, [""] * 90, [np.nan] * 51
    given = replace(topics, splits=column(splits), groups=column(groups))
    assert scores(compare(given, "count")) == expected


class Prepared(Step):
    def prepare(self):
        self.words_ = np.array(Path("model/words").read_text().split())

    def transform(self, tokens: Tokens) -> Tokens:
        return tokens.map_types(lambda word: "x" if word in self.words_ else word)


class Named(Step):
    model: str = "/"
    files: list[Path] | None = None

    def transform(self, tokens: Tokens) -> Tokens:
        words = Path("model/words").read_text().split()
        return tokens.map_types(lambda word: "x" if word in words else word)


@pytest.mark.parametrize("step", [Prepared(), Named(model="model"), Named(files=["model/words"])])
def test_resuming_notices_whatever_a_step_reads(topics, step, tmp_path, monkeypatch, no_report):
    monkeypatch.chdir(tmp_path)
    Path("model").mkdir()
    widths = []
    for words in ("w1", "w1", "w1 w2 w3"):
        Path("model/words").write_text(words)
        result = compare(topics, {"steps": [step, "count"]}, output="out")
        widths.append(result.entries[0].costs["features"])
    assert widths[0] == widths[1] == widths[2] + 2
    assert compare(topics, {"steps": [step, "count"]}, output="out").reused == 5


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages, which holds one."""
    site = tmp_path / "site"
    (site / "xx_tiny").mkdir(parents=True)
    (site / "xx_tiny-1.0.dist-info").mkdir()
    (site / "xx_tiny-1.0.dist-info/METADATA").write_text("Name: xx_tiny\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(site)
    yield site
    sys.modules.pop("xx_tiny", None)


def test_resuming_notices_a_changed_spacy_pipeline(site, topics, tmp_path, monkeypatch, no_report):
    spacy = pytest.importorskip("spacy")
    monkeypatch.setattr(spacy.util, "get_installed_models", lambda: ["xx_tiny"])
    (site / "xx_tiny/__init__.py").write_text(
        "import spacy\ndef load(**options): return spacy.load(__path__[0] + '/data', **options)"
    )
    nlp = spacy.blank("xx")
    rules = nlp.add_pipe("attribute_ruler")
    config = {"steps": [{"spacy": {"model": "xx_tiny", "form": "lemma", "tag": "none"}}, "count"]}

    def features():
        return compare(topics, config, output=tmp_path / "out").entries[0].costs["features"]

    rules.add([[{}]], {"LEMMA": "word"})
    nlp.to_disk(site / "xx_tiny/data")
    assert features() == features() == 1
    rules.add([[{"LOWER": "w1"}]], {"LEMMA": "other"})
    nlp.to_disk(site / "xx_tiny/data")
    assert features() == 2


def test_resuming_notices_another_build_of_the_same_version(site, topics, tmp_path, no_report):
    for build, reused in ("first", 0), ("first", 5), ("second", 0):
        (site / "xx_tiny-1.0.dist-info/RECORD").write_text(f"xx_tiny/__init__.py,sha256={build},9")
        assert compare(topics, "count", output=tmp_path / "out").reused == reused


def test_resuming_notices_a_file_that_a_step_reads_by_itself(topics, tmp_path, no_report):
    class Reading(Step):
        def transform(self, tokens: Tokens) -> Tokens:
            return tokens.map_types(lambda word: word[: int((tmp_path / "length").read_text())])

    configs = ["count", {"name": "reading", "steps": [Reading(), "tfidf"]}]
    for length, reused in ("9", 0), ("9", 10), ("1", 5):
        (tmp_path / "length").write_text(length)
        result = compare(topics, configs, output=tmp_path / "out")
        assert (result.reused, scores(result)) == (reused, scores(compare(topics, configs)))


@pytest.mark.parametrize(("room", "threads", "at_once"), [(0, None, 1), (2.5, None, 2), (0, 3, 3)])
def test_no_more_folds_run_at_once_than_memory_holds(topics, monkeypatch, room, threads, at_once):
    together, used = threading.Barrier(at_once, timeout=60), set()

    class Meeting(Task):
        metrics = {"nothing": "nothing"}  # noqa: RUF012

        def score(self, trial):
            used.add(threading.get_ident())
            together.wait()
            return Scores([[[0]]])

        def baseline(self, plan, fold):
            return [[0]]

    fold = sharing.FOLD_BYTES_PER_CHARACTER * sum(map(len, topics.texts))
    monkeypatch.setattr(sharing, "available_memory", lambda: int(room * fold))
    monkeypatch.setenv("REPRKIT_THREADS", "6")
    compare(topics, "count", task=Meeting(), folds=6, threads=threads)
    assert len(used) == at_once


def test_the_results_replace_no_input(topics_file, tmp_path):
    corpus = topics_file.rename(tmp_path / "results.csv")
    with pytest.raises(ReprkitError, match=r"results\.csv is also an input"):
        compare(read_corpus(corpus), "count", output=tmp_path)
    corpus = corpus.rename(topics_file)
    (winner := tmp_path / "winner.yaml").write_text("steps: [count]")
    (tmp_path / "set.yaml").write_text("representations: [winner.yaml]")
    with pytest.raises(ReprkitError, match=r"winner\.yaml is also an input"):
        compare(corpus, tmp_path / "set.yaml", output=tmp_path)
    winner.write_text("corpus: topics.csv\nrepresentations: [count]")
    with pytest.raises(ReprkitError, match=r"winner\.yaml is also an input"):
        run(winner, output=tmp_path)
