"""Real text on any machine: the standard library's docstrings, labelled by package."""

import ast
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from reprkit.corpus import Corpus
from reprkit.errors import InputError

NAME = "python-docstrings"
PACKAGES = (
    "asyncio", "email", "http", "importlib", "logging", "multiprocessing", "unittest", "urllib",
    "xml",
)  # fmt: skip
FEWEST_WORDS = 8
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def read_docstrings() -> Corpus:
    """The source files are parsed, never imported."""
    library = Path(sysconfig.get_path("stdlib"))
    found = [(text, package) for package in PACKAGES for text in _docstrings(library / package)]
    if not found:
        raise InputError(f"{library} holds no Python source. Compare on a corpus of your own.")
    return Corpus([text for text, _ in found], labels=[package for _, package in found])


def _docstrings(package: Path) -> Iterator[str]:
    for file in sorted(package.rglob("*.py")):
        if "test" not in file.relative_to(package).parts:
            for node in ast.walk(ast.parse(file.read_bytes())):
                text = ast.get_docstring(node) if isinstance(node, _DOCUMENTED) else None
                if text and len(text.split()) >= FEWEST_WORDS:
                    yield text
