"""Workbooks of Excel 97 to 2003."""

import io

import xlrd

from artjury.sources.sheets.links import link_target
from artjury.sources.sheets.sheet import EMPTY, Area, Cell, Sheet
from artjury.sources.sheets.shown import number_cell
from artjury.sources.sheets.xls_formulas import link_formulas

_PICTURE_MARKS = (b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1", b"\x89PNG\r\n")


def xls_sheets(data: bytes) -> list[Sheet]:
    """The visible ones."""
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    has_pictures = any(mark in data for mark in _PICTURE_MARKS)
    sheets = [_read(one, Sheet(one.name, has_pictures)) for one in book.sheets()]
    link_formulas(data, sheets)
    return [sheet for sheet, one in zip(sheets, book.sheets(), strict=True) if not one.visibility]


def _read(source: xlrd.sheet.Sheet, sheet: Sheet) -> Sheet:
    for row, cells in enumerate(source.get_rows(), 1):
        for column, cell in enumerate(cells):
            sheet.put(row, column, _cell(cell, source.book))
    for (row, column), link in source.hyperlink_map.items():
        if target := link.url_or_path:
            written = target if isinstance(target, str) else target.decode("cp1252", "replace")
            sheet.link(row + 1, column, link_target(written))
    sheet.fill_merged(
        Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in source.merged_cells
    )
    return sheet


def _cell(cell: xlrd.sheet.Cell, book: xlrd.Book) -> Cell:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return Cell(cell.value.strip())
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
            return number_cell(cell.value, pattern or "", date1904=bool(book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            return Cell("TRUE" if cell.value else "FALSE")
        case xlrd.XL_CELL_ERROR:
            return Cell(xlrd.error_text_from_code[cell.value])
    return EMPTY
