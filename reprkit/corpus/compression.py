"""Compressed files and .zip archives, and the limit on how far they may unpack."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from reprkit.errors import InputError

# Text packs to a third or a tenth. Any file may reach the first limit; past it the second holds.
FREE_SIZE, MOST_RATIO = 100_000_000, 200
CHUNK_SIZE = 1 << 16
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def _open_zstd(packed: Any) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(packed, "zstd")


_OPENERS: dict[bytes, Callable[[Any], Any]] = {  # by how a file starts
    rb"\x1f(\x8b|\Z)": gzip.open,
    rb"BZh[1-9](1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstd,
}


def unpacked_name(name: str) -> str:
    return re.sub(r"\.(gz|bz2|xz|zst|zstd)\Z", "", name, flags=re.IGNORECASE)


def decompressed(stream: Any, name: str) -> IO[bytes]:
    """A stream of the same bytes, unpacked if they are compressed."""
    start = stream.peek(8)[:8]
    for magic, opener in _OPENERS.items():
        if re.match(magic, start):
            return io.BufferedReader(_Chunks(_unpack(stream, opener, name)), CHUNK_SIZE)
    return stream  # type: ignore[no-any-return]


def _unpack(stream: IO[bytes], opener: Callable[[Any], Any], name: str) -> Iterator[bytes]:
    """Chunks past the ratio are held back, so that no time goes into parsing a refused file."""
    packed = _Chunks(iter(partial(stream.read, CHUNK_SIZE), b""))
    held, size = [], 0
    try:
        with opener(packed) as unpacked:
            while chunk := unpacked.read(CHUNK_SIZE):
                held.append(chunk)
                size += len(chunk)
                _check_size(name, size, packed.size)
                if size <= MOST_RATIO * packed.size:
                    yield from held
                    held.clear()
    except OSError as error:
        raise damaged(name, error) from None
    yield from held


class _Chunks(io.RawIOBase):
    """A stream of the bytes in some chunks, which counts how many were read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.rest, self.size = chunks, memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self.rest or memoryview(next(self.chunks, b""))
        count = min(len(buffer), len(rest))
        memoryview(buffer).cast("B")[:count], self.rest = rest[:count], rest[count:]
        self.size += count
        return count


class Archive:
    """A .zip file, which each process opens once for all of its members."""

    def __init__(self, name: str, source: Path | IO[bytes]) -> None:
        self.name, self.source = name, source

    def members(self) -> list[str]:
        """The names of its files. An archive that would unpack too far is refused."""
        files = [info for info in self._zip.infolist() if not info.is_dir()]
        packed = sum(info.compress_size for info in files)
        _check_size(self.name, sum(info.file_size for info in files), packed)
        return [info.filename for info in files]

    def open(self, member: str) -> IO[bytes]:
        try:
            return self._zip.open(member)
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{self.name}: cannot be read ({error}). Unpack it first.") from None

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(self.source)
        except (*DAMAGE, OSError) as error:
            raise damaged(self.name, error) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.name, self.source)


def damaged(name: str, error: Exception) -> InputError:
    return InputError(
        f"{name}: the compressed data is cut short or damaged ({error}). Copy or download it again."
    )


def _check_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(FREE_SIZE, MOST_RATIO * packed):
        raise InputError(
            f"{name}: unpacks to over {FREE_SIZE // 10**6} MB and over {MOST_RATIO} times its "
            "size, which is the limit. If you trust it, unpack it yourself."
        )
