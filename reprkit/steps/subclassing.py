"""What a subclass of Step may look like, and what the signatures of its methods say."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable
from typing import Any

from reprkit.batches import Batch
from reprkit.errors import PluginError


def adopt(cls: type[Any]) -> None:
    """Refuse a class whose parameters cannot be read, and keep `@dataclass` from making one."""
    if vars(cls).get("__slots__"):
        raise PluginError(f"{cls.__name__} cannot have slots: its state could not be saved.")
    _, *arguments = inspect.signature(cls.__init__).parameters.values()
    kinds = {argument.kind for argument in arguments} - {inspect.Parameter.VAR_POSITIONAL}
    if kinds != {inspect.Parameter.VAR_KEYWORD}:
        raise PluginError(
            f"{cls.__name__}.__init__ would bypass the reading of parameters. Remove it, write "
            "each parameter as a field such as `length: int = 1`, and set up the rest in prepare."
        )
    for name in ("__init__", "__repr__", "__eq__", "__hash__"):
        setattr(cls, name, getattr(cls, name))  # @dataclass leaves a class's own methods alone


def factory_fields(step: Any) -> dict[str, Any]:
    """New values for the fields of a dataclass that have a factory."""
    fields = dataclasses.fields(step) if dataclasses.is_dataclass(step) else ()
    return {f.name: f.default_factory() for f in fields if callable(f.default_factory)}


@functools.cache
def takes_labels(method: Callable[..., Any]) -> bool:
    return "labels" in inspect.signature(method).parameters


@functools.cache
def batch_types(step: type[Any]) -> dict[type[Batch[Any]], type[Batch[Any]]]:
    """What the annotations of `transform` promise for each batch type that it takes."""
    try:
        hints = typing.get_type_hints(step.transform)
    except NameError:
        hints = {}
    gives = hints.pop("return", None)
    takes = next(iter(hints.values()), None)
    # A type variable such as `Words`, a union, or a single type.
    kinds = getattr(takes, "__constraints__", None) or typing.get_args(takes) or (takes,)
    found: dict[Any, Any] = {kind: kind if gives == takes else gives for kind in kinds}
    if not all(inspect.isclass(k) and issubclass(k, Batch) for k in (*kinds, *found.values())):
        raise PluginError(
            f"{step.__name__}.transform needs annotations that name batch types, such as "
            "`def transform(self, tokens: Tokens) -> Matrix`."
        )
    return found
