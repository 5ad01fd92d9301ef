"""A spreadsheet of entries: each row names its pictures, and the rest of it is metadata."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any, TypeVar

from artjury.sources.folders import Finder
from artjury.sources.names import NameIndex
from artjury.sources.notices import Say, say_on_stderr
from artjury.sources.picture_cells import Exists, names_in
from artjury.sources.picture_columns import (
    WhichColumn,
    header_finders,
    picture_columns,
)
from artjury.sources.row_metadata import metadata_of
from artjury.sources.rows import NOT_GIVEN, Row
from artjury.sources.sheets.links import UNRESOLVED
from artjury.sources.summaries import without_summaries
from artjury.sources.table import Table, read_tables
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

ENDINGS = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
STYLE_COLUMNS = ("style", "art style", "painting style")
CATEGORY_COLUMNS = ("category", "artistic category", "artistic categories")
_LEFT_TO_THE_MODEL = {*NOT_GIVEN, "?", "unknown", "auto"}
_EMBEDDED = (
    "pictures inside a workbook are not read: save them as files, and write their names in a column"
)

Choice = TypeVar("Choice", Style, Category)


@dataclass(frozen=True)
class Entry:
    """One picture of one row."""

    place: str
    name: str
    """A file's name or path, or an address. Empty if the row names none."""
    metadata: dict[str, str] = field(default_factory=dict)
    style: Style | None = None
    category: Category | None = None
    problem: str | None = None
    """Why it must fail."""


def is_catalogue(name: str) -> bool:
    return PurePath(name).suffix.lower() in ENDINGS


def read_entries(
    path: Path,
    *,
    encoding: str | None = None,
    file_column: str | None = None,
    known: NameIndex[Any] | Finder | None = None,
    say: Say = say_on_stderr,
) -> list[Entry]:
    """`known` are the files that it may mean. Raises `BadItem`, `NotText` or `WhichColumn`."""

    def exists(name: str) -> bool:
        return bool(known and known.matches(name))

    tables = [one for one in read_tables(path, header_finders(file_column), encoding) if one.rows]
    found = [(table, picture_columns(table, file_column, exists, say)) for table in tables]
    if not any(columns for _, columns in found):
        raise _no_column(path, tables, file_column)
    entries: list[Entry] = []
    for table, columns in found:
        if columns:
            entries += _entries(table, columns, exists, say)
        else:
            say(f"Left out {table.place}: no column of that sheet holds pictures.")
    if all(entry.problem == _EMBEDDED for entry in entries) and entries:
        raise BadItem(f"{path.name}: {_EMBEDDED}")
    return entries


def _no_column(path: Path, tables: list[Table], chosen: str | None) -> BadItem:
    if not tables:
        return BadItem(f"{path.name}: it needs a header row, such as `file`, and rows below it")
    headers = list(dict.fromkeys(name for one in tables for name in one.rows[0].headers.values()))
    cause = f"no column is named {chosen!r}" if chosen else "no column holds pictures"
    if not chosen and tables[0].has_pictures:
        cause += f", and {_EMBEDDED}"
    listed = ", ".join(header[:60] for header in headers[:40])
    return WhichColumn(f"{path.name}: {cause}. Choose one with --file-column: {listed}", headers)


def _entries(table: Table, columns: list[str], exists: Exists, say: Say) -> list[Entry]:
    entries = []
    for row in without_summaries(table.rows, columns, say):
        named = [(header, name) for header in columns for name in names_in(row, header, exists)]
        for header, name in named or [(columns[0], "")]:
            metadata, problem = metadata_of(row, columns, header, say), _problem(name, table)
            entries.append(Entry(row.place, name, metadata, problem=row.fault or problem))
    entries = _with_choices(entries, Style, STYLE_COLUMNS, say)
    return _with_choices(entries, Category, CATEGORY_COLUMNS, say)


def _problem(name: str, table: Table) -> str | None:
    if not name:
        return _EMBEDDED if table.has_pictures else "it names no picture"
    if name == UNRESOLVED:
        return "its link is a formula that cannot be worked out here: paste the address as text"
    return None


def _with_choices(
    entries: list[Entry], kind: type[Choice], headers: tuple[str, ...], say: Say
) -> list[Entry]:
    """A cell that is none of ours, as "Rococo" or "Under 18", stays metadata."""
    noun = kind.__name__.lower()
    chosen, others = [], dict[str, None]()
    for entry in entries:
        metadata = dict(entry.metadata)
        if header := Row("", metadata).column(*headers):
            written = metadata[header]
            if (value := kind._missing_(written)) or written.casefold() in _LEFT_TO_THE_MODEL:
                del metadata[header]
                changes: dict[str, Any] = {noun: value, "metadata": metadata}
                entry = replace(entry, **changes)
            else:
                others[written[:50]] = None
        chosen.append(entry)
    if others:
        named = ", ".join(repr(name) + _suggestion(kind, name) for name in list(others)[:10])
        more = f" and {len(others) - 10} more" if len(others) > 10 else ""
        say(f"No {noun} of ours, so kept as metadata while the model chooses: {named}{more}.")
    return chosen


def _suggestion(kind: type[Choice], written: str) -> str:
    close = get_close_matches(written[:100].title(), [one.caption for one in kind], 1, 0.8)
    return f" (is {close[0]!r} meant?)" if close else ""


def choice(kind: type[Choice], written: str) -> Choice | None:
    if written.casefold() in _LEFT_TO_THE_MODEL:
        return None
    try:
        return kind(written)
    except ValueError:
        noun = kind.__name__.lower()
        raise BadItem(f"{written[:100]!r} is no known {noun}{_suggestion(kind, written)}") from None
