"""Stop lists that hold function words only: negation and content stay in the text."""

import functools
import tomllib
from pathlib import Path

import regex

from reprkit.languages import CODES


@functools.cache
def recipes() -> dict[str, dict[str, str]]:
    """How to make the list of each language that has one."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@functools.cache
def stop_list(language: str) -> frozenset[str]:
    recipe = recipes()[language]
    taken = regex.compile(recipe.get("only", r"[\p{L}\p{M}' ]+")).fullmatch
    borrowed = _spelled(list(filter(taken, _source(language))), recipe)
    spared = _listed(language, "content") | negations(language)
    return (borrowed - spared) | _listed(language, "added")


def negations(language: str) -> frozenset[str]:
    return _listed(language, "negations")


def _listed(language: str, key: str) -> frozenset[str]:
    recipe = recipes()[language]
    return _spelled([word.replace("_", " ") for word in recipe.get(key, "").split()], recipe)


def _spelled(words: list[str], recipe: dict[str, str]) -> frozenset[str]:
    for usual, other in map(tuple, recipe.get("variants", "").split()):
        words = words + [word.replace(usual, other) for word in words]
    return frozenset(words)


def _source(language: str) -> list[str]:
    match recipes()[language].get("source"):
        case "bm25s":
            from bm25s import stopwords

            name = "EN_PLUS" if language == "english" else language.upper()
            return list(getattr(stopwords, f"STOPWORDS_{name}"))
        case "stopwordsiso":
            import stopwordsiso

            return list(stopwordsiso.stopwords(CODES[language]))
    return []
