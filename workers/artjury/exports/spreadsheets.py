"""CSV and XLSX. In neither does text ever become a formula."""

import asyncio
import csv
from collections.abc import AsyncIterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from artjury.exports.rows import Cell, Rows
from artjury.exports.thumbnails import with_copies
from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured

_FORMULA_STARTS = ("=", "+", "-", "@")
_MAX_XLSX_ROWS = 2**20 - 1
_THUMBNAIL = (160, 120)
_MARGIN = 4
_WIDTHS = {"file": 22, "title": 30, "artist": 22, "style": 22, "critique": 90}
_WIDTHS |= dict.fromkeys(["ineligible", "flag_details", "strength", "next_step", "errors"], 40)


async def write_csv(path: Path, works: AsyncIterable[Evaluation]) -> None:
    with TemporaryFile("w+", dir=path.parent) as spool:
        rows = Rows(spool)
        async for work in works:
            rows.add(work)
        await asyncio.to_thread(_save_csv, path, rows)


def _save_csv(path: Path, rows: Rows) -> None:
    # Without the byte-order mark, Excel garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, rows.header))
        writer.writerows(map(inert, row) for row in rows)


def inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


async def write_xlsx(path: Path, works: AsyncIterable[Evaluation], images: ImageStore) -> None:
    """Thumbnails wait in the folder of `path`, each named by its row."""
    with TemporaryFile("w+", dir=path.parent) as spool:
        rows, count = Rows(spool), 0
        async for work, copies in with_copies(works, images, _THUMBNAIL):
            if (count := count + 1) > _MAX_XLSX_ROWS:
                raise Misconfigured(f"A sheet holds {_MAX_XLSX_ROWS} works: export as .csv")
            rows.add(work)
            if jpeg := copies.get(_THUMBNAIL):
                path.with_name(f"{count}.jpg").write_bytes(jpeg)
        await asyncio.to_thread(_save_xlsx, path, rows)


def _save_xlsx(path: Path, rows: Rows) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with Workbook(path, options) as book:
        sheet = book.add_worksheet("Evaluations")
        bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F1EDE4"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        _lay_out(sheet, rows.header, bold)
        at = 0
        for at, row in enumerate(rows, start=1):
            for column, cell in enumerate(row, start=1):
                if isinstance(cell, int | float):
                    sheet.write_number(at, column, cell, wrapped)
                elif cell:
                    _write_text(sheet, at, column, cell, wrapped)
            if (picture := path.with_name(f"{at}.jpg")).exists():
                _insert(sheet, at, picture)
        sheet.autofilter(0, 0, at, len(rows.header))


def _lay_out(sheet: Any, header: list[str], bold: object) -> None:
    sheet.set_default_row((_THUMBNAIL[1] + 2 * _MARGIN) * 0.75)  # In points.
    sheet.set_row(0, 20)
    sheet.freeze_panes(1, 1)
    for column, name in enumerate(["picture", *header]):
        sheet.set_column(column, column, _WIDTHS.get(name, max(len(name) + 4, 15)))
        _write_text(sheet, 0, column, name, bold)
    sheet.set_column_pixels(0, 0, _THUMBNAIL[0] + 2 * _MARGIN)


def _write_text(sheet: Any, row: int, column: int, text: str, look: object) -> None:
    # XlsxWriter takes a string between these two tags for ready-made XML.
    spaced = f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
    sheet.write_string(row, column, str(spaced), look)


def _insert(sheet: Any, row: int, picture: Path) -> None:
    """Wholly inside its cell and tied to it, so that it follows its row in a sort or filter."""
    place = {"x_offset": _MARGIN, "y_offset": _MARGIN, "object_position": 1, "decorative": True}
    sheet.insert_image(row, 0, picture, place)
