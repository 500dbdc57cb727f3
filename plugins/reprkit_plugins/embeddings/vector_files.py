"""Reads word2vec's text and binary files, GloVe's text, and fastText's `.vec` and `.bin`."""

import codecs
import io
import logging
import re
import struct
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from reprkit import InputError, Strings, require_memory
from reprkit.arrays import Array
from reprkit_plugins.embeddings.combining import combine
from reprkit_plugins.embeddings.subwords import Subwords, hash_subwords, parts_of_words

_FASTTEXT = struct.pack("<i", 793712314)
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})\s*")
_NUMBERS = re.compile(rb"\s*\S+((?:[ \t]+[-+.\deE]+)+)[ \t\r]*\n")
_ENDS_IN_NUMBER = re.compile(r"\s[-+]?\d*\.?\d+(e[-+]?\d+)?$", re.ASCII)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE = 1 << 16
_AGAIN = "Copy or download it again."

Rows = Iterator[tuple[str, Array]]


def read_vectors(path: Path, limit: int | None) -> tuple[Strings, Array, Subwords | None]:
    """The first `limit` words, their vectors, and any subwords. The content tells the format."""
    import pyarrow as pa

    try:
        with io.BufferedReader(pa.input_stream(str(path)), _SAMPLE) as file:
            if file.peek().startswith(_FASTTEXT):
                return _read_fasttext(file, path, limit)
            words, numbers = [], bytearray()
            for word, vector in islice(_rows(file, path, limit), limit):
                words.append(word)
                numbers += vector.data
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    except EOFError:
        raise InputError(f"{path} is truncated: it ends too early. {_AGAIN}") from None
    if not words:
        raise InputError(f"{path} holds no vectors.")
    _check_encoding(words, path)
    return Strings.of(words), np.frombuffer(numbers, np.float32).reshape(len(words), -1), None


def _rows(file: io.BufferedReader, path: Path, limit: int | None) -> Rows:
    first = file.readline().removeprefix(codecs.BOM_UTF8)
    if not (header := _HEADER.fullmatch(first)):
        yield from _text_rows(enumerate(chain([first], file), 1), path, 0)
        return
    count, dim = map(int, header.groups())
    _require_room(min(count, limit or count), dim, path)
    if dim and _is_binary(file.peek(), dim):
        rows = _binary_rows(file, dim)
    else:
        rows = _text_rows(enumerate(file, 2), path, dim)
    found = 0
    for row in rows:
        found += 1
        yield row
    if found != count:
        cause = f"It is truncated. {_AGAIN}" if found < count else "Correct that line."
        raise InputError(
            f"{path} holds {found:,} words, and its first line says {count:,}. {cause}"
        )


def _is_binary(sample: bytes, dim: int) -> bool:
    if (row := _NUMBERS.match(sample)) and len(row[1].split()) == dim:
        return False
    return bool(_CONTROL.search(sample)) or "\ufffd" in sample.decode(errors="replace")[:-1]


def _text_rows(lines: Iterator[tuple[int, bytes]], path: Path, dim: int) -> Rows:
    for number, line in lines:
        if not line.strip():
            continue
        dim = dim or max(len(line.split()) - 1, 1)
        word, *cells = line.rsplit(maxsplit=dim)  # a few of GloVe's words hold spaces
        if len(cells) == dim - 1 and line[:1].isspace():  # the word is a space, or is missing
            word, cells = b"", [word, *cells]
        name = _decoded(word.strip())
        try:
            vector = np.array(cells, np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if len(vector) != dim or _ENDS_IN_NUMBER.search(name):
            raise InputError(
                f"{path}:{number}: this is not a word followed by {dim:,} numbers. The file is "
                "truncated or damaged, or is not in word2vec's, GloVe's or fastText's format."
            )
        if not line.endswith(b"\n"):
            raise InputError(
                f"{path}:{number}: the last line has no line break, so the file looks truncated. "
                "If it is whole, add one."
            )
        yield name, vector


def _binary_rows(file: io.BufferedReader, dim: int) -> Rows:
    while file.peek():
        if file.peek().startswith(b"\n"):  # only some programs end a row with one
            file.read(1)
        else:
            yield _read_word(file, b" "), _read_numbers(file, dim)


def _read_fasttext(
    file: io.BufferedReader, path: Path, limit: int | None
) -> tuple[Strings, Array, Subwords | None]:
    _, version, dim, *_, model, buckets, min_n, max_n, _, _ = _unpack(file, "<14id")
    entries, count, _, _, pruned = _unpack(file, "<3i2q")
    listed = []
    for _ in range(entries):
        listed.append(_read_word(file, b"\0"))
        _unpack(file, "<qb")  # its count, and whether it is a label
    quantized, rows, width = _unpack(file, "<?2q")
    if quantized or pruned >= 0:
        raise InputError(f"{path} is a quantized fastText model. Use its .bin or .vec file.")
    if (
        (rows, width) != (count + buckets, dim)
        or min(count, dim, buckets + 1) < 1
        or count > entries
    ):
        raise InputError(f"{path} is damaged: its sizes disagree. {_AGAIN}")
    _require_room(rows + count, dim, path)
    table = _read_numbers(file, rows * dim).reshape(rows, dim)
    for _ in range(_unpack(file, "<?2q")[1]):  # the output layer only shows that the file is whole
        _read_numbers(file, dim)

    words = Strings.of(listed[:count][:limit])
    if not buckets or not max_n or (version, model) == (11, 3):  # an old classifier has none
        return words, table[: len(words)], None
    hashes, bounds = hash_subwords(words, min_n, max_n)
    parts, bounds = parts_of_words(hashes % buckets + count, bounds)
    subwords = Subwords(
        sizes=(min_n, max_n), buckets=buckets, keys=np.arange(buckets), vectors=table[count:]
    )
    return words, combine(table, parts, bounds), subwords


def _read_word(file: io.BufferedReader, end: bytes) -> str:
    word = bytearray()
    while (byte := file.read(1)) != end:
        if not byte:
            raise EOFError
        word += byte
    return _decoded(word)


def _decoded(word: bytes | bytearray) -> str:
    return word.decode(errors="replace")  # word2vec cuts a long word, even within a character


def _check_encoding(words: list[str], path: Path) -> None:
    """A few broken words are passed over. If most that could break did, the encoding is wrong."""
    beyond_ascii = [word for word in words if not word.isascii()]
    broken = [word for word in beyond_ascii if "\ufffd" in word]
    # One that is broken at its end may just have been cut.
    if sum("\ufffd" in word[:-1] for word in broken) > max(1, len(beyond_ascii) // 4):
        raise InputError(
            f"{path} is not UTF-8: {len(broken):,} words are broken, such as '{broken[0]}'. "
            "Save it as UTF-8."
        )
    if broken:
        logging.getLogger("reprkit").warning(
            f"{path}: no token will match the words that are not UTF-8: {len(broken):,} in all, "
            f"such as '{broken[0]}'."
        )


def _read_numbers(file: io.BufferedReader, count: int) -> Array:
    numbers = np.empty(count, "<f4")
    if file.readinto(numbers.data) < numbers.nbytes:
        raise EOFError
    return numbers


def _unpack(file: io.BufferedReader, layout: str) -> tuple[int, ...]:
    try:
        return struct.unpack(layout, file.read(struct.calcsize(layout)))
    except struct.error:
        raise EOFError from None


def _require_room(count: int, dim: int, path: Path) -> None:
    require_memory(4 * count * dim, f"The vectors in {path}", "Read fewer, with max_features.")
