import dataclasses
import pickle
import subprocess
import sys
import textwrap
import zipfile
from collections import Counter

import numpy as np
import pytest

import reprkit
from reprkit import Graphs, Matrix, Pipeline, PluginError, Step, Strings, Tokens
from reprkit.discovery import load_plugin, register

SOURCE = '''\
from __future__ import annotations
from typing import Literal

from reprkit import Step, Tokens, hookimpl


class Cut(Step):
    """Keep one end of each token."""

    length: int = 2
    end: Literal["start", "end"] = "start"

    def transform(self, tokens: Tokens) -> Tokens:
        return tokens.map_types(lambda token: token[: self.length])


@hookimpl
def reprkit_steps():
    return {"cut": Cut}


@hookimpl
def reprkit_measures():
    return {"letters": lambda graph: {word: len(word) for word in graph}}
'''
SEARCH = """
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    texts, labels = ["aax", "aay"] * 4, [0, 1] * 4
    model = make_pipeline(reprkit.Pipeline(config), MultinomialNB())
    print(cross_val_score(model, texts, labels, cv=2, n_jobs=2, error_score="raise").mean())
    search = GridSearchCV(model, {"pipeline__cut__length": [1, 3]}, cv=2, n_jobs=2)
    print(search.fit(texts, labels).cv_results_["mean_test_score"])
"""


pytestmark = pytest.mark.usefixtures("own_registry")


@pytest.fixture
def config(tmp_path):
    """A config beside its plugin, away from the working folder."""
    (tmp_path / "project").mkdir()
    (tmp_path / "project/mine.py").write_text(SOURCE)
    (tmp_path / "project/config.yaml").write_text("plugins: [mine.py]\nsteps: [cut, count]")
    return tmp_path / "project/config.yaml"


def run(*parts):
    script = "\n".join(map(textwrap.dedent, parts))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_config_names_a_file_which_runs_again_once_changed(config):
    old = Pipeline(config)
    config.with_name("mine.py").write_text(SOURCE.replace("[: self", "[-1] * 2 or token[: self"))
    assert list(Pipeline(config).fit(["cat"]).get_feature_names_out()) == ["tt"]
    assert list(old.fit(["cat"]).get_feature_names_out()) == ["ca"]


def test_a_saved_model_runs_no_file(config, command, tmp_path):
    plugin = config.with_name("mine.py")
    Pipeline(config).fit(["cat"]).save("model")
    with zipfile.ZipFile("model") as model, zipfile.ZipFile("edited", "w") as edited:
        for name in model.namelist():
            key = f'"config": {{"plugins": ["{plugin}"],'.encode()
            edited.writestr(name, model.read(name).replace(b'"config": {', key))
    plugin.write_text(SOURCE + "open('ran', 'w').close()")
    for model in ("model", "edited"):
        assert (
            f"needs the step 'cut' from {plugin}"
            in command("encode", "example", "-m", model).stderr
        )
    assert not (tmp_path / "ran").exists()
    command("encode", "example", "-m", "model", "--plugin", plugin, check=True)


def test_the_flag_also_stands_before_the_command(config, command):
    listed = command("--plugin", config.with_name("mine.py"), "steps", "cut")
    assert "Keep one end" in listed.stdout


def test_steps_and_measures_of_a_file_reach_worker_processes(config):
    steps = ["cut", "graph_of_words", {"centrality": {"measure": "letters"}}]
    content = {"plugins": ["project/mine.py"], "steps": steps}
    assert run(f"import reprkit; config = {content}", SEARCH) == ["0.5", "[0.5 1. ]"]


def test_a_notebook_class_reaches_worker_processes():
    setup = """
        import reprkit
        from reprkit.discovery import register
        register(Cut)
        config = {"steps": ["cut", "count"]}
    """
    assert run(SOURCE, setup, SEARCH) == ["0.5", "[0.5 1. ]"]


def test_a_pickle_opens_in_a_new_process(config, tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(Pipeline(config).fit(["cat dog"])))
    script = "import pickle; print(pickle.load(open('pickle', 'rb')).transform(['do']).toarray())"
    assert run(script) == ["[[0 1]]"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1\n1 / 0", r"mine.py:2 failed to load. ZeroDivisionError"),
        ("def (", r"mine.py failed to load. SyntaxError.*line 1"),
        (SOURCE.replace('"cut"', '"count"'), r"'count' is defined by both .*mine.py and reprkit"),
        (SOURCE.replace("@hookimpl", ""), "needs @hookimpl"),
    ],
)
def test_a_faulty_file_is_named_and_harms_nothing(config, source, cause):
    config.with_name("mine.py").write_text(source)
    with pytest.raises(PluginError, match=f"config.yaml:1: .*{cause}"):
        Pipeline(config)
    assert Pipeline("count").fit_transform(["a b"]).sum() == 2


def test_a_missing_file():
    with pytest.raises(PluginError, match=r"absent\.py cannot be read"):
        load_plugin("absent.py")


class Rarity(Step):
    """A learning encoder in plain Python."""

    def tally(self, tokens: Tokens):
        return Counter(word for document in tokens for word in document)

    def learn(self, counts):
        self.counts_ = counts

    def transform(self, tokens: Tokens) -> Matrix:
        rows = [{w: 1 / self.counts_[w] for w in d if w in self.counts_} for d in tokens]
        return Matrix.from_dicts(rows, sorted(self.counts_))


class GraphSize(Step):
    def transform(self, graphs: Graphs) -> Matrix:
        return Matrix.of([[len(g), g.number_of_edges()] for g in graphs], ["nodes", "edges"])


def test_plain_python_encoders_are_sharded_and_saved():
    register(Rarity)
    register(GraphSize)
    union = {"union": {"words": ["rarity"], "graph": ["graph_size"]}}
    Pipeline({"steps": [union]}, threads=2, shard_size=2).fit(["a b", "a", "a a"]).save("model")
    assert reprkit.load("model").transform(["b a z"]).toarray().tolist() == [[0.25, 1, 3, 3]]


def test_register_is_a_decorator_and_may_run_again():
    assert register("one")(Rarity) is register(name="two")(Rarity) is register(Rarity, "three")
    register(GraphSize, "one")
    assert [reprkit.registry().steps[name] for name in ("one", "two")] == [GraphSize, Rarity]
    with pytest.raises(PluginError, match="'count' is defined by both"):
        register(Rarity, "count")
    with pytest.raises(PluginError, match=r"subclass of reprkit\.Step"):
        register(len)
    assert Pipeline("count").fit_transform(["a b"]).sum() == 2


def replaced(**fields):
    return lambda batch: dataclasses.replace(batch, **{n: f(batch) for n, f in fields.items()})


MALFORMED = {
    Tokens: [
        lambda tokens: None,
        list,
        lambda tokens: tokens[:1],
        lambda tokens: tokens.map_types(len),
        lambda tokens: 1 / 0,
        replaced(ids=lambda t: t.ids + 10**6),
        replaced(ids=lambda t: t.ids - 1),
        replaced(ids=lambda t: t.ids.tolist()),
        replaced(offsets=lambda t: t.offsets * 9),
        replaced(distances=lambda t: t.distances[:1]),
        replaced(types=lambda t: Strings.of(["a"] * len(t.types))),
        replaced(types=lambda t: Strings(t.types.data, t.types.offsets + 10**6)),
    ],
    Matrix: [
        lambda matrix: matrix.values,
        replaced(indices=lambda m: m.indices + np.int32(10**6)),
        replaced(indices=lambda m: m.indices.tolist()),
        replaced(data=lambda m: m.data[:1]),
        replaced(data=lambda m: m.data * np.inf),
        replaced(offsets=lambda m: m.offsets[::-1]),
        replaced(names=lambda m: m.names[:1]),
        replaced(names=lambda m: Strings(m.names.data, m.names.offsets * 10**8)),
        replaced(lengths=lambda m: m.lengths[:1]),
        replaced(unknown_counts=lambda m: m.lengths[:1]),
    ],
    Graphs: [
        list,
        replaced(targets=lambda g: g.targets + np.int32(10**6)),
        replaced(nodes=lambda g: g.nodes + np.int32(10**6)),
    ],
}


@pytest.mark.parametrize(("kind", "spoil"), [(k, s) for k in MALFORMED for s in MALFORMED[k]])
def test_malformed_output_is_an_error_that_names_the_step(kind, spoil):
    @register
    class Spoiler(Step):
        def transform(self, batch: kind) -> kind:
            return spoil(batch)

    steps = ["spoiler", "centrality" if kind is Graphs else "normalize"]
    with pytest.raises(PluginError, match="'spoiler'"):
        Pipeline({"steps": steps}).fit_transform(["a b c", "c d", "e"])


def test_formats_and_tasks_are_pluggable_too(command, tmp_path):
    source = """
        from reprkit import hookimpl
        from reprkit.experiments import Scores, Task

        def read(file):
            for number, line in enumerate(file.lines(), 1):
                yield number, dict(zip(["label", "text"], line.split("|")))

        def write(shards, file):
            for shard in shards:
                file.write(bytes(int(row.sum()) for row in shard.batch))

        class Width(Task):
            metrics = {"width": "Columns per hundred"}

            def score(self, trial):
                return Scores([[[trial.held.width / 100]]])

        reprkit_readers = hookimpl(lambda: {".bars": read})
        reprkit_writers = hookimpl(lambda: {".sums": write})
        reprkit_tasks = hookimpl(lambda: {"width": Width})
    """
    (tmp_path / "mine.py").write_text(textwrap.dedent(source))
    (tmp_path / "in.bars").write_text("".join(f"{n % 2}|{'a ' * n}b\n" for n in range(1, 21)))
    options = "in.bars", "--plugin", "mine.py", "-c", "count"
    command("encode", *options, "-o", "out.sums", check=True)
    assert list((tmp_path / "out.sums").read_bytes()) == list(range(2, 22))
    compared = command("compare", *options, "--task", "width", "-o", "results")
    assert "Columns per hundred" in compared.stdout, compared.stderr


def test_no_output_replaces_a_plugin(config, command):
    run = command("fit", "example", "-c", config, "-o", "project/mine.py")
    assert "also an input" in run.stderr
    assert (config.parent / "mine.py").read_text() == SOURCE


def test_the_config_of_a_winner_runs_as_it_is(config, command, tmp_path):
    (config.parent / "stops.txt").write_text("the")
    config.write_text("plugins: [mine.py]\nsteps: [{stopwords: {file: stops.txt}}, cut, count]")
    texts = [f"the {word} {row}" for row in range(10) for word in ("soup", "train")]
    reprkit.compare(texts, "project/config.yaml", labels=["food", "travel"] * 10, output="a/b")
    run = command("encode", "example", "-c", "a/b/winner.yaml")
    assert run.returncode == 0, run.stderr


def test_each_file_imports_the_module_beside_it(own_registry, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "beside_a_plugin.py").write_text(f"VALUE = {name!r}")
        (tmp_path / name / "plugin.py").write_text("from beside_a_plugin import VALUE")
    assert [reprkit.load_plugin(f"{name}/plugin.py").VALUE for name in "ab"] == ["a", "b"]
