import os
import random
import subprocess
import sys
import tracemalloc
import uuid

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from reprkit.cli import app

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    os.environ["REPRKIT_CACHE_GB"] = "0"  # for the fixtures that run before `own_cache`


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """No test reads or writes the user's cache of encoded texts."""
    monkeypatch.setenv("REPRKIT_CACHE", str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex))
    monkeypatch.delenv("REPRKIT_CACHE_GB")


@pytest.fixture(scope="session")
def mixed_texts():
    """Seeded documents in several scripts, with Zipf's frequencies, sentences and empty rows."""
    rng = random.Random(0)
    alphabets = ["abcdeABCDE", "abcéÉß", "абвгдАБ", "αβσΣ", "कखगिी्", "我们喜欢茶", "012"]
    words = ["".join(rng.choices(rng.choice(alphabets), k=rng.randint(1, 9))) for _ in range(600)]
    words[:4] = "the", "can't", "3.14", "👍"
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    gaps = [" "] * 12 + [", ", ". ", "! ", "\n", "\n\n", "-"]
    return [
        "".join(
            word + rng.choice(gaps) for word in rng.choices(words, weights, k=rng.randrange(40))
        )
        for _ in range(150)
    ]


@pytest.fixture
def command(tmp_path):
    """Runs `reprkit ...` as a process of its own, in an empty folder."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "reprkit", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def cli():
    """Runs `reprkit ...` in this process. It must succeed, and its errors are raised."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture(scope="session")
def peak_memory():
    """The most bytes that a call holds at once, of those that it allocates."""

    def measure(function, *arguments):
        tracemalloc.start()
        try:
            function(*arguments)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    return measure


@pytest.fixture(scope="session")
def gensim():
    """Skips the test where gensim is missing, as on Python 3.14."""
    return pytest.importorskip("gensim")


@pytest.fixture
def own_registry(monkeypatch, tmp_path):
    """A working folder and a registry that no other test sees."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("reprkit.discovery.local._loaded", {})
    monkeypatch.setattr("reprkit.discovery.catalogs._registry", None)
