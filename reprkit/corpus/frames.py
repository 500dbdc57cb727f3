"""Tables in memory: those of pandas, Polars and Arrow."""

from typing import Any

from reprkit.corpus.cells import is_missing, listed
from reprkit.corpus.files import Rows


def is_frame(value: Any) -> bool:
    return hasattr(type(value), "columns") and hasattr(type(value), "__len__")


def frame_columns(frame: Any) -> dict[str, Any]:
    """Each column by its name."""
    names = getattr(frame, "column_names", None) or list(frame.columns)
    return {str(name): frame[name] for name in names}


def frame_rows(frame: Any) -> Rows:
    """The rows, as a file's reader would give them."""
    columns = {name: map(_plain, listed(cells)) for name, cells in frame_columns(frame).items()}
    rows = zip(*columns.values(), strict=True)
    return enumerate((dict(zip(columns, row, strict=True)) for row in rows), 1)


def _plain(cell: Any) -> Any:
    if isinstance(cell, set | frozenset | tuple):
        return list(cell)
    return None if is_missing(cell) else cell.tolist() if hasattr(cell, "tolist") else cell
