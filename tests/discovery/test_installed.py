"""Installed plugins, used from other processes as a user would."""

import inspect
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from reprkit.discovery import hookspecs

ROOT = Path(__file__).parents[2]
PREFIX = '''
from reprkit import Step, Tokens, hookimpl


class Prefix(Step):
    """Cut each token to its first characters."""

    length: int = 5

    def transform(self, tokens: Tokens) -> Tokens:
        return tokens.map_types(lambda token: token[: self.length])


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"prefix": Prefix}
'''


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of distributions, which only this test's subprocesses see."""
    folder = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "200")
    return folder


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip_install(project, site):
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", site, project, cwd=site.parent)


def place(site, name, source):
    """What pip would leave for a one-module distribution."""
    about = site / f"{name}-1.2.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
    (about / "entry_points.txt").write_text(f"[reprkit]\nprefix = {name}\n")
    (site / f"{name}.py").write_text(source)


def test_a_plugin_works_in_sweeps_threads_models_and_listings(site, tmp_path, command):
    place(site, "acme", PREFIX)
    script = """
        import reprkit
        config = {"steps": [{"prefix": {"length": "$n"}}, "count"], "matrix": {"n": [2, 3]}}
        for pipe in reprkit.sweep(config).values():
            pipe.set_params(threads=2, shard_size=10).fit(["cats catalog", "cart dogs"] * 20)
            print(*pipe.get_feature_names_out())
        pipe.save("model")
        print(reprkit.load("model").transform(["cattle dogma"]).toarray())
    """
    printed = python("-c", textwrap.dedent(script), cwd=tmp_path)
    assert printed.splitlines() == ["ca do", "car cat dog", "[[0 1 1]]"]
    assert "prefix: Tokens → Tokens, from acme 1.2" in command("steps", "prefix").stdout
    assert '"prefix"' in command("schema").stdout

    (site / "acme-1.2.dist-info" / "entry_points.txt").unlink()
    assert (
        "needs the step 'prefix' from acme 1.2"
        in command("encode", "example", "-m", "model").stderr
    )


def test_broken_plugins_are_reported_and_stop_nothing_else(site, command):
    broken = {
        "lacking": ("import not_installed", "not_installed"),
        "exiting": ("raise SystemExit('no licence')", "no licence"),
        "misspelt": (PREFIX.replace("reprkit_steps", "reprkit_step"), "reprkit_step"),
        "unannotated": (PREFIX.replace(": Tokens) -> Tokens", ")"), "needs annotations"),
        "instance": (PREFIX.replace(": Prefix}", ": Prefix()}"), "subclass of reprkit.Step"),
        "listed": (PREFIX.replace('{"prefix": Prefix}', "[Prefix]"), "must return a dict"),
        "hookless": (PREFIX.replace("@hookimpl", ""), "@hookimpl"),
    }
    for name, (source, _) in broken.items():
        place(site, name, source)
    place(site, "sound", PREFIX)
    done = command("steps")
    assert done.returncode == 0
    assert "Cut each token" in done.stdout and "tokenize" in done.stdout
    for name, (_, cause) in broken.items():
        assert any(f"of {name} " in line and cause in line for line in done.stderr.splitlines())


def test_two_steps_of_one_name_name_both_distributions(site, tmp_path, command):
    place(site, "first", PREFIX)
    place(site, "second", PREFIX)
    (tmp_path / "config.yaml").write_text("steps: [prefix]")
    done = command("encode", "example", "-c", "config.yaml")
    assert done.returncode == 1
    assert "'prefix' is defined by both first and second" in done.stderr
    assert "both first and second" in command("steps").stdout


def test_an_installed_plugin_may_use_register(site, command):
    source = PREFIX[: PREFIX.index("@hookimpl")] + "from reprkit.discovery.local import register\n"
    place(site, "acme", source + "register(Prefix)")
    done = command("steps", "prefix")
    assert "from acme" in done.stdout and not done.stderr


def test_a_new_plugin_installs_and_passes_its_tests(site, tmp_path, command):
    assert command("new-plugin", "word-start").returncode == 0
    project = tmp_path / "reprkit-word-start"
    pip_install(project, site)
    assert "2 passed" in python("-m", "pytest", "-q", project, cwd=tmp_path)
    assert command("encode", "example", "-c", project / "config.yaml").returncode == 0


@pytest.mark.parametrize(
    ("name", "cause"), [("a/b", "cannot name"), ("tfidf", "is taken"), ("mine", "already exists")]
)
def test_new_plugin_refuses(tmp_path, command, name, cause):
    (tmp_path / "reprkit-mine").mkdir()
    (tmp_path / "reprkit-mine" / "README.md").write_text("my work")
    assert cause in command("new-plugin", name).stderr
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["my work"]


def test_the_example_installs_and_works(site, tmp_path, command):
    example = ROOT / "plugins" / "example"
    pip_install(example, site)
    options = "-q", "-p", "no:cacheprovider", "--import-mode=importlib"
    assert "2 passed" in python("-m", "pytest", *options, example / "tests", cwd=tmp_path)
    command("encode", "example", "-c", example / "config.yaml", "-o", "out.csv", check=True)
    assert (tmp_path / "out.csv").read_text("utf-8").count("\n") > 3


def test_the_tutorial_builds_the_example():
    source = (ROOT / "plugins/example/reprkit_style/__init__.py").read_text("utf-8")
    assert source in (ROOT / "docs/plugins.md").read_text("utf-8")


def test_every_hook_is_documented():
    hooks = [name for name, _ in inspect.getmembers(hookspecs) if name.startswith("reprkit_")]
    page = (ROOT / "docs/plugins.md").read_text("utf-8")
    assert hooks
    assert [hook for hook in hooks if f"| `{hook}` |" not in page] == []


def test_threads_that_start_together_share_one_registry():
    script = """
import threading
from concurrent.futures import ThreadPoolExecutor
import reprkit

gate = threading.Barrier(4)

def first_use(_):
    gate.wait()
    return reprkit.registry()

found = list(ThreadPoolExecutor(4).map(first_use, range(4)))
print(all(one is reprkit.registry() for one in found))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
