"""Figures as text, and a table of them that reads in a terminal and pastes as Markdown."""

from collections.abc import Iterable, Sequence

from artjury.display.terminal import printable


def show(cell: object) -> str:
    """A float has three decimals. None and NaN, which mean not measured, are a dash."""
    if cell is None or cell != cell:
        return "\N{EN DASH}"
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column names the rows, and the others are aligned as figures."""
    cells = [[printable(show(cell)) for cell in row] for row in [header, *rows]]
    first, *widths = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    for name, *figures in cells:
        print(f"| {' | '.join([name.ljust(first), *map(str.rjust, figures, widths)])} |")
    print(flush=True)
