"""Whatever stops a write, the earlier files stay whole."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reprkit import Pipeline, ReprkitError, Step, Tokens, open_corpus

SUFFIXES = ["npz", "npy", "mtx", "svm", "parquet", "csv", "jsonl"]


def visible(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*")}


@pytest.fixture
def pipeline():
    return Pipeline(shard_size=500, threads=1).fit(["a b c"])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ctrl_c(suffix, pipeline, tmp_path):
    def texts():
        yield from ["a b"] * 500
        signal.raise_signal(signal.SIGINT)

    pipeline.write(["a"], tmp_path / f"x.{suffix}")
    before = visible(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        pipeline.write(texts(), tmp_path / f"x.{suffix}")
    assert visible(tmp_path) == before
    assert len(list(tmp_path.iterdir())) == len(before)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("short", [1, 3000])
def test_a_full_disk(suffix, short, pipeline, tmp_path):
    """A limit on the size of files makes the same calls fail. Long labels fill the sidecar."""
    resource = pytest.importorskip("resource")
    path, corpus = (
        tmp_path / f"x.{suffix}",
        (["a b"] * 200, tmp_path / f"x.{suffix}", ["y" * 50] * 200),
    )
    room = max(file.stat().st_size for file in pipeline.write(*corpus)) - short
    pipeline.write(["a"], path)
    before, limits = visible(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(ReprkitError, match="cannot be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            pipeline.write(*corpus)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert visible(tmp_path) == before
    assert len(list(tmp_path.iterdir())) == len(before)


def test_a_kill(pipeline, tmp_path):
    script = """if True:
        import os, reprkit
        def texts():
            yield from ["a b"] * 50_000
            os.kill(os.getpid(), 9)
        reprkit.Pipeline(shard_size=500).fit(["a b"]).write(texts(), "x.npy")
    """
    pipeline.write(["a"], tmp_path / "x.npy")
    before = visible(tmp_path)
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode
    assert next(tmp_path.glob(".*.partial")).stat().st_size
    assert visible(tmp_path) == before


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize(("name", "output"), [("b.csv", "b.csv"), ("b.npy.meta.json", "b.npy")])
def test_an_output_that_is_an_input(link, name, output, pipeline, tmp_path):
    (source := tmp_path / "a.csv").write_text("text\na\n")
    getattr(tmp_path / name, link)(source)
    with pytest.raises(ReprkitError, match="also an input"):
        pipeline.write(open_corpus(source), tmp_path / output)
    assert source.read_text() == "text\na\n"


def test_a_vocabulary_file_is_an_input_too(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("a\n")
    with pytest.raises(ReprkitError, match="also an input"):
        Pipeline({"steps": [{"count": {"vocabulary": terms}}]}).write(["a"], terms)


class Lexicons(Step):
    listed: list[Path] | None = None
    paired: tuple[str, Path] | None = None
    unordered: set[Path] | None = None
    grouped: dict[str, list[Path]] | None = None
    weighted: dict[Path, float] | None = None

    def transform(self, tokens: Tokens) -> Tokens:
        return tokens


@pytest.mark.parametrize(
    "given",
    [
        {"listed": ["other.csv", "terms.csv"]},
        {"paired": ["nouns", "terms.csv"]},
        {"unordered": ["terms.csv"]},
        {"grouped": {"nouns": ["terms.csv"]}},
        {"weighted": {"terms.csv": 0.5}},
    ],
)
def test_a_path_inside_a_parameter_is_an_input_too(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (terms := tmp_path / "terms.csv").write_text("a\n")
    with pytest.raises(ReprkitError, match="also an input"):
        Pipeline({"steps": [Lexicons(**given), "count"]}).write(["a"], terms, fit=True)
    assert terms.read_text() == "a\n"


def test_a_failed_write_does_not_refit(pipeline, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ReprkitError, match="cannot be written"):
        pipeline.write(["z"], tmp_path / "file" / "x.npz", fit=True)
    assert pipeline.get_feature_names_out().tolist() == ["a", "b", "c"]
