"""CSV, with any of the usual separators."""

import csv
import io
import re
from collections.abc import Iterator

from artjury.sources.sheets.links import formula_target, has_link
from artjury.sources.sheets.sheet import MAX_BYTES, Cell, Sheet
from artjury_contracts.failures import BadItem

# The tab is first to win a tie: in a table of one column, a comma belongs to the value.
DELIMITERS = "\t,;|"
OR_NAME_THE_ENCODING = (
    ", or name its encoding, as in --encoding cp1252 (Western), cp1251 (Cyrillic) or utf-16"
)

_STRAY_BYTE = re.compile("[\0\udc80-\udcff]")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')

csv.field_size_limit(MAX_BYTES)


class NotText(BadItem):
    """Its bytes are not text in the encoding that was tried. A code page is never guessed."""


def text_of(data: bytes, encoding: str | None) -> str:
    """A byte that is no text is kept, for `check_text` to find if it matters."""
    try:
        return data.decode(encoding or "utf-8", "surrogateescape").removeprefix("\ufeff")
    except LookupError:
        raise NotText(f"{encoding!r} is no known encoding, such as cp1252 or utf-16") from None
    except UnicodeError:
        raise NotText(f"it is not {encoding} text") from None


def check_text(text: str, first_line: int, encoding: str | None) -> None:
    if stray := _STRAY_BYTE.search(text):
        line = first_line + len(re.findall("\r\n?|\n", text[: stray.start()]))
        raise NotText(
            f"line {line} is not {encoding or 'UTF-8'} text. "
            f"Save the file as CSV UTF-8 or XLSX{OR_NAME_THE_ENCODING}"
        )


def csv_sheet(text: str, delimiter: str, *, strict: bool) -> Sheet:
    """Unless strict, a quotation mark that is never closed swallows the rows below it."""
    sheet = Sheet()
    for number, cells in _lines(text, delimiter, strict):
        sheet.widths[number] = len(cells)
        for column, cell in enumerate(cells):
            if (written := cell.strip()).startswith("="):
                sheet.put(number, column, _formula(written, sheet))
            elif written:
                sheet.put(number, column, Cell(written))
    return sheet


def _lines(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    file = io.StringIO(text, newline=None)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise BadItem(f"line {number} has a quotation mark out of place ({error})") from None


def _formula(written: str, sheet: Sheet) -> Cell:
    """Exports write `="0007"` to keep the zeros, and `=HYPERLINK()` to make a link."""
    if kept := _KEPT_AS_TEXT.fullmatch(written):
        return Cell(kept[1])
    return Cell(written, link=formula_target(written, sheet) if has_link(written) else None)
