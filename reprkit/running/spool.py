"""Shards that wait on disk for the next pass."""

import contextlib
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from reprkit.errors import ReprkitError


class Spool:
    """A list of shards in a temporary file that only this process can reach."""

    def __init__(self, shards: Iterable[Any] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        weakref.finalize(self, discard, self._file)
        self._starts = [0]
        self._names: list[Any] = []
        for shard in shards:
            self.append(shard)

    def append(self, shard: Any) -> None:
        names = [batch.names for batch in (shard.batch, *shard.outputs.values())]
        self._names = self._names if len(self) else names
        shared = {
            id(own): place
            for place, (own, first) in enumerate(zip(names, self._names, strict=True))
            if own is not None and own == first
        }
        try:
            self._file.seek(self._starts[-1])
            _Writer(self._file, shared).dump(shard)
            self._file.flush()
        except OSError as error:
            raise ReprkitError(
                f"The corpus cannot be kept between passes in {tempfile.gettempdir()}: "
                f"{error.strerror}. Set TMPDIR to a folder with more room."
            ) from error
        self._starts.append(self._file.tell())

    def __iter__(self) -> Iterator[Any]:
        for start in self._starts[:-1]:
            self._file.seek(start)
            yield _Reader(self._file, self._names).load()

    def __len__(self) -> int:
        return len(self._starts) - 1


def discard(file: Any) -> None:
    """Close a temporary file."""
    with contextlib.suppress(OSError):  # closing flushes, which fails again on a full disk
        file.close()


class _Writer(pickle.Pickler):
    """Leaves out the feature names, which all shards share and which can outweigh one."""

    def __init__(self, file: Any, places: dict[int, int]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.places = places

    def persistent_id(self, part: Any) -> int | None:
        return self.places.get(id(part))


class _Reader(pickle.Unpickler):
    def __init__(self, file: Any, names: Any) -> None:
        super().__init__(file)
        self.names = names

    def persistent_load(self, place: int) -> Any:
        return self.names[place]
