"""The manual's examples run, its links lead somewhere, and its reference is current."""

import ast
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import reprkit

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    pattern = rf"(?<!<!-- not run -->\n)^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples(page, tmp_path):
    # A process of its own, as an example may register a step.
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    run = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pages_with("yaml")
def test_configs(page, tmp_path):
    for block in blocks(page, "yaml"):
        if yaml.safe_load(block).keys() <= {"name", "language", "steps", "matrix"}:
            (tmp_path / "example.yaml").write_text(block, "utf-8")
            assert reprkit.sweep(tmp_path / "example.yaml")


@pages_with("console")
def test_commands_print_what_is_shown(page, command, tmp_path):
    assert any("$ reprkit " in block for block in blocks(page, "console")), "nothing to run"
    for block in blocks(page, "console"):
        assert block.startswith("$ "), f"a console block starts with a prompt:\n{block}"
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            program, *arguments = shlex.split(line, comments=True)
            if program == "cat":
                (tmp_path / arguments[0]).write_text(shown, "utf-8")
                continue
            assert program == "reprkit", line
            run = command(*arguments)
            status, printed = (1, run.stderr) if shown.startswith("Error:") else (0, run.stdout)
            assert run.returncode == status, f"{line}\n{run.stderr}"
            assert " ".join(shown.split()) in " ".join(printed.split()), run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(ROOT / "docs" / "make_reference.py")


@pytest.mark.parametrize("name", ["steps.md", "api.md"])
def test_the_reference_is_current(reference, name):
    page = reference["PAGES"][name]()
    assert (ROOT / "docs" / name).read_text("utf-8") == page, "run docs/make_reference.py"


def test_the_reference_has_all_that_built_in_steps_import(reference):
    sources = (file.read_text("utf-8") for file in (ROOT / "plugins").rglob("*.py"))
    imported = {
        (statement.module, alias.name)
        for source in sources
        for statement in ast.walk(ast.parse(source))
        if isinstance(statement, ast.ImportFrom) and statement.module.split(".")[0] == "reprkit"
        for alias in statement.names
    }
    names = reference["public_names"]
    assert imported - {(m, name) for m in reference["MODULES"] for name in names(m)} == set()
