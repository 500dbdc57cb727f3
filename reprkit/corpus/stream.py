"""A corpus that is read part by part, or all at once."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from reprkit.corpus.corpus import Corpus
from reprkit.corpus.documents import ROW_SIZE, read_documents
from reprkit.corpus.files import CorpusFile
from reprkit.corpus.options import ReadOptions
from reprkit.corpus.sources import Source, find_files
from reprkit.errors import InputError


@dataclass(repr=False)
class CorpusStream:
    """A corpus that has been found and not yet read."""

    files: list[CorpusFile]
    is_share: bool = False  # of a larger corpus, so it may be empty, and cannot number its rows
    _started: bool = False

    def __repr__(self) -> str:
        return f"CorpusStream({self.name})"

    @property
    def name(self) -> str:
        others = len(self.files) - 1
        return self.files[0].name + (f" and {others} more" if others else "")

    @property
    def paths(self) -> list[Path]:
        """The files that are read."""
        return [file.path for file in self.files if file.path is not None]

    @property
    def sources(self) -> list[Path | int]:
        """What no output may replace: the files, and the descriptor of standard input."""
        return [0 if file.path is None else file.path.absolute() for file in self.files]

    @property
    def one_shot(self) -> bool:
        """Whether it can be read only once, as standard input and pipes can."""
        return any(
            file.path is None or file.path.is_fifo() or file.path.is_char_device()
            for file in self.files
        )

    @property
    def size(self) -> int | None:
        """The files' bytes on disk, or None for standard input and pipes."""
        if self.one_shot:
            return None
        return sum(path.stat().st_size for path in self.paths if path.exists())

    def parts(self, size: int) -> Iterator[Corpus]:
        """The documents in order, in parts of about `size` characters."""
        if self._started and self.one_shot:
            raise InputError(f"{self.name}: can be read only once. Save it to a file first.")
        self._started = True
        blocks: list[Corpus] = []
        count = held = 0
        for file in self.files:
            # Blocks are small beside a part, so that a part overshoots by little.
            for block in read_documents(file, size // 8, None if self.is_share else count):
                blocks.append(block)
                count += len(block)
                held += sum(map(len, block.texts)) + ROW_SIZE * len(block)
                if held >= size:
                    yield Corpus.concat(blocks)
                    blocks, held = [], 0
        if blocks:
            yield Corpus.concat(blocks)
        if not count and not self.is_share:
            raise InputError(f"{self.name}: the corpus has no documents.")

    def split_files(self, most: int = sys.maxsize) -> list["CorpusStream"]:
        """Up to `most` streams that hold the corpus in order, for other processes to read.

        Where there are several, an id that would be a row number is "".
        """
        if self.one_shot:
            raise InputError(
                f"{self.name}: a cluster's workers read their own files, and cannot read a pipe. "
                "Save it where they can all reach it."
            )
        files = [replace(file, path=file.path and file.path.absolute()) for file in self.files]
        count = min(most, len(files))
        bounds = [len(files) * number // count for number in range(count + 1)]
        return [CorpusStream(files[a:b], is_share=count > 1) for a, b in pairwise(bounds)]


def open_corpus(
    source: Source,
    *,
    text: str | int | None = None,
    label: str | int | None = None,
    split: str | int | None = None,
    id: str | int | None = None,
    group: str | int | None = None,
    encoding: str | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | int | None = None,
) -> CorpusStream:
    """Find a corpus, to read it part by part.

    `source` is a path, a glob, a folder, `-` for standard input, or a list of those.
    Columns and the sheet are given by name, in any letter case, or by position from 1.
    """
    options = ReadOptions(text, label, split, id, group, encoding, format, header, separator, sheet)
    return CorpusStream(find_files(source, options))


def read_corpus(source: Source, **options: Any) -> Corpus:
    """Read a whole corpus into memory. The source and options are those of `open_corpus`."""
    stream = open_corpus(source, **options)
    (corpus,) = stream.parts(sys.maxsize)
    corpus.sources = stream.sources
    return corpus


def sources_of(documents: Any) -> list[Any]:
    """The files that some documents come from, which no output may replace."""
    if isinstance(documents, Corpus | CorpusStream):
        return list(documents.sources)
    return [documents] if hasattr(documents, "fileno") else []
