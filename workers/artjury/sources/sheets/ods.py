"""OpenDocument spreadsheets. Each cell is saved with the text that it shows."""

from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from artjury.sources.sheets.links import formula_target, has_link, link_target
from artjury.sources.sheets.package import attributes, elements, is_picture_part
from artjury.sources.sheets.sheet import EMPTY, Area, Cell, Sheet, check_cells
from artjury.sources.sheets.shown import iso_text

_BLANKS = {"s": " ", "tab": "\t", "line-break": "\n"}


def ods_sheets(package: ZipFile) -> list[Sheet]:
    """The visible ones."""
    has_pictures = any(map(is_picture_part, package.namelist()))
    sheets, hidden_styles = [], set()
    table = _Table()
    for element in elements(package, "content.xml", "style", "table-row", "table"):
        if element.tag == "table-row":
            table.add(element)
        elif element.tag == "table":
            given = attributes(element)
            if given.get("style-name") not in hidden_styles:
                sheets.append(table.finished(given.get("name", ""), has_pictures))
            table = _Table()
        elif any(attributes(part).get("display") == "false" for part in element):
            hidden_styles.add(attributes(element)["name"])
    return sheets


class _Table:
    """A run of equal rows or cells is saved once, with a count that may reach the sheet's end."""

    def __init__(self) -> None:
        self._sheet = Sheet()
        self._row = 1
        self._merged: list[Area] = []
        self._formulas: list[tuple[int, int, str]] = []

    def add(self, row: Element) -> None:
        height = int(attributes(row).get("number-rows-repeated", 1))
        column = 0
        for element in row:
            given = attributes(element)
            width = int(given.get("number-columns-repeated", 1))
            cell, formula = _cell(element, given), given.get("formula", "")
            if cell != EMPTY:
                check_cells(height * width)
                for number in range(self._row, self._row + height):
                    for position in range(column, column + width):
                        self._sheet.put(number, position, cell)
            if has_link(formula):
                self._formulas.append((self._row, column, formula))
            if (span := int(given.get("number-rows-spanned", 1))) > 1:
                self._merged.append(Area(self._row, column, self._row + span - 1, column))
            column += width
        self._row += height

    def finished(self, title: str, has_pictures: bool) -> Sheet:
        sheet = self._sheet
        sheet.title, sheet.has_pictures = title, has_pictures
        for row, column, formula in self._formulas:
            sheet.link(row, column, formula_target(formula, sheet))
        sheet.fill_merged(self._merged)
        return sheet


def _cell(element: Element, given: dict[str, str]) -> Cell:
    if element.tag != "table-cell":
        return EMPTY
    paragraphs = element.findall("p")
    text = "\n".join("".join(_pieces(paragraph)) for paragraph in paragraphs).strip()
    if "date-value" in given:
        year_first = text[:4].isdigit()
        return Cell(text if year_first else iso_text(datetime.fromisoformat(given["date-value"])))
    if "value" in given:
        return Cell(text or given["value"], float(given["value"]))
    links = [attributes(a).get("href", "") for part in paragraphs for a in part.iter("a")]
    # A relative link starts inside the ZIP, so its first step only leads out to the folder.
    return Cell(text, link=link_target(links[0].removeprefix("../")) if links else None)


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag in _BLANKS:
            yield _BLANKS[child.tag] * min(int(attributes(child).get("c", 1)), 100)
        else:
            yield from _pieces(child)
        yield child.tail or ""
