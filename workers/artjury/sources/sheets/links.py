"""Where a cell's link, `=HYPERLINK()` or `=IMAGE()` leads."""

import re
from urllib.parse import unquote

from artjury.sources.places import is_address
from artjury.sources.sheets.sheet import Sheet

UNRESOLVED = "="
"""The target of a formula that only a spreadsheet can work out."""

_CALL = re.compile(r"\b(?:HYPERLINK|IMAGE)\(\s*(?P<joined>(?:_xlfn\.)?CONCAT(?:ENATE)?\()?", re.I)
_TERM = re.compile(
    r'\s*(?:"(?P<text>(?:[^"]|"")*+)"'
    r"|(?:\[\.)?(?P<fixed_column>\$?)(?P<column>[A-Z]{1,3})(?P<fixed_row>\$?)(?P<row>[0-9]{1,7})\]?)"
    r"\s*(?P<next>[&,;)])"
)


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def link_target(written: str) -> str | None:
    """An address or a path. None for a link to an e-mail address or to another cell."""
    if is_address(written):
        return written
    if written.startswith(("#", "mailto:", "tel:")):
        return None
    return re.sub(r"^file:(//)?(/(?=[A-Za-z]:|\\))?", "", unquote(written)) or None


def has_link(formula: str) -> bool:
    return bool(_CALL.search(formula))


def formula_target(formula: str, sheet: Sheet, moved: tuple[int, int] = (0, 0)) -> str | None:
    """Works out texts and cells that are joined. `moved` is how far the formula was filled."""
    calls = list(_CALL.finditer(formula))
    # In HYPERLINK(page, IMAGE(picture)), the picture is what the cell shows.
    call = next((call for call in calls if call[0].upper().startswith("IMAGE")), calls[0])
    target, position = "", call.end()
    while term := _TERM.match(formula, position):
        if term["text"] is None:
            row = int(term["row"]) + (0 if term["fixed_row"] else moved[0])
            column = column_number(term["column"]) + (0 if term["fixed_column"] else moved[1])
            target += sheet.get(row, column).stored
        else:
            target += term["text"].replace('""', '"')
        if term["next"] not in ("&,;" if call["joined"] else "&"):
            return link_target(target.strip())
        position = term.end()
    return UNRESOLVED
