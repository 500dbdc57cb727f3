"""Formats that hold one matrix: scipy's .npz, NumPy's .npy and Matrix Market."""

import zipfile
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

import numpy as np

from reprkit.batches import Matrix, Sequences
from reprkit.errors import ReprkitError
from reprkit.outputs.spill import JsonList, Spill, write_json
from reprkit.outputs.tables import as_numbers
from reprkit.running import Shard

MOST_DENSE_ZEROS = 250_000_000
_HEADER_SIZE = 128


def write_npz(shards: Iterator[Shard], file: BinaryIO) -> None:
    """What `scipy.sparse.save_npz` writes, with the names, ids and labels as JSON members."""
    matrices, size = Matrices(shards, file), 0
    data, indices, indptr = Spill(file), Spill(file), Spill(file)
    indptr.write(np.int64(0).tobytes())
    for matrix, _ in matrices:
        data.write(matrix.data)
        indices.write(np.ascontiguousarray(matrix.columns))
        indptr.write(matrix.offsets[1:] + size)
        size += len(matrix.data)
    arrays = {
        "data": (data, matrix.data.dtype, size),
        "indices": (indices, np.int32, size),
        "indptr": (indptr, np.int64, matrices.rows + 1),
    }
    with zipfile.ZipFile(file, "w") as archive:

        def member(name: str) -> IO[bytes]:
            return archive.open(name, "w", force_zip64=True)

        for name, (spill, dtype, length) in arrays.items():
            with member(f"{name}.npy") as stream:
                _write_npy_header(stream, dtype, length)
                spill.copy_to(stream)
        for name, small in {"shape": (matrices.rows, matrix.width), "format": b"csr"}.items():
            with member(f"{name}.npy") as stream:
                np.save(stream, np.asarray(small))
        for name, items in matrices.about.items():
            with member(f"{name}.json") as stream:
                write_json(items, stream)


def write_npy(shards: Iterator[Shard], file: BinaryIO) -> dict[str, Any]:
    matrices, zeros = Matrices(shards, file), 0
    file.seek(_HEADER_SIZE)
    for matrix, _ in matrices:
        zeros += len(matrix) * matrix.width - len(matrix.data)
        if zeros > MOST_DENSE_ZEROS:
            raise ReprkitError(
                f"With {matrix.width:,} features, a dense file would hold over "
                f"{MOST_DENSE_ZEROS:,} zeros. Write .npz or .parquet, or set max_features."
            )
        values, step = matrix.values, 1 + (1 << 22) // max(matrix.width, 1)
        for start in range(0, len(matrix), step):
            block = values[start : start + step]
            file.write((block if matrix.indices is None else block.toarray()).tobytes())
    file.seek(0)
    _write_npy_header(file, matrix.data.dtype, matrices.rows, matrix.width)
    return matrices.about


def write_matrix_market(shards: Iterator[Shard], file: BinaryIO) -> dict[str, Any]:
    import pyarrow as pa
    from pyarrow import csv

    matrices, size = Matrices(shards, file), 0
    file.seek(_HEADER_SIZE)
    for matrix, _ in matrices:
        rows = matrix.per_value(np.arange(matrices.rows - len(matrix), matrices.rows) + 1)
        table = pa.table(
            [rows, matrix.columns + 1, as_numbers(matrix.data)], ["row", "column", "value"]
        )
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=" "))
        size += len(matrix.data)
    field = "real" if matrix.data.dtype.kind == "f" else "integer"
    shape = f"\n{matrices.rows} {matrix.width} {size}\n"
    banner = f"%%MatrixMarket matrix coordinate {field} general\n%"
    file.seek(0)
    file.write((banner.ljust(_HEADER_SIZE - len(shape)) + shape).encode())
    return matrices.about


class Matrices:
    """Each shard's matrix and labels, noting what a matrix has no place for."""

    def __init__(self, shards: Iterator[Shard], file: BinaryIO) -> None:
        self.rows = 0
        self._shards = shards
        self.about: dict[str, Any] = {"feature_names": None, "ids": JsonList(file)}
        self._labels = JsonList(file)

    def __iter__(self) -> Iterator[tuple[Matrix, Any]]:
        for shard in self._shards:
            batch, labels, ids = shard.batch, shard.labels, shard.ids
            self.rows += len(batch)
            self.about["feature_names"] = batch.names
            self.about["ids"].extend(ids)
            if labels is None:
                labels = [None] * len(batch)
            else:
                self.about["labels"] = self._labels
            self._labels.extend(labels)
            if isinstance(batch, Sequences) and batch.length:
                batch = Matrix.of(np.asarray(batch), map(str, range(batch.length)))
            if not isinstance(batch, Matrix):
                raise ReprkitError(
                    f"This format holds a matrix, and the config gives {type(batch).__name__}. "
                    "Write .jsonl or .parquet, or end the config in a step that gives a Matrix."
                )
            yield batch, labels


def _write_npy_header(file: IO[bytes], dtype: Any, *shape: int) -> None:
    """Always `_HEADER_SIZE` bytes, for up to two dimensions."""
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
