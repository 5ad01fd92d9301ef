"""Labelled pictures, from the APDD tables, a user's own table, or a folder for each style."""

import hashlib
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from artjury.aansps.scorer import SCORES
from artjury.sources.catalogue import (
    PICTURE_COLUMNS,
    STYLE_COLUMNS,
    Choice,
    category_columns,
    choice,
)
from artjury.sources.folders import Finder, is_hidden, is_meant_as_picture, walk
from artjury.sources.table import Row, read_table
from artjury.vision.checkpoint import Source
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

Say = Callable[[str], None]
Part = Literal["train", "valid", "test"]

_PARTS: dict[str, Part] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "val", "validation"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_APDD_V2_TOTAL = "total aesthetic score"
_OTHER_HEADERS = {
    "total": ("total score", _APDD_V2_TOTAL, "score", "aesthetic score", "rating", "beauty"),
    "theme_and_logic": ("theme",),
    "layout_and_composition": ("composition", "layout"),
    "space_and_perspective": ("perspective", "space"),
    "sense_of_order": ("the sense of order",),
    "light_and_shadow": ("light", "lighting"),
    "color": ("colour",),
    "detail_and_texture": ("details and texture", "detail", "details", "texture"),
    "overall": ("the overall",),
}
_NO_SCORE = {"-", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "na", "nan", "null", "none"}


class LabelledWork(NamedTuple):
    name: str
    """As the table wrote it."""
    path: Path | None
    problem: str | None = None
    """Why it has no path."""
    scores: tuple[float, ...] = ()
    """Out of 10, in the order of `SCORES`. NaN where there is none."""
    category: Category | None = None
    part: Part = "train"
    style: Style | None = None
    artist: str = ""


def read_scores(
    table: Path, images: Path | None, total: str | None, scale: tuple[float, float] | None, say: Say
) -> list[LabelledWork]:
    """One work a row. Raises `BadItem` for a label that cannot be read."""
    rows, parts = _split(table, say)
    headers = {score: rows[0].column(score, *_OTHER_HEADERS.get(score, ())) for score in SCORES}
    if total:
        headers["total"] = rows[0].column(total)
    if not (headers["total"] if total else any(headers.values())):
        wanted = repr(total) if total else "for the total or an attribute: name one with --total"
        raise BadItem(f"{table} has no column {wanted}. It has: {', '.join(rows[0].cells)}.")
    say(f"Scores: {', '.join(f'{score} from {h!r}' for score, h in headers.items() if h)}.")
    columns = [_column(rows, header, scale) for header in headers.values()]
    finder, categories = _finder(table, images), category_columns(rows, lambda _: None)
    return [
        _found(row, finder)._replace(
            scores=tuple(scores), category=_label(Category, row, categories), part=part
        )
        for row, part, *scores in zip(rows, parts, *columns, strict=True)
    ]


def read_styles(source: Path, images: Path | None, say: Say) -> list[LabelledWork]:
    """From a table, or from `source/STYLE/picture` and `source/STYLE/ARTIST/picture`."""
    if source.is_dir():
        return [work for folder in sorted(source.iterdir()) for work in _in_folder(folder, say)]
    rows, finder = _rows(source), _finder(source, images)
    if not rows[0].column(*STYLE_COLUMNS):
        raise BadItem(f"{source} has no column named style. It has: {', '.join(rows[0].cells)}.")
    works = [
        _found(row, finder)._replace(
            style=_label(Style, row, STYLE_COLUMNS),
            artist=" ".join(row.text("artist", "artist name", "painter").casefold().split()),
        )
        for row in rows
    ]
    return [w if w.style else w._replace(path=None, problem="it has no style") for w in works]


def describe_source(place: Path, works: Sequence[LabelledWork]) -> Source:
    labels = sorted(repr(work._replace(path=None)) for work in works)
    digest = hashlib.sha256("\n".join(labels).encode()).hexdigest()
    name = place.resolve().name.encode(errors="replace").decode()
    return Source(name=name, pictures=len(works), sha256=digest)


def _in_folder(folder: Path, say: Say) -> list[LabelledWork]:
    if is_hidden(folder) or not folder.is_dir():
        return []
    try:
        style = Style(folder.name)
    except ValueError:
        say(f"Left out {folder}: its name is none of the styles ({', '.join(Style)}).")
        return []
    pictures = [path for path in walk(folder) if is_meant_as_picture(path) and not is_hidden(path)]
    top = folder.resolve()
    return [
        LabelledWork(f"{folder.name}/{path.name}", path, style=style, artist=artist.casefold())
        for path in pictures
        for artist in ["" if path.parent == top else path.parent.name]
    ]


def _rows(table: Path) -> list[Row]:
    if not (rows := read_table(table, *PICTURE_COLUMNS)):
        raise BadItem(f"{table} has no rows below its header.")
    return rows


def _finder(table: Path, images: Path | None) -> Finder:
    if images and not images.is_dir():
        raise BadItem(f"{images} is not a folder.")
    return Finder(images or table.parent, [])


def _found(row: Row, finder: Finder) -> LabelledWork:
    if not (name := row.text(*PICTURE_COLUMNS)):
        return LabelledWork(row.place, None, "it names no picture")
    try:
        return LabelledWork(name, finder.find(name))
    except BadItem as error:
        return LabelledWork(name, None, str(error))


def _label(kind: type[Choice], row: Row, headers: Sequence[str]) -> Choice | None:
    try:
        return choice(kind, row.text(*headers))
    except BadItem as error:
        raise BadItem(f"{row.place}: {error}") from None


def _column(rows: list[Row], header: str | None, scale: tuple[float, float] | None) -> list[float]:
    if header is None:
        return [math.nan] * len(rows)
    values = [None if row.text(header).lower() in _NO_SCORE else row.number(header) for row in rows]
    out_of_100 = header == _APDD_V2_TOTAL and any(value and value > 10 for value in values)
    low, high = scale or (0, 100 if out_of_100 else 10)
    for row, value in zip(rows, values, strict=True):
        if value is not None and not low <= value <= high:
            raise BadItem(
                f"{row.place}: {header} is {value:g}, outside {low:g} to {high:g}. "
                "If the table has another scale, give it, as in --scale 0 100."
            )
    return [math.nan if value is None else 10 * (value - low) / (high - low) for value in values]


def _split(table: Path, say: Say) -> tuple[list[Row], list[Part]]:
    """The table's own split column, else the published files beside it, else a seeded 9:1."""
    rows = _rows(table)
    if rows[0].column("split"):
        say("Split: by the table's split column.")
        return rows, [_part(row) for row in rows]
    names = [row.text(*PICTURE_COLUMNS).casefold() for row in rows]
    beside = {part: table.with_name(f"{part}.csv") for part in _PARTS.values()}
    present = [part for part, path in beside.items() if path.is_file()]
    files = {part: _rows(beside[part]) for part in present if len(present) > 1}
    listed = {row.text(*PICTURE_COLUMNS).casefold(): part for part in files for row in files[part]}
    if files and (table == beside["train"] or listed.keys() == set(names)):
        say(f"Split: by {', '.join(beside[part].name for part in files)}.")
        if table == beside["train"]:
            parts = [part for part in files for _ in files[part]]
            return [row for part in files for row in files[part]], parts
        return rows, [listed[name] for name in names]
    say("Split: a seeded 9 to 1.")
    distinct = sorted(set(names))
    held = set(Random(0).sample(distinct, round(len(distinct) / 10)))
    return rows, ["valid" if name in held else "train" for name in names]


def _part(row: Row) -> Part:
    if (written := row.text("split").casefold()) not in _PARTS:
        raise BadItem(f"{row.place}: split is {written[:50]!r}, not train, valid or test")
    return _PARTS[written]
