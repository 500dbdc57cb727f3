"""Spreadsheet workbooks."""

import io
import zipfile
from typing import Any

from reprkit.corpus.cells import cell_text
from reprkit.corpus.columns import fold
from reprkit.corpus.compression import Archive
from reprkit.corpus.files import CorpusFile, Rows
from reprkit.corpus.formats.grid import name_cells
from reprkit.corpus.formats.header import find_header
from reprkit.corpus.formats.records import Record, head_of


def read_workbook(file: CorpusFile) -> Rows:
    import python_calamine as calamine

    file.unit = "row"
    with file.open() as stream:
        content = io.BytesIO(stream.read())
    if zipfile.is_zipfile(content):
        Archive(file.name, content).members()  # which checks how far it unpacks
    content.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(content)
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        names = visible if file.options.sheet is None else [_named_sheet(file, book.sheet_names)]
        sheets = {name: _records(book, name) for name in names}
    except calamine.CalamineError as error:
        raise file.error(
            f"cannot be opened as a workbook ({error}). Save it again without a password, "
            "or give its --format."
        ) from None
    return name_cells(file, _corpus_sheet(file, sheets))


def _named_sheet(file: CorpusFile, names: list[str]) -> str:
    wanted = fold(str(file.options.sheet))
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    if name := (by_position | {fold(name): name for name in names}).get(wanted):
        return name
    raise file.error(f"has no sheet '{file.options.sheet}'. The sheets are: {', '.join(names)}.")


def _corpus_sheet(file: CorpusFile, sheets: dict[str, list[Record]]) -> list[Record]:
    """The only sheet with a known header, or else the only one with content."""
    heads = {name: head for name, records in sheets.items() if (head := head_of(records))}
    names = [name for name, head in heads.items() if find_header(head, file.options)] or [*heads]
    if len(names) > 1:
        raise file.error(f"has several sheets ({', '.join(names)}). Choose one with --sheet.")
    return sheets[names[0]] if names else []


def _records(book: Any, name: str) -> list[Record]:
    from python_calamine import CellError, MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in an .ods file
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [
        [cell.value if isinstance(cell, CellError) else _shown(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A cell merged down its column, such as a label, belongs to each of those rows.
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(row):
                row[column] = rows[top][column]
    return list(enumerate(rows, 1))


def _shown(cell: object) -> str:
    """A cell as the spreadsheet would save it in a CSV file."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return cell_text(cell) or ""
