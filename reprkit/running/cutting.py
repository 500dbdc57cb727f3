"""Cuts a corpus into shards: evenly if its size is known, and else as it comes."""

import math
from collections.abc import Iterator, Mapping, Sized
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from reprkit.arrays import Array, Flags, offsets_of
from reprkit.batches import Batch, Texts
from reprkit.corpus import Corpus, CorpusStream
from reprkit.corpus.cells import listed
from reprkit.corpus.frames import is_frame
from reprkit.errors import InputError
from reprkit.running.documents import (
    arrow_texts,
    batch_of,
    first_error,
    frame_corpus,
    labelled,
    require_column,
)
from reprkit.running.shards import Shard
from reprkit.threads import thread_count

# In characters. Larger shards repeat less work on types; smaller ones stay in the cache.
SMALLEST_SHARD, LARGEST_SHARD = 1 << 19, 4_500_000
_PER_DOCUMENT = 16  # so that a stream of empty documents fills a shard too


class _Unread(list[Any]):
    """Documents that are still the user's Python objects."""

    row: int
    """Where they start in the corpus."""
    first: list[Any]
    """The first document of the corpus, if it has one."""
    columns: Mapping[str, list[str] | None] | None = None
    """The named text columns. None stands for one that is the whole text."""


def cut(
    documents: Any, labels: Any = None, size: int | None = None, threads: int | None = None
) -> Iterator[Shard]:
    """The shards of `cut_unread`, read."""
    return map(read, cut_unread(documents, labels, size, threads))


def read(shard: Shard) -> Shard:
    """Copy a shard's documents into a batch. Left to its thread, this keeps no copies waiting."""
    part: Any = shard.batch
    if not isinstance(part, _Unread):
        return shard
    batch = batch_of(part, part.row, part.first)
    if part.columns and isinstance(batch, Texts):
        columns = {name: cells or batch.strings for name, cells in part.columns.items()}
        batch = Texts(batch.strings, columns)
    return Shard(batch, *shard[1:])


def cut_unread(
    documents: Any, labels: Any = None, size: int | None = None, threads: int | None = None
) -> Iterator[Shard]:
    """One or more shards of about `size` characters each, to be given to `read`."""
    shards: Iterator[Shard]
    if is_frame(documents):
        documents = frame_corpus(documents)
    if isinstance(documents, CorpusStream):
        parts = documents.parts(size or LARGEST_SHARD)
        shards = (Shard(part.batch(), part.labels, part.ids, _held_out(part)) for part in parts)
    elif isinstance(documents, Corpus):
        shards = _cut_corpus(documents, size, threads)
        labels = documents.labels if labels is None else labels
    else:
        shards = map(Shard, _batches(documents, size, threads))
    return shards if labels is None else labelled(shards, labels)


def _held_out(corpus: Corpus) -> Flags | None:
    if (flags := corpus.held_out) is not None and len(flags) != len(corpus):
        raise InputError(f"Give a split for each of the {len(corpus):,} texts.")
    return None if flags is None else np.array(flags)


def _cut_corpus(corpus: Corpus, size: int | None, threads: int | None) -> Iterator[Shard]:
    held_out, start = _held_out(corpus), 0
    for batch in _batches(corpus.texts, size, threads):
        rows = slice(start, start := start + len(batch))
        if isinstance(batch, _Unread):
            columns = {name: cells[rows] for name, cells in corpus.columns.items()}
            batch.columns = columns or dict.fromkeys(corpus.text_names)
        ids = list(map(str, corpus.ids[rows])) if len(corpus.ids) == len(corpus) else None
        yield Shard(batch, None, ids, None if held_out is None else held_out[rows])


def _batches(documents: Any, size: int | None, threads: int | None) -> Iterator[Any]:
    if not isinstance(documents, list | Batch):
        require_column(documents)
    if chunks := arrow_texts(documents, size or SMALLEST_SHARD):
        return (batch for chunk in chunks for batch in _cut_sequence(chunk, size, threads))
    if isinstance(documents, Sized):
        documents = documents if isinstance(documents, list | Batch) else listed(documents)
        return _cut_sequence(documents, size, threads)
    return _cut_stream(iter(documents), size or LARGEST_SHARD)


def _cut_sequence(documents: Any, size: int | None, threads: int | None) -> Iterator[Any]:
    for start, stop in pairwise(_bounds(*_lengths(documents), size, threads)):
        if isinstance(documents, Batch):
            yield documents.part(start, stop)
        else:
            part = _Unread(documents[start:stop])
            part.row, part.first = start, documents[:1]
            yield part


def _lengths(documents: Any) -> tuple[Array | list[int], int]:
    """The length of each document, and their sum."""
    if isinstance(documents, Batch):
        return documents.lengths, int(documents.lengths.sum())
    try:  # making a tuple fetches the documents from memory together, and `len` one by one
        lengths = list(map(len, tuple(documents)))
    except TypeError:
        raise first_error(documents, 0, documents[0]) from None
    return lengths, sum(lengths)


def _bounds(
    lengths: Array | list[int], total: int, size: int | None, threads: int | None
) -> list[int]:
    """Rows that cut the documents evenly, into the same number of shards for each thread."""
    count = math.ceil(total / (size or LARGEST_SHARD))
    if total > 2 * SMALLEST_SHARD:
        threads = thread_count(threads)
        even = math.ceil(count / threads) * threads
        count = max(count, min(even, total // SMALLEST_SHARD))
    if count <= 1:
        return [0, len(lengths)]
    cuts = np.searchsorted(offsets_of(lengths), np.arange(1, count) * (total / count))
    return sorted({0, *cuts.tolist(), len(lengths)})


def _cut_stream(documents: Iterator[Any], size: int) -> Iterator[Batch[Any]]:
    first = list(islice(documents, 1))
    part, row, filled = [], 0, 0
    for document in chain(first, documents):
        part.append(document)
        filled += _PER_DOCUMENT + (len(document) if isinstance(document, str | list) else 0)
        if filled >= size:
            yield batch_of(part, row, first)
            part, row, filled = [], row + len(part), 0
    if part or not row:
        yield batch_of(part, row, first)
