"""Pictures with styles, from a table or a folder for each style."""

from pathlib import Path

from artjury.sources.catalogue import STYLE_COLUMNS
from artjury.sources.folders import is_hidden, is_meant_as_picture, walk
from artjury.sources.notices import Say
from artjury.sources.rows import Row
from artjury.training.labels import (
    LabelledWork,
    StyleLabel,
    found,
    label,
    label_rows,
    picture_finder,
)
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

# The order of the style head's outputs.
LABELS: list[StyleLabel] = [*Style, "other"]


def read_styles(
    source: Path, images: Path | None, say: Say, encoding: str | None = None
) -> list[LabelledWork]:
    """From a table, or from `source/STYLE/picture` and `source/STYLE/ARTIST/picture`."""
    if source.is_dir():
        return [
            _in_folder(entry, path)
            for entry in sorted(source.iterdir())
            if not is_hidden(entry)
            for path in (walk(entry) if entry.is_dir() else [entry])
            if is_meant_as_picture(path) and not is_hidden(path)
        ]
    rows, finder = label_rows(source, encoding, say), picture_finder(source, images)
    if not rows[0].column(*STYLE_COLUMNS):
        raise BadItem(f"{source} has no column named style. It has: {', '.join(rows[0].cells)}.")
    works = [
        found(row, finder)._replace(
            style=_style(row),
            artist=" ".join(row.text("artist", "artist name", "painter").casefold().split()),
            source=row.text("source"),
        )
        for row in rows
    ]
    return [work if work.style else work.left_out("it has no style") for work in works]


def _style(row: Row) -> StyleLabel | None:
    return "other" if _is_other(row.text(*STYLE_COLUMNS)) else label(Style, row, STYLE_COLUMNS)


def _in_folder(folder: Path, path: Path) -> LabelledWork:
    if path == folder:
        return LabelledWork(path.name, None, "it is in no style's folder")
    artist = "" if path.parent == folder.resolve() else path.parent.name
    work = LabelledWork(str(Path(folder.name, artist, path.name)), path, artist=artist.casefold())
    try:
        return work._replace(style="other" if _is_other(folder.name) else Style(folder.name))
    except ValueError:
        return work.left_out(f"{folder.name} is none of the 16 styles, nor `other`")


def _is_other(name: str) -> bool:
    return name.casefold() == "other"
