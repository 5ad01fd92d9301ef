"""Excel workbooks, by ECMA-376 part 1."""

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from xlrd.formatting import std_format_strings

from artjury.sources.sheets.links import column_number, formula_target, has_link, link_target
from artjury.sources.sheets.package import attributes, elements, is_picture_part
from artjury.sources.sheets.sheet import EMPTY, Area, Cell, Sheet, check_cells
from artjury.sources.sheets.shown import iso_text, number_cell

_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")
_DIGITS = "0123456789"


@dataclass(frozen=True)
class _Book:
    strings: list[str]
    patterns: dict[str, str]
    """The number format of each cell style."""
    date1904: bool


def xlsx_sheets(package: ZipFile) -> list[Sheet]:
    """The visible ones. A formula gives the value that was saved with it."""
    main = _parts(package, "", "officeDocument").popitem()[1]
    if main.endswith(".bin"):
        raise ValueError("it is a binary workbook")
    strings = _parts(package, main, "sharedStrings").values()
    styles = _parts(package, main, "styles").values()
    flags = [attributes(one).get("date1904") for one in elements(package, main, "workbookPr")]
    book = _Book(
        [_text(item) for part in strings for item in elements(package, part, "si")],
        {style: pattern for part in styles for style, pattern in _patterns(package, part).items()},
        any(flag in ("1", "true") for flag in flags),
    )
    parts = _parts(package, main, "worksheet")
    has_pictures = any(map(is_picture_part, package.namelist()))
    return [
        _read(package, parts[listed["id"]], book, Sheet(listed["name"], has_pictures))
        for listed in map(attributes, elements(package, main, "sheet"))
        if listed.get("state", "visible") == "visible" and listed["id"] in parts
    ]


def _targets(package: ZipFile, part: str, kind: str) -> dict[str, str]:
    """What a part refers to, by the id of the reference."""
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in package.namelist():
        return {}
    references = map(attributes, elements(package, listing, "Relationship"))
    return {one["Id"]: one["Target"] for one in references if one["Type"].endswith(f"/{kind}")}


def _parts(package: ZipFile, part: str, kind: str) -> dict[str, str]:
    return {
        id: posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")
        for id, target in _targets(package, part, kind).items()
    }


def _patterns(package: ZipFile, part: str) -> dict[str, str]:
    known, used = dict(std_format_strings), []
    for listing in elements(package, part, "numFmts", "cellXfs"):
        if listing.tag == "numFmts":
            known |= {int(one.attrib["numFmtId"]): one.attrib["formatCode"] for one in listing}
        else:
            used = [int(style.get("numFmtId", 0)) for style in listing]
    return {str(style): known.get(id, "") for style, id in enumerate(used)}


def _read(package: ZipFile, part: str, book: _Book, sheet: Sheet) -> Sheet:
    targets = _targets(package, part, "hyperlink")
    formulas: list[tuple[int, int, Element]] = []
    merged: list[Area] = []
    row = linked = 0
    for element in elements(package, part, "row", "hyperlink", "mergeCell"):
        if element.tag == "row":
            row, column = int(element.get("r", row + 1)), -1
            for cell in element:
                column = _position(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                sheet.put(row, column, _cell(cell, book))
                formulas += [(row, column, formula) for formula in cell.findall("f")]
        elif element.tag == "mergeCell":
            merged.append(_area(element))
        elif target := targets.get(attributes(element).get("id", "")):
            area = _area(element)
            check_cells(linked := linked + area.bottom - area.top + 1)
            for number in range(area.top, area.bottom + 1):
                if number == area.top or sheet.get(number, area.left) != EMPTY:
                    sheet.link(number, area.left, link_target(target))
    _link_formulas(sheet, formulas)
    sheet.fill_merged(merged)
    return sheet


def _link_formulas(sheet: Sheet, formulas: list[tuple[int, int, Element]]) -> None:
    """A formula that was filled down is written once, and the other cells give its number."""
    shared = {one.get("si"): (row, column, one.text) for row, column, one in formulas if one.text}
    for row, column, formula in formulas:
        own = row, column, formula.text
        top, left, text = shared.get(formula.get("si"), own) if formula.get("si") else own
        if text and has_link(text):
            sheet.link(row, column, formula_target(text, sheet, (row - top, column - left)))


def _cell(cell: Element, book: _Book) -> Cell:
    kind, value = cell.get("t", "n"), cell.findtext("v")
    if kind == "inlineStr":
        return Cell("".join(map(_text, cell.findall("is"))))
    if not value or "vm" in cell.attrib:  # A picture in a cell is saved as #VALUE! with `vm`.
        return EMPTY
    match kind:
        case "n":
            pattern = book.patterns.get(cell.get("s", "0"), "")
            return number_cell(float(value), pattern, date1904=book.date1904)
        case "s":
            return Cell(book.strings[int(value)])
        case "b":
            return Cell("TRUE" if value in ("1", "true") else "FALSE")
        case "d" if "-" in value:
            return Cell(iso_text(datetime.fromisoformat(value)))
    return Cell(_unescaped(value))


def _text(item: Element) -> str:
    """Plain or in runs, without the phonetic guides."""
    return _unescaped("".join(run.text or "" for run in item.findall("t") + item.findall("r/t")))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).replace("\r\n", "\n").strip()


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip(_DIGITS)
    return int(reference[len(letters) :]), column_number(letters[:4])


def _area(element: Element) -> Area:
    corners = element.attrib["ref"].split(":")
    return Area(*_position(corners[0]), *_position(corners[-1]))
