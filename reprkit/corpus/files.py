"""One input file, as a reader sees it: bytes or lines, and errors that say where."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from reprkit.corpus.compression import DAMAGE, Archive, damaged, decompressed, unpacked_name
from reprkit.corpus.options import ReadOptions
from reprkit.errors import InputError

Row = Mapping[str, Any]
Rows = Iterable[tuple[int, Row]]  # each with its line number, or 0 if it is the whole file
Reader = Callable[["CorpusFile"], Rows]


@dataclass
class CorpusFile:
    """A file to read, compressed or not. Without a path, it is standard input."""

    path: Path | None
    options: ReadOptions
    cells: Row = field(default_factory=dict)  # what its name and folders say of all its rows
    unit: str = "line"  # what the numbers of its rows count
    is_document: bool = False  # as against a table of them
    member: tuple[Archive, str] | None = None  # where it is, if `path` is a .zip file

    @property
    def name(self) -> str:
        if self.path is None:
            return "standard input"
        return str(self.path / self.member[1] if self.member else self.path)

    @property
    def suffix(self) -> str:
        return suffix_of(Path(self.member[1]) if self.member else self.path)

    def error(self, message: str, number: int = 0) -> InputError:
        """An error to raise, which names this file and the line."""
        place = f", {self.unit} {number}" if number else ""
        return InputError(f"{self.name}{place}: {message}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes, decompressed."""
        if self.path is None and sys.stdin is None:
            raise self.error("is closed. Pipe the corpus in, or name its file.")
        try:
            with ExitStack() as stack:
                stream: Any = sys.stdin.buffer if self.path is None else None
                if self.member:
                    stream = stack.enter_context(self.member[0].open(self.member[1]))
                elif self.path is not None:
                    stream = stack.enter_context(self.path.open("rb"))
                elif not hasattr(stream, "peek"):
                    stream = io.BufferedReader(stream)
                    stack.callback(stream.detach)
                yield decompressed(stream, self.name)
        except DAMAGE as error:
            raise damaged(self.name, error) from None
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror or error}).") from None

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """The decoded lines, with their ends. `newline` is as for the built-in `open`."""
        encoding = self.options.encoding
        number = 0
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding or "utf-8-sig", newline=newline)
            try:
                for number, line in enumerate(text, 1):
                    if encoding is None and "\0" in line:
                        raise self.error(
                            "holds a NUL byte, so its encoding may be UTF-16, or it may not be "
                            "text. Try --encoding utf-16-le, or keep NULs with --encoding utf-8.",
                            number,
                        )
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError as error:
                raise self._undecodable(error, number) from None
            finally:
                if not text.closed:
                    text.detach()  # standard input is not ours to close

    def _undecodable(self, error: UnicodeError, lines_read: int) -> InputError:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):
            cause = f"byte 0x{error.object[error.start]:02x}: {error.reason}"
            lines_read += error.object[: error.start].count(b"\n")
        return self.error(
            f"is not {self.options.encoding or 'UTF-8'} text ({cause}). Name the file's encoding "
            "with --encoding: files from Windows are often cp1252 or utf-16.",
            lines_read + 1,
        )


def suffix_of(path: Path | None) -> str:
    """The suffix that tells a file's format, under that of any compression."""
    return "" if path is None else Path(unpacked_name(path.name.lower())).suffix


def take_lines(lines: Iterator[str], characters: int) -> list[str]:
    """The next lines, until they hold that many characters."""
    taken = []
    for line in lines:
        taken.append(line)
        characters -= len(line)
        if characters <= 0:
            break
    return taken
