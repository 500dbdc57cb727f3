"""From a grid of strings to rows of named cells."""

from collections import Counter
from collections.abc import Iterable
from itertools import tee

from reprkit.corpus.files import CorpusFile, Rows
from reprkit.corpus.formats.header import header_position
from reprkit.corpus.formats.records import Record, head_of, used_width, usual_width


def name_cells(file: CorpusFile, records: Iterable[Record]) -> Rows:
    """The rows under the header, without the empty ones."""
    records, ahead = tee(records)
    head = head_of(ahead)
    del ahead  # or it would keep every record
    if not head:
        return
    position = header_position(file, head)
    body = head if position is None else head[position + 1 :]
    header = [""] * usual_width(body) if position is None else head[position][1]
    usual = usual_width(body)
    # Columns at the edge with neither name nor content come from trailing separators.
    regular = [cells for _, cells in body if len(cells) == len(header) == usual]
    width = len(header) if position is None else max(map(used_width, [header, *regular]))
    names = _unique(header[:width])
    repeated = header if width > 1 else None  # as where files were joined end to end
    above = 0 if position is None else head[position][0]
    for number, cells in records:
        # In a table of one column, "" is how an empty text differs from an empty line.
        if number <= above or not (
            any(map(str.strip, cells)) or (width == 1 and cells == [""] * len(header))
        ):
            continue
        if len(cells) != width and not _only_trails(cells, width, len(header), usual):
            raise file.error(
                f"has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has {width} "
                f"column{'s' * (width > 1)}. Put double quotes around a cell that holds the "
                "separator or a line break, or name the separator with --separator.",
                number,
            )
        if cells != repeated:
            yield number, dict(zip(names, cells, strict=False))


def _only_trails(cells: list[str], width: int, header_width: int, usual: int) -> bool:
    """Whether a long row has the whole table's trailing separators, and no shifted cells."""
    if len(cells) == header_width == usual:
        return True
    return len(cells) > width >= used_width(cells) and len(cells) in (header_width, usual)


def _unique(header: list[str]) -> list[str]:
    """The names as keys. A repeated one is padded: it is an error only if its column is needed."""
    names, seen = [], Counter[str]()
    for position, cell in enumerate(header, 1):
        name = cell.strip() or str(position)
        names.append(name + " " * seen[name])
        seen[name] += 1
    return names
