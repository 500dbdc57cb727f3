"""Cuts whatever a user passes as documents into shards."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from reprkit.arrays import Ints, offsets_of
from reprkit.batches import Batch, Texts, Tokens
from reprkit.corpus import Corpus, CorpusStream
from reprkit.errors import InputError
from reprkit.running.shards import Shard
from reprkit.strings import Strings
from reprkit.threads import thread_count

# In characters. Larger shards repeat less work on types; smaller ones stay in the cache.
SMALLEST_SHARD, LARGEST_SHARD = 1 << 19, 4_500_000


class _Unread(list[Any]):
    """Documents that are still the user's Python objects."""

    row: int
    first: list[Any]


def cut(*arguments: Any, **options: Any) -> Iterator[Shard]:
    """The shards of `cut_unread`, read."""
    return map(read, cut_unread(*arguments, **options))


def read(shard: Shard) -> Shard:
    """Copy a shard's documents into a batch. Left to its thread, this keeps no copies waiting."""
    part: Any = shard.batch
    if not isinstance(part, _Unread):
        return shard
    return Shard(_batch(part, part.row, part.first), shard.labels, shard.ids)


def cut_unread(
    documents: Any, labels: Any = None, size: int | None = None, threads: int | None = None
) -> Iterator[Shard]:
    """One or more shards of about `size` characters each, to be given to `read`."""
    if isinstance(documents, CorpusStream):
        parts = documents.parts(size or LARGEST_SHARD)
        shards = (Shard(Texts(part.texts), part.labels, part.ids) for part in parts)
        return shards if labels is None else _labelled((shard.batch for shard in shards), labels)
    if isinstance(documents, Corpus):
        documents, labels = documents.texts, documents.labels if labels is None else labels
    if not isinstance(documents, list | Batch):
        _require_column(documents)
    batches: Iterable[Batch[Any]]
    if chunks := _arrow_texts(documents, size or SMALLEST_SHARD):
        batches = (batch for chunk in chunks for batch in _cut_sequence(chunk, size, threads))
    elif isinstance(documents, Sized):
        documents = documents if isinstance(documents, list | Batch) else _listed(documents)
        batches = _cut_sequence(documents, size, threads)
    else:
        batches = _cut_stream(iter(documents), size or LARGEST_SHARD)
    return map(Shard, batches) if labels is None else _labelled(batches, labels)


def is_stream(documents: Any) -> bool:
    """Whether the documents may be more than memory holds."""
    return not isinstance(documents, Sized)


def _require_column(documents: Any) -> None:
    kind = type(documents).__name__
    if isinstance(documents, str | bytes | os.PathLike) or getattr(documents, "ndim", 1) == 0:
        raise InputError(
            f"Pass a list of texts, not a single {kind}: [text] for one document, "
            "or reprkit.read_corpus(path) for a file."
        )
    if isinstance(documents, Mapping | Set):
        advice = "list(d.values())" if isinstance(documents, Mapping) else "sorted(texts)"
        raise InputError(f"Pass a list of texts, such as {advice}, not a {kind}.")
    if hasattr(type(documents), "columns") or len(getattr(documents, "shape", ())) > 1:
        raise InputError(
            f"Pass one column of texts, such as table['text'] or array[:, 0], not a whole {kind}."
        )
    if not isinstance(documents, Iterable):
        raise InputError(f"Pass a list of texts, not {kind}.")


def _listed(column: Any) -> list[Any]:
    """The Python values of a column, which iterating would wrap in its library's own types."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def _arrow_texts(column: Any, smallest: int) -> list[Texts] | None:
    """The chunks of an Arrow, Polars or pandas column that holds texts in Arrow's layout."""
    exports = hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")
    if not exports or str(getattr(column, "dtype", "")) == "object":
        return None
    import pyarrow as pa

    chunks = pa.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [column])
    if chunks.null_count or chunks.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return None
    parts = [Strings.from_arrow(chunk) for chunk in chunks.cast(pa.large_string()).chunks if chunk]
    if sum(len(part.data) for part in parts) < smallest * len(parts):
        parts = [Strings.concat(parts)]  # a shard for each would cost more than the copy
    return [Texts(part) for part in parts]


def _cut_sequence(documents: Any, size: int | None, threads: int | None) -> Iterator[Any]:
    count = len(documents)
    bounds = _bounds(_ends(documents), size, threads) if count > 1 else [0, count]
    for start, stop in pairwise(bounds):
        if isinstance(documents, Batch):
            yield documents.part(start, stop)
        else:
            part = _Unread(documents[start:stop])
            part.row, part.first = start, documents[:1]
            yield part


def _ends(documents: Any) -> Ints:
    """Where each document would start in one long text."""
    if isinstance(documents, Batch):
        return offsets_of(documents.lengths)
    try:
        return offsets_of(np.fromiter(map(len, documents[:]), np.int64, len(documents)))
    except TypeError:
        raise _first_fault(documents, 0, documents[0]) from None


def _bounds(ends: Ints, size: int | None, threads: int | None) -> list[int]:
    """Rows that cut the documents evenly, into the same number of shards for each thread."""
    total = int(ends[-1])
    count = -(-total // (size or LARGEST_SHARD))
    if total > 2 * SMALLEST_SHARD:
        threads = thread_count(threads)
        count = max(count, min(-(-count // threads) * threads, total // SMALLEST_SHARD))
    cuts = np.searchsorted(ends, np.arange(1, count) * (total / max(count, 1)))
    return sorted({0, *cuts.tolist(), len(ends) - 1})


def _cut_stream(documents: Iterator[Any], size: int) -> Iterator[Batch[Any]]:
    first = list(islice(documents, 1))
    part, row, filled = [], 0, 0
    for document in chain(first, documents):
        part.append(document)
        filled += 16 + (len(document) if isinstance(document, str | list) else 0)
        if filled >= size:
            yield _batch(part, row, first)
            part, row, filled = [], row + len(part), 0
    if part or not row:
        yield _batch(part, row, first)


def _batch(documents: list[Any], row: int, first: list[Any]) -> Batch[Any]:
    """Texts or tokens, whichever the first document of the corpus is."""
    try:
        if not first or not _is_token_list(first[0]):
            return Texts(documents)
        if all(map(_is_token_list, documents)):
            return Tokens.from_lists(documents)
    except (TypeError, ValueError):
        pass
    raise _first_fault(documents, row, first[0])


def _is_token_list(document: Any) -> bool:
    return isinstance(document, list | tuple | np.ndarray)


def _first_fault(documents: Sequence[Any], start: int, first: Any) -> InputError:
    for row, document in enumerate(documents, start):
        here = f"Row {row} (counting from 0)"
        if _is_missing(document):
            return InputError(f"{here}: the text is missing. Drop the row, or replace it by ''.")
        if _is_token_list(document) != _is_token_list(first):
            return InputError(f"{here}: pass either texts or lists of tokens, not a mix.")
        for text in document if _is_token_list(document) else [document]:
            try:
                Strings.of([text])
            except UnicodeEncodeError:
                return InputError(
                    f"{here} holds a lone surrogate, which is not text. "
                    "Repair it with text.encode(errors='replace').decode()."
                )
            except (TypeError, ValueError):
                return InputError(f"{here} holds {type(text).__name__}. Convert it to str.")
    return InputError("The documents are neither texts nor lists of tokens.")


def _is_missing(value: Any) -> bool:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    return value is None or value is pandas_missing or (isinstance(value, float) and value != value)


def _labelled(batches: Iterable[Batch[Any]], labels: Any) -> Iterator[Shard]:
    if len(getattr(labels, "shape", ())) == 2 and not hasattr(labels, "tocsr"):
        labels = np.asarray(labels)  # a table would iterate over its columns
        labels = labels[:, 0] if labels.shape[1] == 1 else labels
    elif hasattr(labels, "tocsr"):
        labels = labels.tolil().rows  # several outputs: the columns that are set in each row
    if isinstance(labels, str | Mapping | Set) or not isinstance(labels, Iterable):
        raise InputError(f"Pass a label for each document, not one {type(labels).__name__}.")
    rest, rows = iter(_listed(labels) if isinstance(labels, Sized) else labels), 0
    for batch in batches:
        part = [None if _is_missing(label) else label for label in islice(rest, len(batch))]
        rows += len(part)
        if len(part) < len(batch):
            raise InputError(f"There are more documents than the {rows:,} labels. Give one each.")
        yield Shard(batch, part)
    for _ in rest:
        raise InputError(f"There are more labels than the {rows:,} documents. Give one each.")
