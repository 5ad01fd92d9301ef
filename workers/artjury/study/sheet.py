"""The blinded rating sheet, and the human alignment score (equation 13) from filled ones."""

import hashlib
import io
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from artjury.exports.thumbnails import shrunk
from artjury.sources.rows import Row
from artjury.sources.table import read_table
from artjury.study.record import Condition, StudiedWork, StudyRecord, Verdict, rendition_path
from artjury_contracts.failures import BadItem

DIMENSIONS = ("score alignment", "critique professionalism")
Marks = dict[tuple[Condition, str], list[float]]

_WIDTHS = {"item": 13, "picture": 52, "score": 8, "critique": 95} | dict.fromkeys(DIMENSIONS, 24)
_PICTURE = (360, 360)
_GUIDE = (
    "Mark each row twice: does the score suit the work within its style, and is the critique "
    "sound and about form? 1: accurate and professional. 0: acceptable but generic. "
    "-1: mistaken, invented, or by the wrong standards."
)


class Item(NamedTuple):
    work: StudiedWork
    verdict: Verdict
    conditions: list[Condition]
    """Conditions that gave the very same verdict are rated once."""


def items(record: StudyRecord) -> dict[str, Item]:
    """By a code that says nothing of the condition, and that changes if the verdict does."""
    found: dict[str, Item] = {}
    for work in record.works:
        for condition, verdict in work.verdicts.items():
            shown = repr([work.rendition, verdict.score, verdict.text]).encode()
            code = f"v{hashlib.sha256(shown).hexdigest()[:10]}"
            found.setdefault(code, Item(work, verdict, [])).conditions.append(condition)
    return found


def write_sheet(record: StudyRecord, folder: Path, path: Path) -> None:
    """The file's name seeds the order, so each rater has their own."""
    rows = sorted(items(record).items())
    if not rows:
        raise BadItem(f"The study in {folder} has no verdicts to rate.")
    if path.suffix.lower() != ".xlsx":
        raise BadItem(f"{path}: a rating sheet's name must end in .xlsx")
    random.Random(path.name).shuffle(rows)
    with Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Ratings")
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        _lay_out(sheet, book.add_format({"bold": True}), wrapped, len(rows))
        for at, (code, item) in enumerate(rows, start=2):
            score = item.verdict.score
            picture = shrunk(rendition_path(folder, item.work).read_bytes(), _PICTURE)
            sheet.set_row_pixels(at, _PICTURE[1] + 8)
            sheet.write_string(at, 0, code, wrapped)
            sheet.insert_image(at, 1, f"{code}.jpg", {"image_data": io.BytesIO(picture)})
            sheet.write(at, 2, "none" if score is None else round(score), wrapped)
            # The space keeps XlsxWriter from taking text in <r> tags for ready-made XML.
            sheet.write_string(at, 3, f"{item.verdict.text} ", wrapped)
    try:
        with path.open("xb") as file:  # It may be a sheet that somebody has filled in.
            file.write(data.getvalue())
    except OSError as error:
        raise BadItem(f"{path}: {error.strerror}") from None


def _lay_out(sheet: Any, bold: object, wrapped: object, rows: int) -> None:
    sheet.merge_range(0, 0, 0, len(_WIDTHS) - 1, _GUIDE, wrapped)
    sheet.set_row(0, 32)
    sheet.write_row(1, 0, list(_WIDTHS), bold)
    sheet.freeze_panes(2, 0)
    for column, width in enumerate(_WIDTHS.values()):
        sheet.set_column(column, column, width)
    sheet.data_validation(2, 4, rows + 1, 5, {"validate": "list", "source": [1, 0, -1]})


def read_marks(record: StudyRecord, sheets: Sequence[Path]) -> Marks:
    """Every rater's marks, by condition and dimension. Their mean is the HAS."""
    known = items(record)
    marks: Marks = defaultdict(list)
    for path in dict.fromkeys(path.resolve() for path in sheets):
        for (code, dimension), mark in _read_sheet(path, known).items():
            for condition in known[code].conditions:
                marks[condition, dimension].append(mark)
    return dict(marks)


def _read_sheet(path: Path, known: dict[str, Item]) -> dict[tuple[str, str], float]:
    marks = {}
    for row in read_table(path, "item"):
        for dimension in DIMENSIONS:
            if (mark := _mark(row, dimension)) is None:
                continue
            if (code := row.text("item").lower()) not in known:
                raise BadItem(f"{row.place}: {code[:50]!r} is no item of this study")
            if (code, dimension) in marks:
                raise BadItem(f"{row.place}: {code} is marked twice. Use one file for each rater.")
            marks[code, dimension] = mark
    if not marks:
        raise BadItem(f"{path}: no row is marked")
    return marks


def _mark(row: Row, dimension: str) -> float | None:
    if not row.column(dimension):
        raise BadItem(f"{row.place}: there is no column named {dimension}")
    if (mark := row.number(dimension)) not in (None, -1, 0, 1):
        raise BadItem(f"{row.place}: {dimension} must be 1, 0 or -1")
    return mark
