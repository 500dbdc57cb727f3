"""The types that a parameter can have: reading a value as one, and naming one in words."""

import math
import numbers
import os
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from reprkit.errors import PluginError
from reprkit.files import expanded
from reprkit.located import Scalar, is_null

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_COLLECTIONS = (list, tuple, set, frozenset)
_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    types.NoneType: "null",
    Any: "anything",
}


@dataclass(frozen=True)
class Range:
    """Inclusive limits of a number: `window: Annotated[int, Range(1, 100)] = 3`."""

    low: float
    high: float = math.inf

    def __str__(self) -> str:
        return f"from {self.low:,} " + ("up" if self.high == math.inf else f"to {self.high:,}")


class MismatchError(Exception):
    """Carries the value that does not fit."""


def convert(value: Any, annotation: Any) -> Any:
    """A value from YAML or Python as the annotated type, or else a `MismatchError`."""
    kind, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if kind is Annotated:
        return _convert_limited(value, *arguments)
    if kind in (typing.Union, types.UnionType):
        return _convert_union(value, arguments)
    if kind is Literal:
        return _convert_choice(value, arguments)
    if kind in _COLLECTIONS:
        return _convert_collection(value, kind, arguments)
    if kind is dict:
        return _convert_map(value, *arguments)
    if kind is Any:
        return _convert_any(value)
    return _convert_scalar(value, annotation)


def choices_of(annotation: Any) -> list[str]:
    """Every `Literal` value in the type."""
    if typing.get_origin(annotation) is Literal:
        return [str(choice) for choice in typing.get_args(annotation)]
    return [choice for inner in typing.get_args(annotation) for choice in choices_of(inner)]


def describe(annotation: Any) -> str:
    """The values of the type, in words."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        limits = [str(limit) for limit in arguments[1:] if isinstance(limit, Range)]
        return " ".join([describe(arguments[0]), *limits])
    if origin in (typing.Union, types.UnionType):
        return ", or ".join(map(describe, arguments))
    if origin is Literal:
        return f"one of {', '.join(map(str, arguments))}"
    if (origin or annotation) in _COLLECTIONS:
        return f"a list (each {describe(arguments[0])})" if arguments else "a list"
    return "a map" if (origin or annotation) is dict else _NOUNS.get(annotation, str(annotation))


def _convert_limited(value: Any, annotation: Any, *marks: Any) -> Any:
    number = convert(value, annotation)
    limits = [mark for mark in marks if isinstance(mark, Range)]
    if number is None or all(limit.low <= number <= limit.high for limit in limits):
        return number
    raise MismatchError(value)


def _convert_union(value: Any, options: tuple[Any, ...]) -> Any:
    if types.NoneType in options and is_null(value):
        return None
    if isinstance(value, Scalar) and value.quoted and str in options and Path not in options:
        return str(value)
    culprit = value
    # Text fits anything that YAML holds, and a number any whole number, so they come last.
    for option in sorted(options, key=lambda kind: (_bare(kind) is str, _bare(kind) is float)):
        try:
            return convert(value, option)
        except MismatchError as mismatch:
            if mismatch.args[0] is not value:  # an item of it, which says more
                culprit = mismatch.args[0]
    raise MismatchError(culprit)


def _convert_choice(value: Any, choices: tuple[Any, ...]) -> Any:
    for choice in choices:
        if _means(value, choice):
            return choice
    raise MismatchError(value)


def _convert_collection(value: Any, kind: Any, arguments: tuple[Any, ...]) -> Any:
    if not isinstance(value, (*_COLLECTIONS, np.ndarray)):
        raise MismatchError(value)
    items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
    if kind is tuple and arguments and ... not in arguments:
        if len(items) != len(arguments):
            raise MismatchError(value)
        return tuple(map(convert, items, arguments))
    return kind(convert(item, arguments[0] if arguments else Any) for item in items)


def _convert_map(value: Any, keys: Any = str, values: Any = Any) -> Any:
    if not isinstance(value, Mapping):
        raise MismatchError(value)
    return {_convert_key(key, keys): convert(item, values) for key, item in value.items()}


def _convert_key(key: Any, annotation: Any) -> Any:
    """JSON turns every key into text."""
    try:
        return convert(key, annotation)
    except MismatchError:
        if type(key) is not str:
            raise
    return convert(Scalar.of(key), annotation)


def _convert_any(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(k) if isinstance(k, str) else k: _convert_any(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(_convert_any, value))
    if isinstance(value, Scalar):
        if value.lower() in ("true", "false") and not value.quoted:  # but `no` may be a word
            return convert(value, bool)
        return convert(value, int | float | str | None)
    return value


def _convert_scalar(value: Any, annotation: Any) -> Any:
    if annotation not in _NOUNS:
        raise PluginError(
            f"A parameter cannot be of type {annotation}. Use bool, int, float, str, Path or "
            "Literal, or lists, dicts and unions of these."
        )
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Scalar):
        plain = _parse(value, annotation)
    if annotation is Path and isinstance(plain, str | os.PathLike) and plain:
        return expanded(plain)
    if isinstance(plain, bool):
        if annotation is bool:
            return plain
    elif annotation is float:
        if isinstance(plain, numbers.Real) and abs(float(str(plain))) < math.inf:
            return float(plain)
    elif annotation in (int, str) and isinstance(plain, annotation):
        return annotation(plain)
    raise MismatchError(value)


def _parse(text: Scalar, annotation: Any) -> Any:
    """What a scalar means as the given type, or None."""
    if annotation is bool:
        return _BOOLEANS.get(text.lower())
    if annotation is int:
        digits = re.fullmatch(r"([-+]?\d{1,30})(?:[eE]\+?(\d))?", text.replace("_", ""))
        return digits and int(digits[1]) * 10 ** int(digits[2] or 0)
    if annotation is float:
        try:
            return float(text)
        except ValueError:
            return None
    if not text and not text.quoted:
        return None
    return text.as_path() if annotation is Path else str(text)


def _means(value: Any, choice: Any) -> bool:
    if isinstance(value, Scalar):
        if choice is None:
            return is_null(value)
        kind = type(choice)
        return bool(_parse(value, kind) == choice if kind in (bool, int) else value == str(choice))
    return isinstance(value, type(choice) | np.integer) and bool(value == choice)


def _bare(annotation: Any) -> Any:
    return annotation.__origin__ if typing.get_origin(annotation) is Annotated else annotation
