"""A spreadsheet of entries: each row names a picture, and the rest of it is metadata."""

from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from artjury.sources.folders import Finder
from artjury.sources.places import is_address, upload_at
from artjury.sources.table import Row, read_table
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.styles import Style
from artjury_contracts.upload import Upload

ENDINGS = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}

_PICTURE = ("image", "picture", "photo", "scan")
_FILE = ("file", "filename", "path", "filepath")
PICTURE_COLUMNS = (
    *_FILE,
    *(f"{noun} {kind}" for noun in (*_PICTURE, "artwork") for kind in (*_FILE, "url")),
    *_PICTURE,
    *(f"{noun} name" for noun in _PICTURE),
    *("files", "images", "source", "url", "link", "fichier", "datei", "dateiname", "archivo"),
)
STYLE_COLUMNS = ("style", "art style", "painting style")
_CATEGORY_COLUMNS = ("category", "artistic category", "artistic categories")
_NOT_GIVEN = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "n/a", "na", "none", "unknown", "auto"}

Choice = TypeVar("Choice", Style, Category)


def read_catalogue(path: Path, others: list[Path], say: Callable[[str], None]) -> list[Upload]:
    """One upload a row. `others` are the files and folders that were given with it."""
    rows = read_table(path, *PICTURE_COLUMNS)
    finder = Finder(path.parent, others)
    categories = category_columns(rows, say)
    return [_upload(row, path.parent, finder, categories) for row in rows]


def category_columns(rows: list[Row], say: Callable[[str], None]) -> tuple[str, ...]:
    """An open call often has categories of its own, such as "Under 18". Those are metadata."""
    written = {row.cells.get(row.column(*_CATEGORY_COLUMNS) or "", "") for row in rows} - {""}
    if written and not any(Category._missing_(name) for name in written):
        say(f"The category column is kept as metadata: {min(written)!r} is no AANSPS category.")
        return ()
    return _CATEGORY_COLUMNS


def _upload(row: Row, folder: Path, finder: Finder, categories: tuple[str, ...]) -> Upload:
    columns = [row.column(*names) for names in (PICTURE_COLUMNS, STYLE_COLUMNS, categories)]
    name, style, category = (row.cells.get(column or "", "") for column in columns)
    try:
        if not name:
            raise BadItem("it names no picture")
        upload = upload_at(name if is_address(name) else str(finder.find(name)))
    except BadItem as error:
        # Under the id that its picture will have, so that adding the file repairs the record.
        upload = upload_at(str(folder / (name or row.place)), describe(error))
    metadata = {
        header: cell for header, cell in row.cells.items() if cell and header not in columns
    }
    problem = row.fault or upload.problem
    try:
        upload = Upload.model_validate(dict(upload, metadata=metadata))
        chosen = {"style": choice(Style, style), "category": choice(Category, category)}
    except (BadItem, ValidationError) as error:
        chosen, problem = {}, problem or describe(error)
    return upload.model_copy(update={**chosen, "problem": problem and f"{row.place}: {problem}"})


def choice(kind: type[Choice], written: str) -> Choice | None:
    if written.casefold() in _NOT_GIVEN:
        return None
    try:
        return kind(written)
    except ValueError:
        close = get_close_matches(written[:100].title(), [one.caption for one in kind], n=1)
        fix = f"write {close[0]!r} if that is meant, or " if close else ""
        noun = kind.__name__.lower()
        raise BadItem(f"{written[:100]!r} is no known {noun}: {fix}leave the cell empty") from None
