"""Which record is the header, when titles may stand above it or there may be none."""

import re
from itertools import chain
from typing import NamedTuple

from reprkit.corpus.columns import KNOWN_NAMES, OTHER_NAMES, fold
from reprkit.corpus.files import CorpusFile
from reprkit.corpus.formats.records import Record, used_width, usual_width
from reprkit.corpus.options import ReadOptions

MAX_TITLE_ROWS = 20
_NAME = re.compile(r"\w+(?:[ ./-]\w+){0,2}")
_NUMERAL = re.compile(r"[-+]?[\d.,]+")


class Header(NamedTuple):
    """A row that names columns."""

    known: int  # how many of its names are known ones, or were given by the user
    position: int


def header_position(file: CorpusFile, head: list[Record]) -> int | None:
    """Where the header is, or None if there is none."""
    options = file.options
    if header := find_header(head, options):
        if not _may_be_data(head, header, options):
            return header.position
        if not options.header:
            number, cells = head[header.position]
            raise file.error(
                f"cannot tell whether {', '.join(cells)[:60]!r} is the header or a document. If it "
                "is the header, give the name of its column of texts with --text. If not, use "
                + ("--header (the first row is) or " if header.position else "")
                + "--no-header.",
                number,
            )
    if _by_position(options) and _stands_out(head):
        raise file.error(
            f"cannot tell whether {', '.join(head[0][1])[:60]!r} is the header or a document. "
            "Give --header or --no-header.",
            head[0][0],
        )
    if options.header is False or _by_position(options):
        return None
    width = max(used_width(cells) for _, cells in head)
    if width == 1 and not (options.header or options.columns or options.every_column):
        raise file.error(
            f"cannot tell whether {head[0][1][0][:40]!r} is a header or a document. "
            "Give it with --text if it is a header, or else use --no-header.",
            head[0][0],
        )
    # A title is one cell, or else is set off from a wider table by an empty row.
    first = next(i for i, (_, cells) in enumerate(head) if used_width(cells) >= min(width, 2))
    after = head[first + 1 : first + 2]
    if after and after[0][0] > head[first][0] + 1 and used_width(head[first][1]) < width:
        return first + 1
    return first


def find_header(head: list[Record], options: ReadOptions) -> Header | None:
    """The first row with the most known names, of those that have only titles above."""
    if options.header is False:
        return None
    given = _given_names(options)
    best = None
    for position, (_, cells) in enumerate(head[: MAX_TITLE_ROWS + 1]):
        known = _count_names(cells, head[position + 1 :], given)
        # A row of values that happen to be known words must not displace the header above it.
        named = _is_named(cells, options)
        above: list[str] = head[best.position][1] if best else []
        if not named and _is_named(above, options) and used_width(above) >= used_width(cells):
            continue
        sure = known > 1 and (best is None or named)
        if known > (best.known if best else 0) and _is_under_titles(head, position, sure):
            best = Header(known, position)
    return best


def _count_names(cells: list[str], below: list[Record], given: set[str]) -> int:
    """A known word that comes again in its column, such as the label "review", is a value."""
    others = [row for _, row in below if row != cells]

    def is_name(column: int, cell: str) -> bool:
        if fold(cell) in given:
            return True
        return fold(cell) in KNOWN_NAMES and not any(
            column < len(row) and row[column] == cell for row in others
        )

    return sum(is_name(column, cell) for column, cell in enumerate(cells))


def _given_names(options: ReadOptions) -> set[str]:
    given = chain.from_iterable(options.columns.values())
    return {fold(name) for name in given if not name.isdecimal()}


def _is_named(cells: list[str], options: ReadOptions) -> bool:
    """Whether a row holds a name that leaves little doubt."""
    return not {"text", *_given_names(options)}.isdisjoint(map(fold, cells))


def _by_position(options: ReadOptions) -> bool:
    """Whether the columns were given in a way that needs no header."""
    return options.header is None and bool(options.columns) and not _given_names(options)


def _stands_out(head: list[Record]) -> bool:
    """Whether the first row could be names, and is unlike the rows below it in some column."""
    first, *rows = ([cell.strip() for cell in cells] for _, cells in head)
    if len(rows) < 2 or not all(_NAME.fullmatch(cell) for cell in first if cell):
        return False
    for name, *cells in zip(first, *(row for row in rows if len(row) == len(first)), strict=True):
        if name and name not in cells and not _NUMERAL.fullmatch(name):
            classes = len(set(cells)) < len(cells)
            longer = sum(len(cell.split()) > len(name.split()) + 1 for cell in cells)
            if classes or longer > 0.9 * len(cells) or all(map(_NUMERAL.fullmatch, cells)):
                return True
    return False


def _may_be_data(head: list[Record], header: Header, options: ReadOptions) -> bool:
    """Whether the row may be a document that happens to hold a word such as "review"."""
    number, cells = head[header.position]
    names = list(map(fold, cells))
    if _given_names(options).intersection(names) or ("text" in names and header.known > 1):
        return False
    if _by_position(options) and header.known == 1:
        roles = {int(at): role for role, positions in options.columns.items() for at in positions}
        fitting = (
            name == roles.get(at) or (roles.get(at) == "text" and name in OTHER_NAMES["text"])
            for at, name in enumerate(names, 1)
        )
        if not any(fitting):
            return True

    def shape(row: list[str]) -> tuple[int, int]:
        return len(row), used_width(row)

    shapes = {shape(row) for _, row in head[header.position + 1 :]}
    above = [row for _, row in head[: header.position] if not row[0].startswith("# ")]
    alike = sum(shape(row) in shapes for row in above)
    if not alike:
        return False
    # One row like the table's own is a title if more than a word says so.
    set_off = head[header.position - 1][0] < number - 1
    if "text" in names:
        return alike > 1 and not set_off
    narrow = all(used_width(row) < used_width(cells) for row in above)
    return not (set_off and narrow) and (alike > 1 or header.known == 1)


def _is_under_titles(head: list[Record], position: int, sure: bool) -> bool:
    """Whether the rows above can be dropped, as not being part of the table."""
    if position == 0:
        return True
    number, cells = head[position]
    width = used_width(cells)
    if usual_width(head[position + 1 :] or head[position:]) < width:
        return False
    after_gap = head[position - 1][0] < number - 1 and not any(
        "\n" in cell for cell in head[position - 1][1]
    )
    titles = (used_width(row) < width or row[0].startswith("# ") for _, row in head[:position])
    return sure or after_gap or all(titles)
