"""A step's parameters: its annotated fields, with their defaults and their help."""

import ast
import copy
import functools
import inspect
import itertools
import sys
import textwrap
import typing
from collections.abc import Container, Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from reprkit.errors import ConfigError, PluginError, suggest
from reprkit.files import seen_from
from reprkit.located import show, where
from reprkit.steps.values import MismatchError, choices_of, convert, describe

_NO_DEFAULT = inspect.Parameter.empty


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
        return describe(self.annotation)

    @property
    def help(self) -> str:
        """The string written under the field."""
        documented = (_field_docs(base).get(self.name) for base in self.owner.__mro__)
        return next(filter(None, documented), "")

    def read(self, value: Any, place: str | None = None) -> Any:
        """Turn a value from YAML or Python into the annotated type."""
        try:
            return convert(value, self.annotation)
        except MismatchError as mismatch:
            if repr(self.write(value)) == repr(self.write(self.default)):
                return self.fallback()  # a default always holds, even one such as infinity
            culprit = mismatch.args[0]
            holds = "not" if culprit is value else "but it holds"
            cause = f"{self.name} must be {self.kind}, {holds} {show(culprit)}."
            choices = choices_of(self.annotation)
            if isinstance(culprit, str) and (hint := suggest(culprit, choices)).startswith("Did"):
                cause += f" {hint}"
            raise ConfigError(cause, where(culprit) or place) from None

    def fallback(self) -> Any:
        """The value when none is given."""
        if self.required:
            raise ConfigError(f"{self.name} is required. Give it as {self.kind}.")
        return copy.deepcopy(self.default)

    @staticmethod
    def write(value: Any, folder: Path | None = None) -> Any:
        """The reverse of `read`: a value that JSON and YAML can hold, for a file in `folder`."""
        write = Parameter.write
        if isinstance(value, dict):
            keys = (write(key, folder) if isinstance(key, Path) else key for key in value)
            return dict(zip(keys, write(list(value.values()), folder), strict=True))
        if isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        if isinstance(value, list | tuple):
            return [write(item, folder) for item in value]
        if isinstance(value, Path):
            return str(value) if folder is None else seen_from(folder, value)
        return value.item() if isinstance(value, np.generic) else value


def parameters_of(step: type) -> dict[str, Parameter]:
    """The annotated fields of a class and its bases, the class's own first."""
    return _parameters_of(step)


@functools.cache
def _parameters_of(step: type) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    fields = getattr(step, "__dataclass_fields__", {})
    for base in step.__mro__:
        for name, annotation in inspect.get_annotations(base).items():
            if name in found or name.startswith("_") or name.endswith("_"):
                continue
            if name in fields and not fields[name].init:
                continue
            if isinstance(annotation, str):
                annotation = _evaluated(annotation, base)
            if ClassVar not in (annotation, typing.get_origin(annotation)):
                default = getattr(step, name, _NO_DEFAULT)
                if default is _NO_DEFAULT and name in fields:
                    factory = fields[name].default_factory
                    default = default if factory is MISSING else factory()
                if default is None and annotation is not Any:
                    annotation = annotation | None
                found[name] = Parameter(step, name, annotation, default)
    return found


def read_parameters(owner: type, given: Mapping[Any, Any]) -> dict[str, Any]:
    """A value for each annotated field of `owner`. A mistake names its file and line."""
    known = parameters_of(owner)
    for key in given:
        if key not in known:
            raise ConfigError(f"there is no parameter '{key}'. {suggest(key, known)}", where(key))
    placed = {str(key): (value, where(value) or where(key)) for key, value in given.items()}
    return {
        name: parameter.read(*placed[name]) if name in placed else parameter.fallback()
        for name, parameter in known.items()
    }


def parameter_values(step: object) -> dict[str, Any]:
    """A step's parameters, by name."""
    return {name: getattr(step, name) for name in parameters_of(type(step))}


def written_parameters(
    step: object, defaults: bool = True, folder: Path | None = None, always: Container[str] = ()
) -> dict[str, Any]:
    """The same as a config in `folder` writes them, with or without those at their default."""
    known = parameters_of(type(step))
    return {
        name: Parameter.write(value, folder)
        for name, value in parameter_values(step).items()
        if defaults or name in always or value != known[name].default
    }


def spelled(parameters: Mapping[str, Any]) -> str:
    """As the keywords of a call: `min=1, max=2`."""
    return ", ".join(f"{name}={value!r}" for name, value in parameters.items())


def _evaluated(annotation: str, owner: type) -> Any:
    try:
        return eval(annotation, vars(sys.modules[owner.__module__]))
    except NameError as error:
        raise PluginError(
            f"{owner.__name__} has a field of type {annotation}, and {error}. "
            "Import it at the top of the module, outside `if TYPE_CHECKING`."
        ) from None


def paths_in(value: Any) -> list[Path]:
    """The paths among some parameters, however deep, in an order that never varies."""
    if isinstance(value, dict):
        value = list(value.items())
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return [path for item in value for path in paths_in(item)]
    return [value] if isinstance(value, Path) else []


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
