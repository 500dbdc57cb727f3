"""Tells a step's state from its other attributes: by name, or by what fitting has changed."""

import copy
import functools
import inspect
from typing import Any

import numpy as np

_MUTABLE = (list, dict, set, np.ndarray)


@functools.cache
def is_state(name: str) -> bool:
    """Whether the name alone marks an attribute as state, as `terms_` does."""
    return name.endswith("_") and not name.startswith("_")


@functools.cache
def cached_names(step: type) -> frozenset[str]:
    """The attributes that a step can build again, and so never copies or saves."""
    found = inspect.getmembers(step, lambda member: isinstance(member, functools.cached_property))
    return frozenset([*dict(found), "_first_names"])


def class_containers(cls: type) -> dict[str, Any]:
    """Class attributes such as `seen_ = {}`, but not those annotated as `ClassVar`."""
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        hints = inspect.get_annotations(base)
        for name in vars(base):
            if not name.startswith("__") and "ClassVar" not in str(hints.get(name)):
                found[name] = vars(base)[name]
    return {name: value for name, value in found.items() if isinstance(value, _MUTABLE)}


def own_copy(value: Any) -> Any:
    """A container that can be filled without changing the original."""
    if isinstance(value, dict):
        mapping = copy.copy(value)
        for key, item in value.items():
            mapping[key] = own_copy(item)
        return mapping
    if type(value) is list:
        return [own_copy(item) for item in value]
    return copy.copy(value) if isinstance(value, _MUTABLE) else value


def is_unchanged(value: Any, original: Any) -> bool:
    """Whether `value` is the original, or an `own_copy` of it that nobody has filled."""
    if value is original:
        return True
    if type(value) is not type(original):
        return False
    if isinstance(value, np.ndarray):
        return np.array_equal(value, original)
    try:
        return isinstance(value, _MUTABLE) and value == original
    except ValueError:  # it holds arrays
        return False
