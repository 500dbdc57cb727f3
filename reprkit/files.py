"""Reading small text files, and writing any file so that a failure leaves the old one whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from reprkit.errors import InputError, ReprkitError


def expanded(path: str | os.PathLike[str]) -> Path:
    """A path as a shell reads it, with `~` for the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (`Path` raises on a name such as ~old.csv)


def seen_from(folder: Path, path: Path) -> str:
    """A path as a file in `folder` has to write it. A relative one opens on every system."""
    if path.is_absolute():
        return str(path)
    try:
        return os.path.relpath(path.resolve(), folder.resolve()).replace(os.sep, "/")
    except ValueError:  # on Windows, no relative path leads to another drive
        return str(path.resolve())


def read_text(path: Path) -> str:
    """A UTF-8 file's text, or an `InputError` that names the file and the line."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: the encoding is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def require_file(path: str | os.PathLike[str]) -> None:
    """Raise an error if a folder or a device is where a file is to be written."""
    real = os.path.realpath(expanded(path))
    if os.path.exists(real) and not os.path.isfile(real):  # noqa: PTH110, PTH113 (Path may raise)
        raise ReprkitError(f"{path} is not a regular file. Name a file to write.")


def partial_path(target: Path) -> Path:
    """A new hidden name beside `target`, for it to be written under."""
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once it is complete and on disk."""
    require_file(path)
    target = expanded(path).resolve()  # through a link, as a plain write would go
    partial = partial_path(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise ReprkitError(
            f"{path} cannot be written: {error.strerror or error}. Any earlier file is unchanged."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
