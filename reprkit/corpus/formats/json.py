"""JSON Lines, and JSON."""

import json
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from reprkit.corpus.columns import KNOWN_NAMES, SPLIT_NAMES, fold
from reprkit.corpus.files import CorpusFile, Row, Rows
from reprkit.errors import InputError

BOM = "\ufeff"  # files joined end to end bring theirs along

_decode = json.JSONDecoder().decode


def read_json_lines(file: CorpusFile) -> Rows:
    lines = file.lines()
    first = list(islice(lines, 1))
    is_array = "".join(first).startswith("[")
    return (parse_json if is_array else _parse_lines)(file, chain(first, lines))


def _parse_lines(file: CorpusFile, lines: Iterable[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = _decode(line.removeprefix(BOM))
        except (ValueError, RecursionError) as error:
            raise _broken(file, error, number, "Each line must be one JSON object.") from None
        yield number, value if type(value) is dict else _row(file, value, number)


def read_json(file: CorpusFile) -> Rows:
    return parse_json(file, file.lines())


def parse_json(file: CorpusFile, lines: Iterable[str]) -> Rows:
    """One JSON value, which has to fit in memory, or JSON Lines under another name."""
    lines = iter(lines)
    head = list(islice(lines, 100))
    filled = [line for line in head if not line.isspace()]
    if len(filled) > 1 and _is_object(filled[0]):
        return _parse_lines(file, chain(head, lines))
    content = "".join(chain(head, lines))
    try:
        value = _decode(content if content.strip() else "[]")
    except (ValueError, RecursionError) as error:
        raise _broken(file, error, getattr(error, "lineno", 0), "Correct it there.") from None
    file.unit = "row"
    return ((n, _row(file, item, n)) for n, item in enumerate(_items(file, value), 1))


def _is_object(line: str) -> bool:
    try:
        return isinstance(_decode(line), dict)
    except (ValueError, RecursionError):
        return False


def _items(file: CorpusFile, value: Any) -> list[Any]:
    """The rows, from the shapes in which programs write a table."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names, rows = [str(name) for name in value["columns"]], value["data"]
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
    tables = [name for name, cell in value.items() if _is_table(cell)]
    texts = file.options.columns.get("text", ["text"])
    if tables and not isinstance(value.get(texts[0]), str):
        if len(tables) == 1:
            return list(value[tables[0]])
        if all(name.lower() in SPLIT_NAMES for name in tables):
            return [{"split": name, **row} for name in tables for row in value[name]]
        raise file.error(f"holds several tables ({', '.join(tables)}). Save each in its own file.")
    cells = list(value.values())
    if cells and all(isinstance(cell, list) for cell in cells):
        if len(set(map(len, cells))) > 1:
            raise file.error(f"its columns ({', '.join(value)}) differ in length.")
        return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
    if cells and all(isinstance(cell, dict) for cell in cells):
        if not any(fold(name) in KNOWN_NAMES or name in texts for name in value):
            return [row if "id" in map(fold, row) else row | {"id": k} for k, row in value.items()]
        keys = dict.fromkeys(chain.from_iterable(cells))  # pandas: {column: {row: cell}}
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    return [value]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _row(file: CorpusFile, value: Any, number: int) -> Row:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    raise file.error(f"expected a JSON object or string, not {json.dumps(value)[:40]}.", number)


def _broken(file: CorpusFile, error: Exception, number: int, advice: str) -> InputError:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if isinstance(error, json.JSONDecodeError):
        column = error.pos - error.doc.rfind("\n", 0, min(error.pos, len(error.doc) - 1))
        cause = f"{error.msg.removesuffix(' at')} at character {column}"
    return file.error(f"is not valid JSON ({cause}). {advice}", number)
