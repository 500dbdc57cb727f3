"""A corpus that is read part by part, or all at once."""

import copy
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import Any

from reprkit.corpus.columns import OTHER_NAMES, fold
from reprkit.corpus.corpus import Collection, Corpus
from reprkit.corpus.documents import ROW_SIZE, documents_of
from reprkit.corpus.files import CorpusFile, Rows
from reprkit.corpus.frames import frame_rows, is_frame
from reprkit.corpus.layouts import table_labels
from reprkit.corpus.options import Names, ReadOptions
from reprkit.corpus.sources import Source, find_files, places_of
from reprkit.corpus.survey import Survey
from reprkit.corpus.tables import read_rows
from reprkit.errors import InputError


@dataclass(repr=False)
class CorpusStream:
    """A corpus that has been found and not yet read."""

    files: list[CorpusFile]
    is_share: bool = False  # of a larger corpus, so it may be empty, and cannot number its rows
    _: KW_ONLY
    source: str = ""
    """The folder or glob that the files were found by, if there was one."""
    collection: Collection | None = None
    """The queries and judgements that a BEIR folder has beside its documents."""
    has_splits: bool = True
    survey: Survey = field(default_factory=Survey)
    """What has been found so far. The streams that are made from this one share it."""
    on_read: Callable[[str, list[str]], None] | None = None
    """Given the description and the notes, whenever the last row has been read."""
    _started: bool = False

    def __repr__(self) -> str:
        return f"CorpusStream({self.name})"

    @property
    def name(self) -> str:
        others = len(self.files) - 1
        return self.source or self.files[0].name + (f" and {others} more" if others else "")

    @property
    def paths(self) -> list[Path]:
        """The files that are read."""
        return list(dict.fromkeys(file.path for file in self.files if file.path is not None))

    @property
    def sources(self) -> list[Path | int]:
        """What no output may replace: the files, and the descriptor of standard input."""
        paths = [file.path for file in self.files]
        if self.collection:
            paths += [self.collection.queries, *self.collection.judgements.values()]
        return [0 if path is None else path.absolute() for path in dict.fromkeys(paths)]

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

    @property
    def description(self) -> str:
        """In one line: the rows read so far, which columns were taken for what, and the classes."""
        return self.survey.describe()

    @property
    def notes(self) -> list[str]:
        """What the user should know about the rows read so far."""
        return self.survey.notes

    def with_options(self, **options: Any) -> "CorpusStream":
        """The same files, to be read with other `ReadOptions`."""
        changed = replace(self.files[0].options, **options)
        return replace(self, files=[replace(file, options=changed) for file in self.files])

    def with_rows(self) -> "CorpusStream":
        """A stream in which each document's label is its whole row: a dict of every column."""
        return self.with_options(keep_rows=True)

    def without_splits(self) -> "CorpusStream":
        """The same documents, for a fit that learns from the test rows too."""
        return replace(self, has_splits=False)

    def read(self) -> Corpus:
        """The whole corpus, with the type of its labels decided by all of them."""
        corpus = _whole(list(self._blocks(sys.maxsize)), self.survey)
        corpus.sources, corpus.collection = self.sources, self.collection
        self.survey.count(len(corpus), None, corpus.splits)
        if self.on_read:
            self.on_read(corpus.description, corpus.notes)
        return corpus if self.has_splits else corpus.without_splits()

    def parts(self, size: int) -> Iterator[Corpus]:
        """The documents in order, in parts of about `size` characters.

        No part can know the labels to come. So numbers stay as they are spelled, and of
        the spellings of a class, the commonest in the rows where it is first met is taken.
        """
        blocks: list[Corpus] = []
        held = 0
        # Blocks are small beside a part, so that a part overshoots by little.
        for block in self._blocks(size // 8):
            labels = None if self.files[0].options.keep_rows else block.labels
            if labels is not None:
                block.labels = labels = self.survey.spell_alike(labels)
            self.survey.count(len(block), labels, block.splits)
            blocks.append(block if self.has_splits else block.without_splits())
            held += sum(map(len, block.texts)) + ROW_SIZE * len(block)
            if held >= size:
                yield Corpus.concat(blocks)
                blocks, held = [], 0
        if blocks:
            yield Corpus.concat(blocks)
        if self.on_read:
            self.on_read(self.description, self.notes)

    def _blocks(self, size: int) -> Iterator[Corpus]:
        if self._started and self.one_shot:
            raise InputError(f"{self.name}: can be read only once. Save it to a file first.")
        self._started = True
        self._prepare()
        count = 0
        for file, rows in self._tables():
            start = None if self.is_share else count
            for block in documents_of(file, rows, self.survey, size, start):
                count += len(block)
                yield block
        if not count and not self.is_share:
            raise InputError(f"{self.name}: the corpus has no documents.")
        if self.files[0].options.label_separator and not (
            self.is_share or self.survey.columns("label")
        ):
            raise InputError(
                f"{self.name}: --label-separator needs labels. Name them with --label."
            )

    def _tables(self) -> Iterator[tuple[CorpusFile, Rows]]:
        """Each table and its rows. Files that are a document each make one table together."""
        for are_documents, some in groupby(self.files, lambda file: file.is_document):
            files = list(some)
            if are_documents:
                table = replace(files[0], path=Path(self.name), member=None)
                yield table, chain.from_iterable(map(read_rows, files))
            else:
                yield from ((file, read_rows(file)) for file in files)

    def _prepare(self) -> None:
        """Start the counts again. Tables that all lack labels take them from their names."""
        self.survey.restart(self.name)
        if not self.is_share:  # a model may have changed the options since the last reading
            self.survey.choices = {}
        first = self.files[0]
        if len(self.files) == 1 or self.is_share or first.is_document or self.one_shot:
            return
        labels = None if first.options.label else table_labels(places_of(self.files))
        if labels and not any(map(_has_labels, self.files)):
            for file, label in zip(self.files, labels, strict=True):
                file.cells = {**file.cells, "label": label}

    def split_files(self, most: int = sys.maxsize) -> list["CorpusStream"]:
        """Up to `most` streams that hold the corpus in order, for other processes to read.

        Where there are several, an id that would be a row number is "".
        """
        if self.one_shot:
            raise InputError(
                f"{self.name}: a cluster's workers read their own files, and cannot read a pipe. "
                "Save it where they can all reach it."
            )
        quiet = replace(self, on_read=None)
        next(quiet.parts(1 << 20), None)  # so that every share reads as the start suggests
        self.survey.restart(self.name)
        files = [replace(file, path=file.path and file.path.absolute()) for file in self.files]
        count = min(most, len(files))
        bounds = [len(files) * number // count for number in range(count + 1)]
        share = replace(quiet, is_share=count > 1)
        return [
            replace(share, files=files[a:b], survey=copy.deepcopy(self.survey))
            for a, b in pairwise(bounds)
        ]


def _has_labels(file: CorpusFile) -> bool:
    names = {fold(name) for _, row in islice(read_rows(file), 1) for name in row}
    return not names.isdisjoint({"label", *OTHER_NAMES["label"]})


def _whole(blocks: list[Corpus], survey: Survey) -> Corpus:
    return replace(Corpus.concat(blocks), survey=survey, notes=survey.notes).typed()


def open_corpus(
    source: Source,
    *,
    text: Names = None,
    label: Names = None,
    split: str | int | None = None,
    id: str | int | None = None,
    group: str | int | None = None,
    encoding: str | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | int | None = None,
    label_separator: str | None = None,
) -> CorpusStream:
    """Find a corpus, to read it part by part.

    `source` is a path, a glob, a folder, `-` for standard input, or a list of those.
    Columns and the sheet are given by name, in any letter case, or by position from 1.
    `text` may list several columns, and `label` several that hold 0 or 1. `label_separator`
    cuts each label into a set of classes.
    """
    columns = text, label, split, id, group
    options = ReadOptions(*columns, encoding, format, header, separator, sheet, label_separator)
    files, collection = find_files(source, options)
    several = isinstance(source, str | os.PathLike) and (collection or len(files) > 1)
    return CorpusStream(files, source=str(source) if several else "", collection=collection)


def read_corpus(source: Any, **options: Any) -> Corpus:
    """Read a whole corpus into memory.

    The source and options are those of `open_corpus`. The source may also be a pandas, Polars
    or Arrow table.
    """
    if not is_frame(source):
        return open_corpus(source, **options).read()
    name = type(source).__name__
    file, survey = CorpusFile(Path(name), ReadOptions(**options), unit="row"), Survey(name)
    if blocks := list(documents_of(file, frame_rows(source), survey, sys.maxsize, 0)):
        return _whole(blocks, survey)
    raise file.error("the corpus has no documents.")


def sources_of(documents: Any) -> list[Any]:
    """The files that some documents come from, which no output may replace."""
    if isinstance(documents, Corpus | CorpusStream):
        return list(documents.sources)
    return [documents] if hasattr(documents, "fileno") else []
