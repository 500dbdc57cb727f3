"""Translates scikit-learn's vectorizers into configs, which name steps as a user's would."""

import codecs
import math
import numbers
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from reprkit.errors import ConfigError
from reprkit.running import Shards, fit_graph
from reprkit.steps import Node, StepGraph, Upstream
from reprkit.strings import Strings
from reprkit.strings.patterns import may_find_nothing, without_backspace

_DEFAULT_PATTERN = r"(?u)\b\w\w+\b"
_WRITE_A_STEP = "Write it as a step: see reprkit.register."
_METHODS = (
    "build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words", "decode",
    "_word_ngrams", "_char_ngrams", "_char_wb_ngrams", "fit", "fit_transform", "transform",
)  # fmt: skip


def steps_of(vectorizer: Any) -> list[Any]:
    """A config's `steps` that give the output of a `CountVectorizer` or `TfidfVectorizer`."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    if not isinstance(vectorizer, CountVectorizer):
        raise ConfigError(
            f"Pass a CountVectorizer or a TfidfVectorizer, not {type(vectorizer).__name__}."
        )
    weighs = isinstance(vectorizer, TfidfVectorizer)
    base = TfidfVectorizer if weighs else CountVectorizer
    for method in _METHODS:
        if method in vars(vectorizer) or getattr(type(vectorizer), method) != getattr(base, method):
            raise _refusal(f"its own {method} method", _WRITE_A_STEP)
    return [*_cleaning(vectorizer), *_terms(vectorizer), *_numbers(vectorizer, weighs)]


def fitted_like(graph: StepGraph, vectorizer: Any) -> StepGraph:
    """The graph with what the vectorizer learned, which includes no counts."""
    terms = Strings.of(vectorizer.get_feature_names_out())
    states = {"count": {"terms_": terms, "counts_": np.zeros(len(terms), np.int64)}}
    if "tfidf" in graph.nodes:
        if vectorizer.use_idf and not hasattr(vectorizer, "idf_"):
            raise _refusal("idf_", "It has a vocabulary_ and no idf_. Fit it, or clone it.")
        idf = vectorizer.idf_ if vectorizer.use_idf else np.ones(len(terms))
        states["tfidf"] = {"weights_": np.where(np.isfinite(idf), idf, 0).astype(np.float64)}

    def fit(node: Node, shards: Shards, upstream: Upstream) -> tuple[Node, Shards]:
        known = node.name in states
        return node.restored(states[node.name]) if known else node.prepared(upstream), shards

    return fit_graph(graph, Shards([]), fit)[0]


def _refusal(what: str, advice: str) -> ConfigError:
    return ConfigError(f"This vectorizer cannot be carried over, because of {what}. {advice}")


def _cleaning(vectorizer: Any) -> list[Any]:
    reading = {
        "input": vectorizer.input == "content",
        "encoding": _is_utf8(vectorizer.encoding),
        "decode_error": vectorizer.decode_error == "strict",
    }
    for name, is_default in reading.items():
        if not is_default:
            advice = "A pipeline takes texts: read them first, and leave this at its default."
            raise _refusal(f"{name}={getattr(vectorizer, name)!r}", advice)
    for name in ("analyzer", "preprocessor", "strip_accents"):
        if callable(getattr(vectorizer, name)):
            raise _refusal(f"the function in {name}", _WRITE_A_STEP)
    steps: list[Any] = ["lowercase"] if vectorizer.lowercase else []
    if vectorizer.strip_accents:
        steps.append({"strip_accents": {"rule": vectorizer.strip_accents}})
    return steps


def _is_utf8(encoding: str) -> bool:
    try:
        return codecs.lookup(encoding).name == "utf-8"
    except LookupError:
        return False


def _terms(vectorizer: Any) -> list[Any]:
    sizes = dict(zip(("min", "max"), vectorizer.ngram_range, strict=True))
    if not 1 <= sizes["min"] <= sizes["max"] <= 32:
        raise _refusal(f"ngram_range={vectorizer.ngram_range}", "Sizes run from 1 to 32.")
    if vectorizer.analyzer == "char":  # the whole text as one token
        spaces = {"replace": {"pattern": r"\s\s+", "by": " "}}
        return [spaces, _tokenize(pattern="(?s).+"), {"char_ngrams": sizes | {"pad": False}}]
    if vectorizer.analyzer == "char_wb":
        return [_tokenize(rule="whitespace"), {"char_ngrams": sizes}]
    if vectorizer.analyzer != "word":
        raise _refusal(f"analyzer={vectorizer.analyzer!r}", "Use word, char or char_wb.")
    steps = [_words(vectorizer)]
    if isinstance(vectorizer.stop_words, str) and vectorizer.stop_words != "english":
        raise _refusal(f"stop_words={vectorizer.stop_words!r}", "Use 'english', or list the words.")
    if stops := vectorizer.get_stop_words():
        steps.append({"stopwords": {"words": sorted(stops), "exact": True}})
    return steps if sizes["max"] == 1 else [*steps, {"ngrams": sizes}]


def _tokenize(**parameters: str) -> dict[str, Any]:
    return {"tokenize": parameters | {"sentences": False}}


def _words(vectorizer: Any) -> dict[str, Any]:
    pattern = vectorizer.token_pattern
    if vectorizer.tokenizer is str.split:
        return _tokenize(rule="whitespace")
    if vectorizer.tokenizer is not None:
        raise _refusal("the function in tokenizer", _WRITE_A_STEP)
    if pattern == _DEFAULT_PATTERN:
        return _tokenize(rule="sklearn")
    try:
        found = re.findall(pattern, "a sample, 1")
    except (re.error, TypeError):
        raise _refusal(f"token_pattern={pattern!r}", "It is not a regular expression.") from None
    if "" in found or may_find_nothing(pattern):
        advice = "It can give an empty token, which reprkit drops. Make it match a character."
        raise _refusal(f"token_pattern={pattern!r}", advice)
    return _tokenize(pattern=without_backspace(pattern))


def _numbers(vectorizer: Any, weighs: bool) -> list[Any]:
    dtype = np.dtype(vectorizer.dtype).name
    vocabulary = _vocabulary(vectorizer)
    steps: list[Any] = [{"count": vocabulary}]
    if vectorizer.binary or dtype == "bool":
        # With binary counts, the most frequent terms are those in the most documents.
        steps = ["distinct", *steps] if vocabulary.get("max_features") else [*steps, "binary"]
    if weighs:
        smoothing = "sklearn" if vectorizer.smooth_idf else "unsmoothed"
        weighting = {
            "tf": "sublinear" if vectorizer.sublinear_tf else "raw",
            "idf": smoothing if vectorizer.use_idf else "none",
            "norm": vectorizer.norm or "none",
        }
        steps.append({"tfidf": weighting})
        needs_cast = dtype == "float32"  # scikit-learn makes any other type float64
    else:
        needs_cast = dtype != "int64"
    return [*steps, {"cast": {"dtype": dtype}}] if needs_cast else steps


def _vocabulary(vectorizer: Any) -> dict[str, Any]:
    given, low, high = vectorizer.vocabulary, vectorizer.min_df, vectorizer.max_df
    if given is not None:
        terms = getattr(vectorizer, "vocabulary_", given)
        if isinstance(terms, Mapping):
            if sorted(terms.values()) != list(range(len(terms))):
                raise _refusal("vocabulary", "Its indices must run from 0, each used once.")
            terms = sorted(terms, key=terms.__getitem__)
        listed = sorted(terms) if isinstance(terms, set) else list(terms)
        return {"vocabulary": listed, "exact": True}
    if high == 1 and isinstance(high, numbers.Integral):
        raise _refusal("max_df=1", "It keeps the terms of one document only. Was 1.0 meant?")
    if low == 1 and not isinstance(low, numbers.Integral):
        low = math.nextafter(1, 0)  # every document too, and not ambiguous
    return {"min_df": low, "max_df": high, "max_features": vectorizer.max_features}
