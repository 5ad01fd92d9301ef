"""Tables as people save them: any format or separator, a title above, headers in any case."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from artjury.sources.notices import Say, say_on_stderr
from artjury.sources.rows import Row, header_key
from artjury.sources.sheets.delimited import DELIMITERS, check_text, csv_sheet, text_of
from artjury.sources.sheets.sheet import EMPTY, MAX_BYTES, Cell, Sheet, check_cells
from artjury.sources.sheets.workbooks import is_workbook, workbook_sheets
from artjury.sources.summaries import without_summaries
from artjury_contracts.failures import BadItem

_HEADER_WITHIN = 50
_TOO_LONG = "it has more cells than the header: put quotes around a value that holds a separator"

FindHeader = Callable[[list[list[str]]], int | None]
"""Given the filled cells of a sheet's first rows, tells which row is the header."""


class Table(NamedTuple):
    place: str
    rows: list[Row]
    has_pictures: bool
    """Whether pictures are saved inside its workbook."""


def read_table(
    path: Path,
    *names: str,
    encoding: str | None = None,
    unread: Collection[str] = (),
    say: Say = say_on_stderr,
) -> list[Row]:
    """The rows below a header that has any of these columns, from every sheet that has one.

    Columns named in `unread` are dropped, and may hold any bytes. Raises `BadItem`.
    """
    tables = read_tables(path, [partial(header_named, names=names)], encoding, unread)
    if not tables:
        raise BadItem(f"{path.name}: no header row has a column named {' or '.join(names[:4])}")
    rows = []
    for table in tables:
        keys = {key for row in table.rows[:1] for name in names if (key := row.column(name))}
        rows += without_summaries(table.rows, keys, say)
    return rows


def header_named(top: list[list[str]], names: Collection[str]) -> int | None:
    """A title may hold one of the names too, but it is much narrower than the table."""
    keys = set(map(header_key, names))
    named = [at for at, cells in enumerate(top) if not keys.isdisjoint(map(header_key, cells))]
    widest = max((len(top[at]) for at in named), default=0)
    return next((at for at in named if 2 * len(top[at]) > widest), None)


def read_tables(
    path: Path, finders: Sequence[FindHeader], encoding: str | None, unread: Collection[str] = ()
) -> list[Table]:
    """One for each visible sheet that has a header, by the first of `finders` that finds one."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadItem(f"it is larger than the limit of {MAX_BYTES // 2**20} MB")
        data = path.read_bytes()
        if is_workbook(data):
            sheets = workbook_sheets(data)
        else:
            sheets = [_text_sheet(data, finders, encoding, unread)]
        found = [(sheet, at) for sheet in sheets if (at := _header_row(sheet, finders))]
        return [
            Table(place, list(_rows(place, sheet, header, unread)), sheet.has_pictures)
            for sheet, header in found
            for place in [f"{path.name}, {sheet.title}" if len(found) > 1 else path.name]
        ]
    except OSError as error:
        raise BadItem(f"{path.name}: {error.strerror}") from None
    except BadItem as error:
        raise type(error)(f"{path.name}: {error}") from None


def _text_sheet(
    data: bytes, finders: Sequence[FindHeader], encoding: str | None, unread: Collection[str]
) -> Sheet:
    text = text_of(data, encoding)
    delimiter, header = _delimiter(text, finders)
    if not (dropped := _positions(header, unread)):
        check_text(text, 1, encoding)
    sheet = csv_sheet(text, delimiter, strict=True)
    for number, cells in sheet.rows.items() if dropped else ():
        read = (cell.text for position, cell in cells.items() if position not in dropped)
        check_text("".join(read), number, encoding)
    return sheet


def _delimiter(text: str, finders: Sequence[FindHeader]) -> tuple[str, dict[int, Cell]]:
    """The one that gives the widest header, and that header."""
    tops = {mark: csv_sheet(text[: 2**18], mark, strict=False) for mark in DELIMITERS}
    for finder in finders:
        headers = {mark: top.rows.get(_header_row(top, [finder]), {}) for mark, top in tops.items()}
        if any(headers.values()):
            return max(headers.items(), key=lambda found: len(found[1]))
    return DELIMITERS[0], {}


def _header_row(sheet: Sheet, finders: Sequence[FindHeader]) -> int:
    """0 if it has none."""
    numbers = sorted(sheet.rows)[:_HEADER_WITHIN]
    top = [[cell.text for cell in sheet.rows[number].values()] for number in numbers]
    return next((numbers[at] for finder in finders if (at := finder(top)) is not None), 0)


def _positions(header: dict[int, Cell], names: Collection[str]) -> set[int]:
    keys = set(map(header_key, names))
    return {position for position, cell in header.items() if header_key(cell.text) in keys}


def _rows(where: str, sheet: Sheet, header_row: int, unread: Collection[str]) -> Iterator[Row]:
    written = sheet.rows[header_row]
    body = {number: sheet.rows[number] for number in sorted(sheet.rows) if number > header_row}
    # In a workbook, a cell past the last header is a column without a name, not a fault.
    width = sheet.widths.get(header_row, 2**31)
    used = {position for cells in [written, *body.values()] for position in cells}
    columns: dict[str, int] = {}
    headers: dict[str, str] = {}
    for position in sorted(used - _positions(written, unread)):
        typed = " ".join(written.get(position, EMPTY).text.replace("\0", "").split())
        if not typed or typed.lower() in columns:
            typed = f"{typed or 'column'} {position + 1}"
        if position < width:
            columns[typed.lower()], headers[typed.lower()] = position, typed
    check_cells(len(columns) * len(body))
    for number, cells in body.items():
        if cells != written:  # A long table may repeat its header on each page.
            row = {header: cells.get(position, EMPTY) for header, position in columns.items()}
            yield Row(
                f"{where}, row {number}",
                {header: cell.text for header, cell in row.items()},
                _TOO_LONG if max(cells) >= width else None,
                headers,
                {header: cell.link for header, cell in row.items() if cell.link},
                {header: cell.number for header, cell in row.items() if cell.number is not None},
            )
