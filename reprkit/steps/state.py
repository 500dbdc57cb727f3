"""Tells a step's state from its other attributes: by name, or by what fitting has changed."""

import contextlib
import copy
import functools
import inspect
import pickle
from typing import Any


@functools.cache
def is_state(name: str) -> bool:
    """Whether the name alone marks an attribute as state, as `terms_` does."""
    return name.endswith("_") and not name.startswith("_")


@functools.cache
def cached_names(step: type) -> frozenset[str]:
    """The attributes that a step can build again, and so never copies or saves."""
    found = inspect.getmembers(step, lambda member: isinstance(member, functools.cached_property))
    return frozenset([*dict(found), "_first_names"])


def class_values(cls: type) -> dict[str, Any]:
    """Class attributes such as `seen_ = {}`, but no methods, nor those annotated as `ClassVar`."""
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        hints = inspect.get_annotations(base)
        for name in vars(base):
            if not name.startswith("__") and "ClassVar" not in str(hints.get(name)):
                found[name] = vars(base)[name]
    return {name: value for name, value in found.items() if not hasattr(value, "__get__")}


def own_copy(value: Any, copies: dict[int, Any]) -> Any:
    """A value that can be filled or fitted without changing the original.

    `copies` holds those made so far, so that attributes which share an object go on doing so.
    """
    if isinstance(value, dict):
        mapping = copy.copy(value)
        for key, item in value.items():
            mapping[key] = own_copy(item, copies)
        return mapping
    if type(value) is list:
        return [own_copy(item, copies) for item in value]
    known = len(copies)
    try:
        return value if type(value) is object else copy.deepcopy(value, copies)  # not a sentinel
    except Exception:  # such as a lock or a stemmer, which stays shared
        while len(copies) > known:
            copies.popitem()  # half made
        return value


def is_unchanged(value: Any, original: Any) -> bool:
    """Whether `value` is the original, or an `own_copy` of it that nobody has filled."""
    if value is original:
        return True
    if type(value) is not type(original):
        return False
    with contextlib.suppress(ValueError):  # it holds arrays
        if isinstance(value, list | dict | set) and value == original:
            return True
    try:
        return pickle.dumps(value) == pickle.dumps(original)
    except Exception:
        return False
