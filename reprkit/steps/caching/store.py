"""The cache's SQLite file: pickled batches of a few documents, and which batch holds each key."""

import contextlib
import functools
import logging
import math
import os
import pickle
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reprkit.batches import Batch
from reprkit.errors import ConfigError
from reprkit.files import expanded

_DOCUMENTS = 256  # in a stored batch, all of which is read to get one of them
_LARGEST_BATCH = 1 << 29  # in bytes; SQLite takes no value of twice that
# Nothing waits for the disk. What a power cut damages fails its checksum, and is encoded again.
_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA foreign_keys = ON;
    CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY, checksum INTEGER, content BLOB);
    CREATE TABLE IF NOT EXISTS documents (
        key BLOB PRIMARY KEY, batch INTEGER REFERENCES batches ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_batch ON documents (batch);
"""
_BYTES_IN_USE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


class Part(NamedTuple):
    """Some encoded documents, and the key of each."""

    keys: list[bytes]
    batch: Batch[Any]
    seconds: float = 0.0
    """What encoding one of them took."""

    def take(self, rows: list[int]) -> "Part":
        if len(rows) == len(self.keys):
            return self
        return Part([self.keys[row] for row in rows], self.batch.take(np.array(rows)), self.seconds)


def cache_folder() -> Path:
    """Where reprkit keeps what it can make again: $REPRKIT_CACHE, or else ~/.cache/reprkit."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "reprkit")
    return expanded(os.environ.get("REPRKIT_CACHE") or usual)


def size_limit() -> int:
    """The most bytes that encoded documents may take: $REPRKIT_CACHE_GB, or else 2 GB."""
    setting = os.environ.get("REPRKIT_CACHE_GB") or "2"
    with contextlib.suppress(ValueError):
        if 0 <= float(setting) < math.inf:
            return int(float(setting) * 1e9)
    raise ConfigError(f"REPRKIT_CACHE_GB must be a number, or 0 for no cache, not {setting!r}.")


def read(keys: list[bytes]) -> list[Part]:
    """Those of the documents that the cache holds."""
    parts, wanted = [], set(keys)
    with _failure_is_a_miss(), _connect() as database:
        database.execute("BEGIN")
        query = "SELECT batch FROM documents WHERE key = ?"
        for batch in sorted({found for key in keys for found in database.execute(query, [key])}):
            stored = database.execute("SELECT checksum, content FROM batches WHERE id = ?", batch)
            checksum, content = stored.fetchone() or (None, b"")
            if checksum == zlib.crc32(content):
                part = Part(*pickle.loads(content))
                if rows := [row for row, key in enumerate(part.keys) if key in wanted]:
                    parts.append(part.take(rows))
    return parts


def write(part: Part) -> None:
    """Add the documents, and drop the oldest to stay within the size limit."""
    limit, rows = size_limit(), list(range(len(part.keys)))
    with _failure_is_a_miss(), _connect() as database:
        database.execute("BEGIN IMMEDIATE")
        for start in rows[::_DOCUMENTS]:
            piece = part.take(rows[start : start + _DOCUMENTS])
            keys, content = piece.keys, pickle.dumps(tuple(piece), pickle.HIGHEST_PROTOCOL)
            if len(content) > min(limit, _LARGEST_BATCH):
                continue
            values = zlib.crc32(content), content
            added = database.execute("INSERT INTO batches VALUES (NULL, ?, ?)", values).lastrowid
            database.executemany("REPLACE INTO documents VALUES (?, ?)", [(k, added) for k in keys])
        oldest = "DELETE FROM batches WHERE id = (SELECT min(id) FROM batches)"
        while database.execute(_BYTES_IN_USE).fetchone()[0] > limit:
            if not database.execute(oldest).rowcount:
                break
        database.execute("COMMIT")


@contextlib.contextmanager
def _failure_is_a_miss() -> Iterator[None]:
    """A cache that is damaged, full or not writable must not stop the work."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with contextlib.suppress(OSError):
                _file().unlink()
        else:
            _warn_once(
                f"The cache {_file()} cannot be used: {error}. Set REPRKIT_CACHE to move it."
            )


def _connect() -> contextlib.closing[sqlite3.Connection]:
    """A connection for one read or write. One that lasted would not survive a fork."""
    cache_folder().mkdir(0o700, parents=True, exist_ok=True)
    is_new = not _file().exists()
    database = sqlite3.connect(_file(), timeout=60, isolation_level=None)
    try:
        # With this, the file shrinks when the limit is lowered.
        database.executescript("PRAGMA auto_vacuum = FULL;" * is_new + _SETUP)
    except sqlite3.Error:
        database.close()
        raise
    return contextlib.closing(database)


def _file() -> Path:
    return cache_folder() / "encoded.sqlite"


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("reprkit").warning(message)
