"""What every format is read into. Only filled cells take room."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from artjury_contracts.failures import BadItem

MAX_BYTES = 256 * 2**20
MAX_CELLS = 10_000_000


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise BadItem(f"it has more than the limit of {MAX_CELLS:,} cells")


class Cell(NamedTuple):
    text: str
    number: float | None = None
    """The stored value, of which `text` may be a rounding."""
    link: str | None = None

    @property
    def stored(self) -> str:
        """What a formula takes from it."""
        return self.text if self.number is None else f"{self.number:.15g}"


class Area(NamedTuple):
    """Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


EMPTY = Cell("")


@dataclass
class Sheet:
    """Rows count from 1, as a spreadsheet shows them, and columns from 0."""

    title: str = ""
    has_pictures: bool = False
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    widths: dict[int, int] = field(default_factory=dict)
    """How many cells each line of a text file has, empty ones included."""
    _count: int = 0

    def get(self, row: int, column: int) -> Cell:
        return self.rows.get(row, {}).get(column, EMPTY)

    def put(self, row: int, column: int, cell: Cell) -> None:
        if cell.text or cell.link:
            self._count += 1
            check_cells(self._count)
            self.rows.setdefault(row, {})[column] = cell

    def link(self, row: int, column: int, target: str | None) -> None:
        if target:
            self.put(row, column, self.get(row, column)._replace(link=target))

    def fill_merged(self, areas: Iterable[Area]) -> None:
        """A cell that is merged down, such as an artist's, belongs to each row beside it."""
        numbers = sorted(self.rows)
        for top, left, bottom, _ in areas:
            if (cell := self.get(top, left)) != EMPTY:
                for row in numbers[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom)]:
                    self.put(row, left, cell)
