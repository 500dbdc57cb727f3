"""Writes the rows of a corpus, each followed by its prediction."""

import csv
import io
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from reprkit.corpus.cells import cell_text
from reprkit.errors import ReprkitError
from reprkit.heads import Head
from reprkit.outputs.spill import to_json
from reprkit.outputs.tables import spreadsheet_text
from reprkit.running import Shard, Spool

Table: TypeAlias = dict[str, list[Any]]
"""Some rows, by column."""
Tables: TypeAlias = Iterator[Table]


def predicted_columns(head: Head, decisions: Any) -> Table:
    """`prediction` and, where there are probabilities, `confidence`."""
    columns = {"prediction": head.predictions(decisions).tolist()}
    if (confidences := head.confidences(decisions)) is not None:
        columns["confidence"] = confidences.round(4).tolist()
    return columns


class PredictedRows:
    """Shards that hold a head's decisions, and in place of labels the input's rows.

    The rows of a JSON file, or of several files, may differ in their columns. To know them all
    before it writes the first, a table `looks_ahead`: it keeps the shards in a temporary file.
    """

    def __init__(self, head: Head, shards: Iterable[Shard], looks_ahead: bool) -> None:
        self.head, self.count = head, 0
        self.shards: Iterable[Shard]
        seen: Iterable[Shard]
        if looks_ahead:
            self.shards = seen = Spool(shards)
        else:
            rest = iter(shards)
            seen = [next(rest)]
            self.shards = itertools.chain(seen, rest)
        self.names = _column_names(seen)

    def __iter__(self) -> Tables:
        self.count = 0
        for shard in self.shards:
            rows = shard.labels or []
            if late := _column_names([shard]).keys() - self.names.keys():
                raise ReprkitError(
                    f"The column {min(late)!r} first appears after the header was printed. "
                    "Write to a file, with -o."
                )
            table = {name: [row.get(name) for row in rows] for name in self.names}
            for name, values in predicted_columns(self.head, shard.batch.to_user()).items():
                names = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
                table[next(free for free in names if free not in table)] = values
            self.count += len(rows)
            yield table


def _column_names(shards: Iterable[Shard]) -> dict[str, None]:
    rows = (row for shard in shards for row in shard.labels or ())
    return dict.fromkeys(itertools.chain.from_iterable(rows))


def write_delimited(tables: Iterable[Table], file: BinaryIO, separator: str = ",") -> None:
    """Lists are written as JSON, and text that a spreadsheet would run stays text."""
    for number, table in enumerate(tables):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator)
        if not number:
            writer.writerow(map(spreadsheet_text, table))
        writer.writerows(zip(*(map(_cell, column) for column in table.values()), strict=True))
        file.write(text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Any) -> str:
    text = cell_text(value) or ""
    return text if isinstance(value, int | float) else spreadsheet_text(text)


def _write_jsonl(tables: Iterable[Table], file: BinaryIO) -> None:
    for table in tables:
        rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        lines = "".join(f"{to_json(_for_json(row))}\n" for row in rows)
        file.write(lines.encode(errors="backslashreplace"))


def _for_json(value: Any) -> Any:
    """JSON has no NaN, infinity or bytes."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case bytes():
            return value.decode(errors="backslashreplace")
        case dict():
            return {name: _for_json(item) for name, item in value.items()}
        case list() | tuple():
            return list(map(_for_json, value))
    return value


def _write_parquet(tables: Iterable[Table], file: BinaryIO) -> None:
    """Reads the tables twice. A column whose values have no type in common becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schemas: dict[str, Any] = {}
    for table in tables:
        for name, values in table.items():
            try:
                own = pa.schema([(name, pa.array(values).type)])
                known = schemas.get(name, own)
                schemas[name] = known and pa.unify_schemas(
                    [known, own], promote_options="permissive"
                )
            except (pa.ArrowException, OverflowError):
                schemas[name] = None
    # Parquet cannot hold an object without fields, at any depth.
    schemas |= {n: None for n, own in schemas.items() if own and "struct<>" in str(own.types[0])}
    schema = pa.schema((n, own.types[0] if own else pa.string()) for n, own in schemas.items())
    with pq.ParquetWriter(file, schema) as writer:
        for table in tables:
            texts = {name: list(map(cell_text, table[name])) for name in table if not schemas[name]}
            writer.write_table(pa.table(table | texts, schema))


_WRITERS: dict[str, Callable[[Iterable[Table], BinaryIO], None]] = {
    ".csv": write_delimited,
    ".tsv": lambda tables, file: write_delimited(tables, file, "\t"),
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}


def writer_for(path: Path) -> Callable[[Iterable[Table], BinaryIO], None]:
    if path.suffix.lower() not in _WRITERS:
        raise ReprkitError(f"{path}: end the name in one of {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]
