"""Errors meant for users, and the wording they share."""

import difflib
import functools
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any


class ReprkitError(Exception):
    """Something the user can put right. The message says where, why and how."""


class ConfigError(ReprkitError, ValueError):
    """A config, or a step's parameter, is wrong."""

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause, self.place = cause, place


class InputError(ReprkitError, ValueError):
    """A corpus or another input cannot be read as it is."""


class ModelError(ReprkitError):
    """A saved model cannot be opened."""


class PluginError(ReprkitError):
    """A plugin breaks its contract."""


class NotFittedError(ReprkitError, ValueError, AttributeError):
    """The pipeline has to learn from a corpus first. Also a scikit-learn `NotFittedError`."""

    def __new__(cls, *arguments: object) -> "NotFittedError":
        return super().__new__(_with_scikit_learn_base(), *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFittedError, self.args


@functools.cache
def _with_scikit_learn_base() -> type[NotFittedError]:
    """Made when the first error is raised, because scikit-learn is slow to import."""
    from sklearn import exceptions

    return type("NotFittedError", (NotFittedError, exceptions.NotFittedError), {})


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them all."""
    choices = sorted(known)
    if nearest := difflib.get_close_matches(str(name).lower(), choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ReprkitError(
            f"This needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            f"Install it with: pip install 'reprkit[{extra}]'"
        ) from error
