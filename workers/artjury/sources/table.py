"""Tables as people save them: CSV or XLSX, any delimiter, a title above, headers in any case."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from artjury.sources.sheets import MAX_BYTES, Line, csv_lines, text_of, xlsx_sheets
from artjury_contracts.failures import BadItem
from artjury_contracts.spelling import words

_HEADER_WITHIN = 50
# The tab is first to win a tie: in a table of one column, a comma belongs to the value.
_DELIMITERS = "\t,;|"
_TOO_LONG = "it has more cells than the header: put quotes around a value that holds a separator"


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return "".join(words(name))


@dataclass(frozen=True)
class Row:
    """Columns are asked for by name, whatever the case, spacing and punctuation of the header."""

    place: str
    """For messages, as in `entries.csv, row 7`."""
    cells: dict[str, str]
    """By header, in lower case. Every column of the header is there."""
    fault: str | None = None
    """Why the cells may be under the wrong headers."""

    def column(self, *names: str) -> str | None:
        """The header of the first of these columns that the table has."""
        found = (header for name in names for header in self.cells if _key(header) == _key(name))
        return next(found, None)

    def text(self, *names: str) -> str:
        """Empty if the table has no such column. Raises `BadItem` for a row with a fault."""
        if self.fault:
            raise BadItem(f"{self.place}: {self.fault}")
        header = self.column(*names)
        return "" if header is None else self.cells[header]

    def number(self, *names: str) -> float | None:
        """None if empty. These are scores and weights, so a comma is always a decimal mark."""
        if not (text := self.text(*names)):
            return None
        digits = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        try:
            value = float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise BadItem(f"{self.place}: {self.column(*names)} is {text[:50]!r}, not a number")
        return value


def read_table(path: Path, *names: str) -> list[Row]:
    """The rows below a header that has any of these columns, from every sheet that has one.

    Raises `BadItem` with the file's name and the cause.
    """
    try:
        sheets = _sheets(path, {_key(name) for name in names})
    except OSError as error:
        raise BadItem(f"{path}: {error.strerror}") from None
    except BadItem as error:
        raise BadItem(f"{path}: {error}") from None
    if not sheets:
        raise BadItem(f"{path}: no header row has a column named {' or '.join(names[:4])}")
    return [
        row
        for title, lines in sheets.items()
        for row in _rows(f"{path.name}, {title}" if len(sheets) > 1 else path.name, lines)
    ]


def _sheets(path: Path, keys: Collection[str]) -> dict[str, list[Line]]:
    """Each sheet that has the header, from the header down."""
    if path.stat().st_size > MAX_BYTES:
        raise BadItem(f"it is larger than the limit of {MAX_BYTES // 2**20} MB")
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadItem("it is an old or password-protected workbook: save it as XLSX or CSV")
    if data.startswith(b"PK\x03\x04"):
        sheets = {title: _evened(lines) for title, lines in xlsx_sheets(data).items()}
    else:
        text = text_of(data)
        delimiter = max(_DELIMITERS, key=lambda mark: _header_width(text, mark, keys))
        sheets = {"": list(csv_lines(text, delimiter, strict=True))}
    tables = {title: _from_header(lines, keys) for title, lines in sheets.items()}
    return {title: lines for title, lines in tables.items() if lines}


def _evened(lines: list[Line]) -> list[Line]:
    """In a workbook, a cell past the last header is a column without a name, not a fault."""
    width = max((len(cells) for _, cells in lines), default=0)
    top = [
        (number, cells + [""] * (width - len(cells))) for number, cells in lines[:_HEADER_WITHIN]
    ]
    return top + lines[_HEADER_WITHIN:]


def _header_width(text: str, delimiter: str, keys: Collection[str]) -> int:
    top = islice(csv_lines(text[: 2**18], delimiter, strict=False), 4 * _HEADER_WITHIN)
    lines = _from_header(list(top), keys)
    return len(lines[0][1]) if lines else 0


def _from_header(lines: list[Line], keys: Collection[str]) -> list[Line]:
    """A title may hold one of the names too, but it is much narrower than the table."""
    lines = [(number, cells) for number, cells in lines if any(cells)]
    top = [[_key(cell[:100]) for cell in cells if cell] for _, cells in lines[:_HEADER_WITHIN]]
    named = [index for index, cells in enumerate(top) if any(cell in keys for cell in cells)]
    if not named:
        return []
    widest = max(len(top[index]) for index in named)
    return lines[next(index for index in named if 2 * len(top[index]) > widest) :]


def _rows(where: str, lines: list[Line]) -> Iterator[Row]:
    (_, written), *body = lines
    used = {position for _, cells in lines for position, cell in enumerate(cells) if cell}
    columns: dict[str, int] = {}
    for position, cell in enumerate(written):
        header = " ".join(cell.lower().split())
        if not header or header in columns:
            header = f"{header or 'column'} {position + 1}"
        if position in used:
            columns[header] = position
    for number, cells in body:
        if cells != written:  # A long table may repeat its header on each page.
            row = {header: cells[at] if at < len(cells) else "" for header, at in columns.items()}
            fault = _TOO_LONG if any(cells[len(written) :]) else None
            yield Row(f"{where}, row {number}", row, fault)
