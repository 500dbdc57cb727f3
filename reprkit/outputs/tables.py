"""Formats with a row per document and named columns: Parquet, JSON Lines and CSV."""

import codecs
import csv
import re
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any, BinaryIO

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Batch, Matrix, Sequences
from reprkit.corpus.targets import SEVERAL, label_text
from reprkit.errors import ReprkitError
from reprkit.outputs.columns import columns
from reprkit.outputs.spill import to_json
from reprkit.running import Shard

MOST_CSV_CELLS = 500_000_000
MOST_FOOTER_BYTES = 1 << 24  # every reader parses the footer, and pyarrow refuses one of 100 MB
_FORMULA = re.compile(r"(?![-+]?\d+(?:\.\d+)?\Z)(?:\s*[-+=@＝＋－＠]|[\t\r])")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_numbers(values: Array) -> Array:
    """A text format spells true and false as 1 and 0."""
    return values.view(np.uint8) if values.dtype == np.bool_ else values


def write_parquet(
    shards: Iterator[Shard], file: BinaryIO, with_names: bool = True
) -> dict[str, Any] | None:
    """A row group per shard. Arrow writes without the GIL, while other threads encode the next."""
    import pyarrow.parquet as pq

    first = next(shards)
    table, names = _table(first), first.batch.names if with_names else None
    with pq.ParquetWriter(file, table.schema, **_parquet_options(first.batch)) as writer:
        writer.write_table(table)
        for shard in shards:
            writer.write_table(_table(shard))
        if names is None:
            return None
        if len(names.data) + 4 * len(names) > MOST_FOOTER_BYTES:
            return {"feature_names": names}
        writer.add_key_value_metadata({"feature_names": to_json(names.tolist())})
    return None


def write_jsonl(shards: Iterator[Shard], file: BinaryIO) -> dict[str, Any] | None:
    names = None
    for shard in shards:
        if isinstance(matrix := shard.batch, Matrix):
            names = np.array(matrix.names.tolist(), object) if names is None else names
            rows = _table(shard, {}).to_pylist()
            keys, values = names[matrix.columns].tolist(), as_numbers(matrix.data).tolist()
            for row, (start, end) in zip(rows, pairwise(matrix.offsets.tolist()), strict=True):
                row["features"] = dict(zip(keys[start:end], values[start:end], strict=True))
        else:
            rows = _table(shard).to_pylist()
        for row, label in zip(rows, shard.labels or repeat(None), strict=False):
            if label is None:
                del row["label"]
            elif isinstance(label, SEVERAL):
                row["label"] = sorted(map(str, label))
        file.write("".join(f"{to_json(row)}\n" for row in rows).encode())
    return _names_of_ids(shard.batch)


def write_csv(shards: Iterator[Shard], file: BinaryIO) -> dict[str, Any] | None:
    """A column per feature. The columns of ids and labels are named so as not to pass for words."""
    writer = csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_NONNUMERIC)
    documents = 0
    for place, shard in enumerate(shards):
        matrix = shard.batch if isinstance(shard.batch, Matrix) else None
        table = _table(shard, None if matrix is None else {})
        names = [] if matrix is None else matrix.names
        if (documents + len(table)) * len(names) > MOST_CSV_CELLS:
            raise ReprkitError(
                f"With {len(names):,} features, the CSV file would pass {MOST_CSV_CELLS:,} cells. "
                "Write .npz, .parquet or .jsonl, which leave out the zeros, or set max_features."
            )
        if not place:
            about = [f"doc_{n}" if n in ("id", "label") else n for n in table.column_names]
            writer.writerow(map(spreadsheet_text, [*about, *names]))
        for number, row in enumerate(table.to_pylist()):
            cells = (c if isinstance(c, str | None) else to_json(c) for c in row.values())
            values = [] if matrix is None else as_numbers(matrix[number]).tolist()
            writer.writerow([*(spreadsheet_text(cell or "") for cell in cells), *values])
        documents += len(table)
    return _names_of_ids(shard.batch)


def _parquet_options(batch: Batch[Any]) -> dict[str, Any]:
    """Compressing a matrix nearly doubles the time to write it. Counts pack without that."""
    counts = isinstance(batch, Matrix) and batch.data.dtype.kind != "f"
    return {
        "compression": "none" if isinstance(batch, Matrix) else "snappy",
        "use_dictionary": ["label"] + ["values.list.element"] * counts,
        "write_statistics": False,
        "write_batch_size": 1 << 16,
    }


def _names_of_ids(batch: Batch[Any]) -> dict[str, Any] | None:
    """A matrix's rows name their features; the rows of sequences only number them."""
    return {"feature_names": batch.names} if isinstance(batch, Sequences) else None


def _table(shard: Shard, content: dict[str, Any] | None = None) -> Any:
    """There is always a column of labels, since a later part of a stream may bring the first."""
    import pyarrow as pa

    labels = list(map(label_text, shard.labels or [None] * len(shard.batch)))
    about = {"id": pa.array(shard.ids, pa.string()), "label": pa.array(labels, pa.string())}
    return pa.table(about | (columns(shard.batch) if content is None else content))
