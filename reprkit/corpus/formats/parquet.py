"""Parquet."""

import io
from itertools import chain, islice

from reprkit.corpus.columns import choose_columns
from reprkit.corpus.files import CorpusFile, Rows

BATCH_ROWS = 1024
BUFFER_SIZE = 1 << 20  # without one, a whole row group is read at once


def read_parquet(file: CorpusFile) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file.unit = "row"
    with file.open() as stream:
        source = stream if isinstance(stream, io.BufferedReader) and stream.seekable() else None
        try:
            table = pq.ParquetFile(
                source or io.BytesIO(stream.read()),
                buffer_size=BUFFER_SIZE,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            names = table.schema_arrow.names
            wanted = names if file.options.every_column else choose_columns(file, names).values()
            if twice := [name for name in wanted if names.count(name) > 1]:
                raise file.error(f"has several columns named '{twice[0]}'. Rename all but one.")
            batches = table.iter_batches(BATCH_ROWS, columns=list(set(wanted)), use_threads=False)
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            # The first row also names the unread columns, so that the others keep their positions.
            first = [dict.fromkeys(names) | row for row in islice(rows, 1)]
            yield from enumerate(chain(first, rows), 1)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise file.error(
                f"is not a whole Parquet file ({error}). Copy it again, or give its --format."
            ) from None
