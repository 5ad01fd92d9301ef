"""A row of a table, whose cells are asked for by their column's name."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from unicodedata import normalize

from artjury_contracts.failures import BadItem
from artjury_contracts.spelling import words

NOT_GIVEN = {
    "",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    "n/a",
    "#n/a",
    "na",
    "null",
    "none",
    "nan",
}
"""What people and programs write in a cell that has no value, in lower case."""


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    return "".join(words(name[:200]))


@dataclass(frozen=True)
class Row:
    """Columns are asked for by name, whatever the case, spacing and punctuation of the header."""

    place: str
    """For messages, as in `entries.csv, row 7`."""
    cells: dict[str, str]
    """As they are shown, by header in lower case. Every column of the header is there."""
    fault: str | None = None
    """Why the cells may be under the wrong headers."""
    headers: dict[str, str] = field(default_factory=dict)
    """Each header as it was typed."""
    links: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    """The values that a workbook stores, of which the cells may show a rounding."""

    def column(self, *names: str) -> str | None:
        """The header of the first of these columns that the table has."""
        for name in names:
            if name in self.cells:
                return name
            key = header_key(name)
            if header := next((one for one in self.cells if header_key(one) == key), None):
                return header
        return None

    def text(self, *names: str) -> str:
        """Empty if the table has no such column. Raises `BadItem` for a row with a fault."""
        if self.fault:
            raise BadItem(f"{self.place}: {self.fault}")
        header = self.column(*names)
        return "" if header is None else self.cells[header]

    def number(self, *names: str) -> float | None:
        """None if not given. These are scores and weights, so a comma is always a decimal mark."""
        if (text := self.text(*names)).lower() in NOT_GIVEN:
            return None
        header = self.column(*names) or ""
        value = self.numbers[header] if header in self.numbers else _parsed(text)
        if not math.isfinite(value):
            raise BadItem(f"{self.place}: {header} is {text[:50]!r}, not a number")
        return value


def _parsed(text: str) -> float:
    digits = (
        normalize("NFKC", text).removeprefix("'").replace(",", ".").replace("\N{MINUS SIGN}", "-")
    )
    try:
        return float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
    except ValueError:
        return math.nan
