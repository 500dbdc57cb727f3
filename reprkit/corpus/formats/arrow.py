"""Parquet and Arrow files, with the class names that Hugging Face's datasets keep in them."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from reprkit.corpus.columns import candidate_columns
from reprkit.corpus.files import CorpusFile, Rows

BATCH_ROWS = 1024
BUFFER_SIZE = 1 << 20  # without one, a whole row group is read at once


def read_parquet(file: CorpusFile) -> Rows:
    import pyarrow.parquet as pq

    with _opened(file, "Parquet") as source:
        table = pq.ParquetFile(
            source, buffer_size=BUFFER_SIZE, pre_buffer=False, page_checksum_verification=True
        )
        wanted = _wanted(file, table.schema_arrow.names)
        batches = table.iter_batches(BATCH_ROWS, columns=wanted, use_threads=False)
        yield from _rows(file, table.schema_arrow, batches)


def read_arrow(file: CorpusFile) -> Rows:
    """Arrow's file format, which is also Feather's, or its stream format."""
    from pyarrow import ipc

    with _opened(file, "Arrow") as source:
        is_file = source.read(6) == b"ARROW1"
        source.seek(0)
        table = ipc.open_file(source) if is_file else ipc.open_stream(source)
        wanted = _wanted(file, table.schema.names)
        batches = map(table.get_batch, range(table.num_record_batches)) if is_file else table
        small = (
            batch.select(wanted).slice(start, BATCH_ROWS)
            for batch in batches
            for start in range(0, len(batch), BATCH_ROWS)
        )
        yield from _rows(file, table.schema, small)


@contextmanager
def _opened(file: CorpusFile, format: str) -> Iterator[IO[bytes]]:
    import pyarrow as pa

    file.unit = "row"
    with file.open() as stream:
        source = stream if stream.seekable() and not file.member else io.BytesIO(stream.read())
        try:
            yield source
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise file.error(
                f"is not a whole {format} file ({error}). Copy it again, or give its --format."
            ) from None


def _wanted(file: CorpusFile, names: list[str]) -> list[str]:
    wanted = candidate_columns(file, names)
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise file.error(f"has several columns named '{twice[0]}'. Rename all but one.")
    return wanted


def _rows(file: CorpusFile, schema: Any, batches: Iterable[Any]) -> Rows:
    rows: Iterator[Any] = chain.from_iterable(batch.to_pylist() for batch in batches)
    # The first row also names the unread columns, so that the others keep their positions.
    first = [dict.fromkeys(schema.names) | row for row in islice(rows, 1)]
    rows = chain(first, rows)
    for column, names in _class_names(schema).items():
        rows = map(partial(_with_names, column, names), rows)
    return enumerate(rows, 1)


def _with_names(column: str, names: dict[Any, Any], row: dict[str, Any]) -> dict[str, Any]:
    if isinstance(code := row.get(column), list):
        row[column] = [names.get(each, each) for each in code]
    elif code is not None:
        row[column] = names.get(code, code)
    return row


def _class_names(schema: Any) -> dict[str, dict[Any, Any]]:
    """For each `ClassLabel` column, or list of them, what each number stands for. -1 is none."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"].items()
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}
    found = {}
    for column, feature in features:
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            found[column] = {-1: None, **dict(enumerate(feature.get("names") or ()))}
    return found
