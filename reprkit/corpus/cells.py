"""Typed cells as strings, so that every format gives the same values."""

import datetime
import json
import math
import re
import sys
import unicodedata
from typing import Any

WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")


def cell_text(value: object) -> str | None:
    """A cell as one would type it, or None if it is null."""
    match value:
        case str() | None:
            return value
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return None
        case float() if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        case datetime.datetime() if value.timetz() == datetime.time():
            return str(value.date())
        case bytes():
            return value.decode(errors="surrogateescape")  # the caller refuses bad bytes by row
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def category(cell: str) -> str | None:
    """One spelling for cells that mean the same class. pandas writes 1.0 in a column with gaps."""
    cell = unicodedata.normalize("NFC", cell.strip())
    return whole[1] if (whole := WHOLE_NUMBER.fullmatch(cell)) else cell or None


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN or pandas's NA."""
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    return value is None or value is pandas_missing or (isinstance(value, float) and value != value)


def listed(column: Any) -> list[Any]:
    """The Python values of a column, which iterating would wrap in its library's own types."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)
