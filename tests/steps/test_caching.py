import os
import sqlite3
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import reprkit
from reprkit import (
    ConfigError,
    Matrix,
    Pipeline,
    PluginError,
    Step,
    Texts,
    Tokens,
    cache_folder,
    cached,
)
from reprkit.testing import check_step

TEXTS = ["one", "three", "", "one", "seventeen"]


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("REPRKIT_CACHE", str(tmp_path / "cache"))
    Slow.seen.clear()
    return tmp_path / "cache" / "encoded.sqlite"


class Slow(Step):
    seen: ClassVar = []
    width: int = 2
    file: Path | None = None

    offset_: int = 0

    @cached
    def transform(self, texts: Texts) -> Matrix:
        self.seen.extend(texts)
        rows = [[len(text) * self._factor + self.offset_] * self.width for text in texts]
        return Matrix.of(np.array(rows, float), map(str, range(self.width)))

    @cached
    def transform_queries(self, texts: Texts) -> Matrix:
        return Matrix.of(-np.ones((len(texts), self.width)), map(str, range(self.width)))

    @cached_property
    def _factor(self):
        return int(self.file.read_text()) if self.file else 1


def column(step, texts=TEXTS):
    return step.transform(Texts(texts)).values[:, 0].tolist()


def test_each_text_is_encoded_once_in_any_order():
    rng, words = np.random.default_rng(0), ["x" * length for length in range(700)]
    asked = [rng.choice(words, size).tolist() for size in (600, 1, 300, 900)]
    for texts in asked * 2:
        assert column(Slow(), texts) == list(map(len, texts))
    assert sorted(Slow.seen) == sorted({text for texts in asked for text in texts})


def test_a_comparison_and_its_rerun_encode_each_text_once(tmp_path):
    texts = [f"{'a' * (row % 2 * 9)}{row}" for row in range(30)]
    configs = [{"name": "plain", "steps": [Slow()]}, {"name": "unit", "steps": [Slow(), "cast"]}]
    for seed in (0, 1):
        reprkit.compare(texts, configs, labels=["a", "b"] * 15, folds=3, seed=seed)
    assert sorted(Slow.seen) == sorted(texts)


def test_parameters_state_files_and_queries_are_told_apart(tmp_path):
    step, file = Slow(), tmp_path / "factor"
    assert column(step, ["ab"]) == [2]
    assert Slow(width=3).transform(Texts(["ab"])).width == 3
    assert step.transform_queries(Texts(["ab"])).values[0, 0] == -1
    step.offset_ = 10
    assert column(step, ["ab"]) == [12]
    for factor in (3, 40):
        file.write_text(str(factor))
        assert column(Slow(file=file), ["ab"]) == [2 * factor]


def test_what_is_learned_in_place_is_noticed():
    class Learning(Step):
        def learn(self, texts):
            self.sizes_ = [len(texts)]

        @cached
        def transform(self, texts: Texts) -> Matrix:
            return Matrix.of([self.sizes_] * len(texts), ["size"])

    step = Learning()
    step.learn(TEXTS)
    assert column(step, ["a"]) == [5]
    step.sizes_[0] = 6
    assert column(step, ["a"]) == [6]


def test_a_class_that_is_defined_again_starts_afresh():
    for value in (1, 2):

        class Constant(Step):
            given: ClassVar = value

            @cached
            def transform(self, texts: Texts) -> Matrix:
                return Matrix.of([[self.given]] * len(texts), ["value"])

        assert column(Constant(), ["a"]) == [value]


def test_tokens_are_told_apart_by_their_sentences():
    class Starts(Step):
        @cached
        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    pipeline = Pipeline({"steps": ["tokenize", Starts(), {"ngrams": {"min": 2, "max": 2}}]})
    for _ in range(2):
        assert list(pipeline.transform(["a b", "a. b", "a b"])) == [["a b"], [], ["a b"]]
    check_step(Starts())


def test_conformance():
    check_step(Slow())


def test_a_malformed_output_is_reported_and_not_kept():
    class Short(Step):
        @cached
        def transform(self, texts: Texts) -> Texts:
            return texts[1:]

    for _ in range(2):
        with pytest.raises(PluginError, match="malformed"):
            Pipeline({"steps": [Short()]}).transform(["a", "b"])


def test_the_oldest_make_room(cache, monkeypatch):
    def fill(part):
        column(Slow(width=100), [f"{part} {row}" for row in range(100)])

    for part in range(10):
        fill(part)
    monkeypatch.setenv("REPRKIT_CACHE_GB", "0.0003")
    fill(10)
    assert 100_000 < cache.stat().st_size <= 300_000
    Slow.seen.clear()
    fill(10)
    assert not Slow.seen
    fill(0)
    assert len(Slow.seen) == 100


def test_it_can_be_turned_off(monkeypatch):
    monkeypatch.setenv("REPRKIT_CACHE_GB", "0")
    assert column(Slow()) == [3, 5, 0, 3, 9]
    assert not cache_folder().exists()
    monkeypatch.setenv("REPRKIT_CACHE_GB", "2G")
    with pytest.raises(ConfigError, match="REPRKIT_CACHE_GB must be a number"):
        column(Slow())


@pytest.mark.parametrize("damage", ["content", "header", "end"])
def test_what_is_damaged_is_encoded_again(cache, damage):
    column(Slow())
    content = cache.read_bytes()
    nine, eight = np.float64(9).tobytes(), np.float64(8).tobytes()
    damaged = {"content": content.replace(nine, eight), "header": b"?" * 999, "end": content[:5000]}
    cache.write_bytes(damaged[damage])
    for _ in range(2):
        assert column(Slow()) == [3, 5, 0, 3, 9]
    assert Slow.seen.count("three") == 2


def test_a_folder_that_cannot_be_written_is_only_a_warning(cache, caplog):
    cache.parent.touch()
    assert column(Slow()) == column(Slow()) == [3, 5, 0, 3, 9]
    assert caplog.text.count("Set REPRKIT_CACHE") == 1


PLUGIN = """
from reprkit import Matrix, Step, Texts, cached

class Scaled(Step):
    @cached
    def transform(self, texts: Texts) -> Matrix:
        from . import helper

        print("encoding")
        return Matrix.of([[len(text) * helper.FACTOR] for text in texts], ["size"])
"""
PROGRAM = """
from plugin.steps import Scaled, Texts
print(sum(Scaled().transform(Texts(["a" * size])).values[0, 0] for size in range(100)))
"""


def test_processes_share_it_until_the_code_changes(tmp_path, cache):
    def start():
        line = [sys.executable, "-B", "-c", PROGRAM]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(line, cwd=tmp_path, env=os.environ, **options)

    def printed(process):
        return set(process.communicate()[0].split())

    (tmp_path / "plugin").mkdir()
    for name, source in {"__init__": "", "steps": PLUGIN, "helper": "FACTOR = 1.0"}.items():
        (tmp_path / "plugin" / f"{name}.py").write_text(source)
    for process in [start(), start(), start()]:
        assert printed(process) - {"encoding"} == {"4950.0"}
    assert printed(start()) == {"4950.0"}
    (tmp_path / "plugin" / "helper.py").write_text("FACTOR = 2.0")
    assert printed(start()) == {"encoding", "9900.0"}
    database = sqlite3.connect(cache)
    assert database.execute("SELECT count(*) FROM documents").fetchone() == (200,)
    database.close()
