"""Lines of cells that have no names yet, and their shape."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

Record = tuple[int, list[str]]  # a line number and the cells that start there

HEAD_RECORDS = 100


def filled(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if any(map(str.strip, record[1])))


def head_of(records: Iterable[Record]) -> list[Record]:
    return list(islice(filled(records), HEAD_RECORDS))


def usual_width(records: list[Record]) -> int:
    widths = Counter(len(cells) for _, cells in records)
    return max(widths, key=widths.__getitem__, default=0)


def used_width(cells: list[str]) -> int:
    """The width without the empty cells at the end."""
    return max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=0)
