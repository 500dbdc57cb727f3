"""The state rule: each fit starts from a new instance, and what is learned ends in `_`."""

import dataclasses
import enum
import functools
import inspect
import logging
import numbers
import re
import types
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from reprkit.errors import PluginError

_IMMUTABLE = (
    types.NoneType, numbers.Number, str, bytes, range, type, enum.Enum, PurePath, re.Pattern,
    types.MappingProxyType, types.ModuleType, np.generic, np.ufunc, logging.Logger,
)  # fmt: skip


def is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")


def state_of(step: object) -> dict[str, Any]:
    """What a step has learned, by name."""
    return {name: value for name, value in vars(step).items() if is_state(name)}


@functools.cache
def cached_names(step: type) -> frozenset[str]:
    """The attributes that a step can build again, and so never copies or saves."""
    found = inspect.getmembers(step, lambda member: isinstance(member, functools.cached_property))
    return frozenset(dict(found))


def check_changes(step: Any, before: Mapping[str, Any], method: str) -> None:
    """Refuse whatever a method has set besides state. `before` holds the earlier attributes."""
    for name, value in step.__getstate__().items():
        if not is_state(name) and (name not in before or before[name] is not value):
            raise PluginError(
                f"{method} sets self.{name}, but what a step learns must end in _, so that it is "
                f"saved and no other fit sees it. Write self.{name.strip('_')}_ instead."
            )


def check_class_attributes(cls: type) -> None:
    """Refuse a mutable class attribute, as all fits would share it, unless it is a `ClassVar`."""
    hints = {
        name: str(hint)
        for base in reversed(cls.__mro__)
        for name, hint in inspect.get_annotations(base).items()
    }
    for name in {name for base in cls.__mro__ for name in vars(base)}:
        # Each instance gets its own copy of a parameter's default.
        is_parameter = name in hints and not name.startswith("_") and not name.endswith("_")
        if is_parameter or "ClassVar" in hints.get(name, "") or name.startswith(("__", "_abc_")):
            continue
        value = inspect.getattr_static(cls, name)
        if not _is_immutable(value):
            raise PluginError(
                f"{cls.__name__}.{name} is a {type(value).__name__}, which all fits would share. "
                f"If it learns, make it in learn or prepare, as self.{name.strip('_')}_. "
                f"If it is a constant, write `{name}: ClassVar = ...`."
            )


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        frozen: bool = value.__dataclass_params__.frozen  # type: ignore[attr-defined]
        return frozen and _is_immutable(tuple(vars(value).values()))
    if inspect.ismethod(value) or inspect.isbuiltin(value):
        return _is_immutable(value.__self__)
    is_method = hasattr(value, "__get__")
    is_own_field = isinstance(value, dataclasses.Field)  # each instance calls its factory
    return isinstance(value, _IMMUTABLE) or type(value) is object or is_method or is_own_field
