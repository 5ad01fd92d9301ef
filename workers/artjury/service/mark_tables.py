"""A table of marks: a row for each mark, or a column for each juror."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from artjury.jury.scale import Scale
from artjury.sources.notices import Say
from artjury.sources.picture_cells import pictures_named
from artjury.sources.picture_columns import PICTURE_COLUMNS
from artjury.sources.rows import Row
from artjury.sources.table import read_table
from artjury_contracts.failures import BadItem
from artjury_contracts.spelling import words

_MARK = ("mark", "score", "rating", "grade")
_JUROR = ("juror", "judge", "rater", "marker", "reviewer")
_COMMENT = ("comment", "comments", "remark", "remarks")
# What an export puts before text that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[=+@-])")
# Numbers that are often kept beside the jurors' columns, and may well lie on their scale.
_NOT_JURORS = {
    *("total", "sum", "mean", "average", "avg", "median", "sd", "stdev", "min", "max", "count"),
    *("rank", "place", "age", "year", "class", "group", "round", "no", "number", "entry", "title"),
    *("column", "unnamed", "width", "height"),
}


class Written(NamedTuple):
    """A mark as someone wrote it, not yet checked."""

    place: str
    id: str
    file: str
    juror: str
    value: float | None
    comment: str = ""


def read_marks_table(
    path: Path, scale: Scale, say: Say, encoding: str | None = None, file_column: str | None = None
) -> list[Written]:
    """`say` hears of each row, cell and column that is left out. An empty cell is no mark."""
    files = (file_column,) if file_column else PICTURE_COLUMNS
    rows = read_table(path, *files, "id", encoding=encoding, say=say)
    if not rows:
        raise BadItem(f"{path.name} has no rows below its header")
    sheets: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        sheets.setdefault(tuple(row.cells), []).append(row)
    return [mark for sheet in sheets.values() for mark in _marks(sheet, files, scale, say)]


def _marks(rows: list[Row], files: tuple[str, ...], scale: Scale, say: Say) -> Iterator[Written]:
    first = rows[0]
    named = first.column(*_MARK) if first.column(*_JUROR) else first.column("mark")
    columns = [named] if named else _juror_columns(rows, files, scale, say)
    single = len(columns) == 1 and (first.column(*_JUROR) or first.column(*_MARK) in columns)
    if len(columns) > 1 and first.column(*_JUROR):
        raise BadItem(f"Which of {', '.join(columns)[:500]} is the mark? Name that column mark.")
    if len(columns) > 1 and (unowned := first.column(*_COMMENT)):
        say(f"Left out the column {unowned}: say whose it is, as in '{columns[0]} comment'.")
    for row in rows:
        if row.fault:
            say(f"{row.place}: {row.fault}")
            continue
        id, file = row.text("id"), pictures_named(row, *files)
        for column in columns:
            juror = row.text(*_JUROR) if single else row.headers[column]
            comment = row.text(f"{column} comment", *(_COMMENT if len(columns) == 1 else ()))
            try:
                value = row.number(column)
            except BadItem as error:
                say(str(error))
                continue
            if value is not None or comment:
                id, file, juror, comment = (_GUARD.sub("", t) for t in (id, file, juror, comment))
                yield Written(row.place, id, file, juror, value, comment)


def _juror_columns(rows: list[Row], files: tuple[str, ...], scale: Scale, say: Say) -> list[str]:
    """Those in which at least half of what is written is a mark on the scale."""
    first, jurors = rows[0], []
    low, high = scale
    for column, name in first.headers.items():
        numbers = []
        for row in rows:
            with suppress(BadItem):
                numbers.append(row.number(column))
        given = [number for number in numbers if number is not None]
        written = len(rows) - (len(numbers) - len(given))
        if not given or column in (first.column(*names) for names in (["id"], files, _JUROR)):
            continue
        if _NOT_JURORS.intersection(words(column)[:1] + words(column)[-1:]):
            say(f"Left out the column {name}: it does not seem to be a juror's.")
        elif 2 * sum(low <= number <= high for number in given) < written:
            say(f"Left out the column {name}: most of it is not marks of {low:g} to {high:g}.")
        else:
            jurors.append(column)
    if not jurors:
        raise BadItem(
            f"No column is named mark, and none holds a juror's marks of {low:g} to {high:g}. "
            f"The table has: {', '.join(first.headers.values())[:500]}"
        )
    return jurors
