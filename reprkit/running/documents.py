"""Reads what a user passes as documents and labels, or says what is wrong with it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np

from reprkit.batches import Batch, Texts, Tokens
from reprkit.corpus import Corpus
from reprkit.corpus.cells import is_missing, listed
from reprkit.corpus.columns import KNOWN_NAMES, OTHER_NAMES, fold
from reprkit.corpus.frames import frame_columns
from reprkit.corpus.targets import each_label
from reprkit.errors import InputError
from reprkit.running.shards import Shard
from reprkit.strings import Strings


def require_column(documents: Any) -> None:
    """Refuse what would iterate over anything but documents, such as a string or a table."""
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


def frame_corpus(frame: Any) -> Corpus:
    """A table in which every column is text. One with a label or the like in it is refused."""
    columns = {name: listed(cells) for name, cells in frame_columns(frame).items()}
    other_roles = KNOWN_NAMES - {"text", *OTHER_NAMES["text"]}
    for name, cells in columns.items():
        is_text = all(isinstance(cell, str) or is_missing(cell) for cell in cells)
        if fold(name) in other_roles or not is_text:
            raise InputError(
                f"Every column of a {type(frame).__name__} is read as text, and '{name}' is not. "
                "Pass one column or several, as in table[['title', 'body']], or else "
                "reprkit.read_corpus(table)."
            )
    if len(columns) > 1:
        columns = {n: [c if isinstance(c, str) else "" for c in cs] for n, cs in columns.items()}
    return Corpus.of_columns(columns or {"text": []})


def arrow_texts(column: Any, smallest: int) -> list[Texts] | None:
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


def batch_of(documents: list[Any], row: int, first: list[Any]) -> Batch[Any]:
    """Texts or tokens, whichever the first document of the corpus is."""
    try:
        if not first or not _is_token_list(first[0]):
            return Texts(documents)
        if all(map(_is_token_list, documents)):
            return Tokens.from_lists(documents)
    except (TypeError, ValueError):
        pass
    raise first_error(documents, row, first[0])


def first_error(documents: Sequence[Any], start: int, first: Any) -> InputError:
    """The error for documents that make no batch. `start` is the row of the first of them."""
    for row, document in enumerate(documents, start):
        here = f"Row {row} (counting from 0)"
        if is_missing(document):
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


def labelled(shards: Iterable[Shard], labels: Any) -> Iterator[Shard]:
    """Each shard with its share of the labels."""
    rest, rows = iter(each_label(labels)), 0
    for shard in shards:
        batch = shard.batch
        part = [None if is_missing(label) else label for label in islice(rest, len(batch))]
        rows += len(part)
        if len(part) < len(batch):
            raise InputError(f"There are more documents than the {rows:,} labels. Give one each.")
        yield shard._replace(labels=part)
    if list(islice(rest, 1)):
        raise InputError(f"There are more labels than the {rows:,} documents. Give one each.")


def _is_token_list(document: Any) -> bool:
    return isinstance(document, list | tuple | np.ndarray)
