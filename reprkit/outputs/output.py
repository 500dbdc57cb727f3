"""Chooses a writer, and keeps the user's other files safe from it."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from reprkit.batches import Matrix
from reprkit.discovery import registry
from reprkit.discovery.local import plugin_files
from reprkit.errors import PluginError, ReprkitError
from reprkit.files import atomic_write, expanded
from reprkit.outputs.parts import check_folder, write_parts
from reprkit.outputs.spill import write_json
from reprkit.outputs.summary import Summary
from reprkit.outputs.svmlight import write_svmlight
from reprkit.running import ClusterShards, Shard, with_ids

Writer: TypeAlias = Callable[[Iterator[Shard], BinaryIO], dict[str, Any] | None]
"""Whatever a writer returns did not fit its format, and goes into a JSON file beside it."""


class Output:
    """A file to write. Making one checks the path, so that a mistake shows before the work."""

    def __init__(
        self, path: str | os.PathLike[str], inputs: Iterable[Any] = (), on_cluster: bool = False
    ) -> None:
        self.path = expanded(path)
        self.sidecar = Path(f"{self.path}.meta.json")
        suffix, writers = self.path.suffix.lower(), registry().writers
        if suffix not in writers:
            raise ReprkitError(f"{path}: end the name in one of {', '.join(writers)}.")
        self._writer: Writer = writers[suffix]
        self._in_parts = on_cluster and suffix == ".parquet"
        if self._in_parts:
            refuse_inputs([self.sidecar, *check_folder(self.path)], inputs)
        elif self.path.is_dir():
            raise ReprkitError(f"{path} is a folder. Remove it, or name a file to write.")
        else:
            refuse_inputs([self.path, self.sidecar], inputs)

    def write(
        self, shards: Iterable[Shard], summary: Summary | None = None, classes: Sequence[str] = ()
    ) -> list[Path]:
        """Returns the paths that it wrote. The shards go through `summary.count` on their way.

        `classes` are the model's, for a format that numbers them.
        """
        if self._in_parts and isinstance(shards, ClusterShards):
            write_parts(shards, self.path, summary)
            rest = None
        else:
            rest = self._write_file(summary.count(shards) if summary else shards, classes)
        if rest:
            return [self.path, self.sidecar]
        with contextlib.suppress(OSError):
            self.sidecar.unlink()  # it described the earlier output
        return [self.path]

    def _write_file(self, shards: Iterable[Shard], classes: Sequence[str]) -> dict[str, Any] | None:
        """Both files are whole and on disk before either takes its name."""
        writer = self._writer
        if writer is write_svmlight:
            writer = functools.partial(write_svmlight, known=classes)
        with contextlib.ExitStack() as later, atomic_write(self.path) as file:
            if rest := writer(_of_one_type(with_ids(shards)), file):
                sidecar = later.enter_context(atomic_write(self.sidecar))
                write_json(rest, sidecar)
                sidecar.flush()
                os.fsync(sidecar.fileno())
        return rest


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Any]) -> None:
    """Raise an error if an output is also an input or a plugin, under any name."""
    existing = {_identity(output): output for output in outputs}
    existing.pop(None, None)
    for source in [*inputs, *plugin_files()] if existing else ():
        if source is not None and (output := existing.get(_identity(source))):
            raise ReprkitError(f"{output} is also an input, and would be lost. Name another.")


def _identity(file: Any) -> tuple[int, int] | None:
    """Of a path, a descriptor or an open file."""
    if isinstance(file, str | os.PathLike):
        file = expanded(file)
    try:
        found = os.stat(file.fileno() if hasattr(file, "fileno") else file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return found.st_dev, found.st_ino


def _of_one_type(shards: Iterable[Shard]) -> Iterator[Shard]:
    """A file has one type of value, and the first shard sets it."""
    dtype = None
    for shard in shards:
        if isinstance(matrix := shard.batch, Matrix):
            dtype = matrix.data.dtype if dtype is None else dtype
            data = np.ascontiguousarray(matrix.data, dtype)
            if data is not matrix.data and not np.array_equal(data, matrix.data):
                raise PluginError(
                    f"The last step gave {dtype} values at first, and {matrix.data.dtype} ones "
                    "later. Have it give the same type for every batch."
                )
            shard = shard._replace(batch=matrix.with_data(data))
        yield shard
