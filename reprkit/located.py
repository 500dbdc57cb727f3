"""Values that remember the `file:line` where they were written."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from reprkit.files import expanded


class Scalar(str):
    """A YAML scalar, as text: only the field that receives it knows whether `no` is a word."""

    place: str
    quoted: bool
    folder: Path
    is_path = False
    """Whether a field has read it as one, so that a copy in another folder has to rewrite it."""

    @classmethod
    def of(cls, text: str, place: str = "", quoted: bool = False, folder: Path = Path()) -> Self:
        scalar = cls(text)
        scalar.place, scalar.quoted, scalar.folder = place, quoted, folder
        return scalar

    def as_path(self) -> Path:
        self.is_path = True
        return self.folder / expanded(self)


class LocatedList(list[Any]):
    place: str | None


class LocatedDict(dict[Any, Any]):
    place: str | None


def where(value: object) -> str | None:
    """The place of a value, if it came from a file."""
    return value.place if isinstance(value, Scalar | LocatedList | LocatedDict) else None


def like(original: object, items: Any) -> Any:
    """A new map or list of these items, with the place of another."""
    made = LocatedDict(items) if isinstance(items, Mapping) else LocatedList(items)
    made.place = where(original)
    return made


def located(value: Any) -> Any:
    """A deep copy of maps and lists, in which Python's own texts are as if quoted in a file."""
    if isinstance(value, Mapping):
        return like(value, {key: located(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return like(value, map(located, value))
    return Scalar.of(value, quoted=True) if type(value) is str else value


def listed(value: Any) -> list[Any]:
    """The items of a value that may be a list, one item, or nothing."""
    return [] if is_null(value) else list(value) if isinstance(value, list | tuple) else [value]


def is_null(value: object) -> bool:
    """Whether a value reads as "nothing" where nothing is allowed."""
    if isinstance(value, Scalar):
        return not value.quoted and value.lower() in ("", "~", "null")
    return value is None


def show(value: object) -> str:
    """A value, as an error message names it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a map"
    return "nothing" if value is None or (is_null(value) and not value) else repr(value)[:80]
