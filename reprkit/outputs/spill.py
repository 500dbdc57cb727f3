"""What a format wants last, and memory should not hold meanwhile."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from pathlib import Path
from typing import IO, Any

from reprkit.running.spool import discard


def _plain(value: Any) -> Any:
    return sorted(value, key=str) if isinstance(value, Set) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


class Spill:
    """Bytes that wait in a temporary file, on the same disk as the output."""

    def __init__(self, beside: IO[bytes]) -> None:
        self._file = tempfile.TemporaryFile(dir=Path(beside.name).parent)  # noqa: SIM115
        weakref.finalize(self, discard, self._file)

    def write(self, content: Any) -> None:
        self._file.write(content)

    def copy_to(self, file: IO[bytes]) -> None:
        self._file.seek(0)
        shutil.copyfileobj(self._file, file, 1 << 20)


class JsonList(Spill):
    """The items of a JSON list."""

    _comma = ""

    def extend(self, items: Iterable[Any]) -> None:
        items = iter(items)
        while some := list(islice(items, 1 << 16)):
            self.write(f"{self._comma}{to_json(some)[1:-1]}".encode())
            self._comma = ", "


def write_json(value: Any, file: IO[bytes]) -> None:
    """Write plain values, among which a map may hold a `JsonList` or `Strings`."""
    if isinstance(value, Mapping):
        file.write(b"{")
        for number, (key, item) in enumerate(value.items()):
            file.write(f"{', ' * bool(number)}{to_json(str(key))}: ".encode())
            write_json(item, file)
        file.write(b"}")
    elif isinstance(value, JsonList):
        file.write(b"[")
        value.copy_to(file)
        file.write(b"]")
    else:
        listed = isinstance(value, Sequence) and not isinstance(value, str)
        file.write(to_json(list(value) if listed else value).encode())
