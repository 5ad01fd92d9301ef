"""The cells of a CSV or XLSX file, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

import chardet

from artjury_contracts.failures import BadItem

MAX_BYTES = 256 * 2**20

Line = tuple[int, list[str]]
"""The number that an editor or spreadsheet shows beside a row, and the row's cells."""

# With other code pages to choose from, about one short Western list in five is misread.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def text_of(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadItem(f"line {line} is not readable text: save the file as CSV UTF-8") from None


def csv_lines(text: str, delimiter: str, *, strict: bool) -> Iterator[Line]:
    """Unless strict, a quotation mark that is never closed swallows the rows below it."""
    file = io.StringIO(text, newline=None)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BadItem(f"line {number} has a quotation mark out of place ({error})") from None


def xlsx_sheets(data: bytes) -> dict[str, list[Line]]:
    """The visible sheets by name. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if "/media/" not in part.filename]
        if sum(part.file_size for part in parts) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**20} MB")
        # It warns of drop-down lists and other features that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_xlsx_lines(sheet)) for sheet in visible}
    except Exception as error:  # The zip and XML layers each have their own.
        raise BadItem(f"it cannot be read as an XLSX workbook: {error}") from None


def _xlsx_lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    for number, row in enumerate(islice(sheet.iter_rows(), 2**20), start=1):
        if any(cell.value is not None for cell in row):
            yield number, [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
        case int(value) if re.fullmatch("0+", cell.number_format):
            return str(value).zfill(len(cell.number_format))
        case int(value) | float(value) if cell.number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        case float(value):
            return f"{value:.15g}"
        case value:
            return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()
