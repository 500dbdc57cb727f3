"""A step's parameters: found in its annotations, and read by their types."""

import ast
import copy
import functools
import inspect
import itertools
import math
import numbers
import os
import re
import sys
import textwrap
import types
import typing
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import yaml

from reprkit.errors import ConfigError, PluginError, suggest
from reprkit.located import Scalar, is_null, show, where

_NO_DEFAULT = inspect.Parameter.empty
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


@dataclass(frozen=True)
class Parameter:
    owner: type
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is _NO_DEFAULT

    @property
    def kind(self) -> str:
        """The values that it takes, in words."""
        return _describe(self.annotation)

    @property
    def help(self) -> str:
        """The string written under the field."""
        documented = (_field_docs(base).get(self.name) for base in self.owner.__mro__)
        return next(filter(None, documented), "")

    def read(self, value: Any, place: str | None = None) -> Any:
        """Turn a value from YAML or Python into the annotated type."""
        try:
            return _convert(value, self.annotation)
        except _MismatchError as mismatch:
            if repr(self.write(value)) == repr(self.write(self.default)):
                return self.fallback()  # a default always holds, even one such as infinity
            culprit = mismatch.args[0]
            holds = "not" if culprit is value else "but it holds"
            cause = f"{self.name} must be {self.kind}, {holds} {show(culprit)}."
            choices = _choices(self.annotation)
            if isinstance(culprit, str) and (hint := suggest(culprit, choices)).startswith("Did"):
                cause += f" {hint}"
            raise ConfigError(cause, where(culprit) or place) from None

    def fallback(self) -> Any:
        """The value when none is given."""
        if self.required:
            raise ConfigError(f"{self.name} is required. Give it as {self.kind}.")
        return copy.deepcopy(self.default)

    @staticmethod
    def write(value: Any) -> Any:
        """The reverse of `read`: a value that JSON and YAML can hold."""
        if isinstance(value, dict):
            return {key: Parameter.write(item) for key, item in value.items()}
        if isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        if isinstance(value, list | tuple):
            return [Parameter.write(item) for item in value]
        value = value.item() if isinstance(value, np.generic) else value
        return str(value) if isinstance(value, Path) else value


@functools.cache
def parameters_of(step: type) -> dict[str, Parameter]:
    """The annotated fields of a class and its bases, the class's own first."""
    found: dict[str, Parameter] = {}
    fields = getattr(step, "__dataclass_fields__", {})
    for base in step.__mro__:
        for name, annotation in inspect.get_annotations(base).items():
            if name in found or name.startswith("_") or name.endswith("_"):
                continue
            if name in fields and not fields[name].init:
                continue
            if isinstance(annotation, str):
                annotation = eval(annotation, vars(sys.modules[base.__module__]))
            if ClassVar not in (annotation, typing.get_origin(annotation)):
                default = getattr(step, name, _NO_DEFAULT)
                if default is _NO_DEFAULT and name in fields:
                    factory = fields[name].default_factory
                    default = default if factory is MISSING else factory()
                if default is None and annotation is not Any:
                    annotation = annotation | None
                found[name] = Parameter(step, name, annotation, default)
    return found


def paths_in(value: Any) -> list[Path]:
    """The paths among some parameters, however deep, in an order that never varies."""
    if isinstance(value, dict):
        value = list(value.items())
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return [path for item in value for path in paths_in(item)]
    return [value] if isinstance(value, Path) else []


class _MismatchError(Exception):
    """Carries the value that does not fit."""


def _convert(value: Any, annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        number = _convert(value, arguments[0])
        limits = [limit for limit in arguments[1:] if isinstance(limit, Range)]
        if number is None or all(limit.low <= number <= limit.high for limit in limits):
            return number
    elif origin in (typing.Union, types.UnionType):
        if types.NoneType in arguments and is_null(value):
            return None
        culprit = value
        # Text fits anything that YAML holds, and a number any whole number, so they come last.
        for option in sorted(
            arguments, key=lambda kind: (_bare(kind) is str, _bare(kind) is float)
        ):
            try:
                return _convert(value, option)
            except _MismatchError as mismatch:
                culprit = culprit if mismatch.args[0] is value else mismatch.args[0]
        raise _MismatchError(culprit)
    elif origin is Literal:
        for choice in arguments:
            if value == str(choice) if isinstance(value, Scalar) else _equal(value, choice):
                return choice
    elif (origin or annotation) in _COLLECTIONS:
        if isinstance(value, list | tuple | set | frozenset | np.ndarray):
            items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
            fixed = origin is tuple and ... not in arguments
            kinds = arguments if fixed else itertools.repeat(arguments[0] if arguments else Any)
            if not fixed or len(items) == len(arguments):
                return (origin or annotation)(map(_convert, items, kinds))
    elif (origin or annotation) is dict:
        if isinstance(value, Mapping):
            keys, values = arguments or (str, Any)
            return {_convert(key, keys): _convert(item, values) for key, item in value.items()}
    elif annotation is Any:
        if isinstance(value, list | dict):
            return _convert(value, list if isinstance(value, list) else dict)
        if isinstance(value, Scalar):
            return str(value) if value.quoted else yaml.safe_load(value)
        return value
    else:
        return _convert_scalar(value, annotation)
    raise _MismatchError(value)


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
        return Path(plain)
    if isinstance(plain, bool):
        if annotation is bool:
            return plain
    elif annotation is float:
        if isinstance(plain, numbers.Real) and abs(float(str(plain))) < math.inf:
            return float(plain)
    elif annotation in (int, str) and isinstance(plain, annotation):
        return annotation(plain)
    raise _MismatchError(value)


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
    return text.folder / os.path.expanduser(text) if annotation is Path else str(text)  # noqa: PTH111


def _equal(value: Any, choice: Any) -> bool:
    return isinstance(value, type(choice) | np.integer) and bool(value == choice)


def _bare(annotation: Any) -> Any:
    return annotation.__origin__ if typing.get_origin(annotation) is Annotated else annotation


def _choices(annotation: Any) -> list[str]:
    if typing.get_origin(annotation) is Literal:
        return [str(choice) for choice in typing.get_args(annotation)]
    return [choice for inner in typing.get_args(annotation) for choice in _choices(inner)]


def _describe(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        limits = [str(limit) for limit in arguments[1:] if isinstance(limit, Range)]
        return " ".join([_describe(arguments[0]), *limits])
    if origin in (typing.Union, types.UnionType):
        return ", or ".join(map(_describe, arguments))
    if origin is Literal:
        return f"one of {', '.join(map(str, arguments))}"
    if (origin or annotation) in _COLLECTIONS:
        return f"a list (each {_describe(arguments[0])})" if arguments else "a list"
    return "a map" if (origin or annotation) is dict else _NOUNS.get(annotation, str(annotation))


@functools.cache
def _field_docs(owner: type) -> dict[str, str]:
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
    except (OSError, TypeError, SyntaxError):  # a class without source, as in a notebook
        return {}
    return {
        ast.unparse(field.target): " ".join(str(after.value.value).split())
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(after, ast.Expr)
        and isinstance(after.value, ast.Constant)
    }
