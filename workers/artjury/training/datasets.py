"""Pictures with scores, from the APDD tables or a user's own."""

import math
from pathlib import Path

from artjury.aansps.scorer import SCORES
from artjury.sources.catalogue import CATEGORY_COLUMNS
from artjury.sources.notices import Say
from artjury.sources.picture_columns import PICTURE_COLUMNS
from artjury.sources.rows import Row
from artjury.training.labels import LabelledWork, found, label, label_rows, picture_finder
from artjury.training.splits import with_parts
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem

_APDD_V2_TOTAL = "total aesthetic score"
_OTHER_HEADERS = {
    "total": (
        "total score",
        _APDD_V2_TOTAL,
        "score",
        "aesthetic score",
        "rating",
        "beauty",
        "mark",
    ),
    "theme_and_logic": ("theme",),
    "layout_and_composition": ("composition", "layout"),
    "space_and_perspective": ("perspective", "space"),
    "sense_of_order": ("the sense of order",),
    "light_and_shadow": ("light", "lighting"),
    "color": ("colour",),
    "detail_and_texture": ("details and texture", "detail", "details", "texture"),
    "overall": ("the overall",),
}


def read_scores(
    table: Path,
    images: Path | None,
    total: str | None,
    scale: tuple[float, float] | None,
    say: Say,
    encoding: str | None = None,
) -> list[LabelledWork]:
    """One work a row. Raises `BadItem` for a label that cannot be read."""
    rows, parts = with_parts(table, lambda path: label_rows(path, encoding, say), say)
    first, categories = rows[0], _category_columns(rows)
    headers = {score: first.column(score, *_OTHER_HEADERS.get(score, ())) for score in SCORES}
    if total:
        headers["total"] = first.column(total)
    if not (headers["total"] if total else any(headers.values())):
        wanted = repr(total) if total else "for the total or an attribute: name one with --total"
        raise BadItem(f"{table} has no column {wanted}. It has: {', '.join(first.cells)}.")
    say(f"Scores: {', '.join(f'{score} from {h!r}' for score, h in headers.items() if h)}.")
    others = (first.column(*names) for names in (PICTURE_COLUMNS, categories, ["split"]))
    read = {*headers.values(), *others}
    if unread := [repr(typed) for header, typed in first.headers.items() if header not in read]:
        say(
            f"Left out these columns: {', '.join(unread)}. To train on one, name it with --total, "
            f"or head it with one of {', '.join(SCORES[1:])}."
        )
    columns = [_column(rows, header, scale) for header in headers.values()]
    for header, column in zip(headers.values(), columns, strict=True):
        if header and all(map(math.isnan, column)):
            say(f"Left out the column {first.headers[header]!r}: it is empty.")
    finder = picture_finder(table, images)
    works = [
        found(row, finder)._replace(
            scores=tuple(scores), category=label(Category, row, categories), part=part
        )
        for row, part, *scores in zip(rows, parts, *columns, strict=True)
    ]
    return [w if w.labelled else w.left_out("it has no score") for w in works]


def _column(rows: list[Row], header: str | None, scale: tuple[float, float] | None) -> list[float]:
    if header is None:
        return [math.nan] * len(rows)
    values = [row.number(header) for row in rows]
    out_of_100 = header == _APDD_V2_TOTAL and any(value and value > 10 for value in values)
    low, high = scale or (0, 100 if out_of_100 else 10)
    for row, value in zip(rows, values, strict=True):
        if value is not None and not low <= value <= high:
            raise BadItem(
                f"{row.place}: {header} is {value:g}, outside {low:g} to {high:g}. "
                "If the table has another scale, give it, as in --scale 0 100."
            )
    return [math.nan if value is None else 10 * (value - low) / (high - low) for value in values]


def _category_columns(rows: list[Row]) -> tuple[str, ...]:
    """None where the table has categories of its own, such as "Under 18"."""
    written = {row.text(*CATEGORY_COLUMNS) for row in rows} - {""}
    return () if written and not any(map(Category._missing_, written)) else CATEGORY_COLUMNS
