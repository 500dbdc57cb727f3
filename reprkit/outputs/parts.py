"""A folder of Parquet files that a cluster's workers write, and the manifest that completes it."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from reprkit.errors import ReprkitError
from reprkit.files import atomic_write, partial_path
from reprkit.outputs.spill import write_json
from reprkit.outputs.summary import Summary
from reprkit.outputs.tables import write_parquet
from reprkit.running import ClusterShards, Shard

MANIFEST = "_manifest.json"  # Parquet readers pass over names that start so
_PART = re.compile(r"part-\d+\.parquet")


def check_folder(path: Path) -> list[Path]:
    """The files that writing to `path` would replace. Refuses a folder that holds anything else."""
    if not path.is_dir():
        return [path]
    files = list(path.iterdir())
    if files and not (
        path / MANIFEST in files
        and all(file.name == MANIFEST or _PART.fullmatch(file.name) for file in files)
    ):
        raise ReprkitError(f"{path} holds files that reprkit did not write. Name another output.")
    return files


def write_parts(shards: ClusterShards, path: Path, summary: Summary | None) -> None:
    """Fill a hidden folder, which takes the place of `path` once it is complete."""
    target = path.resolve()
    folder = partial_path(target)
    sizes = shards.sizes()
    files = {number: f"part-{number:06}.parquet" for number, size in enumerate(sizes) if size}

    def write_part(number: int, shards: Iterator[Shard]) -> tuple[Summary, Any]:
        if not folder.is_dir():
            raise ReprkitError(f"A worker cannot reach {target.parent}. Write to a shared folder.")
        counted, first = Summary(), next(shards)
        with atomic_write(folder / files[number]) as file:
            write_parquet(counted.count(chain([first], shards)), file, with_names=False)
        return counted, first.batch.names if number == min(files) else None

    try:
        folder.mkdir(parents=True)
        counts, names = zip(*shards.each(write_part), strict=True)
        for leftover in folder.glob(".*"):  # of a worker that was killed
            leftover.unlink(missing_ok=True)
        parts = [
            {"file": name, "documents": sizes[number], "bytes": (folder / name).stat().st_size}
            for number, name in files.items()
        ]
        with atomic_write(folder / MANIFEST) as file:
            write_json({"documents": sum(sizes), "parts": parts, "feature_names": names[0]}, file)
        _swap(folder, target)
    except OSError as error:
        raise ReprkitError(
            f"{path} cannot be written: {error.strerror}. Any earlier output is unchanged."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    if summary:
        for counted in counts:
            summary.add(counted)


def _swap(folder: Path, target: Path) -> None:
    """No call replaces a folder, so the earlier output steps aside until the new one is in."""
    earlier = folder.with_suffix(".earlier")
    check_folder(target)
    try:
        with contextlib.suppress(FileNotFoundError):
            target.rename(earlier)
        folder.rename(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
    if earlier.is_dir():
        shutil.rmtree(earlier, ignore_errors=True)
    else:
        earlier.unlink(missing_ok=True)
