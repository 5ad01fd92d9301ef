"""Which columns of a catalogue hold its pictures, by their headers and by what is in them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, takewhile

from artjury.sources.notices import Say
from artjury.sources.picture_cells import PICTURE_ENDING, Exists, has_picture_ending, names_in
from artjury.sources.places import is_address
from artjury.sources.rows import Row, header_key
from artjury.sources.table import FindHeader, Table, header_named
from artjury_contracts.failures import BadItem

_PICTURE = ("image", "picture", "photo", "scan")
_FILE = ("file", "filename", "path", "filepath")
_NAMED = (
    *_FILE,
    *(f"{noun} {kind}" for noun in (*_PICTURE, "artwork") for kind in (*_FILE, "url")),
    *_PICTURE,
    *(f"{noun} name" for noun in _PICTURE),
    *("files", "images", "fichier", "datei", "dateiname", "archivo"),
)
_VAGUE = ("source", "url", "link")
PICTURE_COLUMNS = (*_NAMED, *_VAGUE)

_HINT = re.compile(
    "imag|img|pict|photo|foto|bild|scan|thumb|upload|attach|jpe?g|(?<!pro)file|headshot|iiif"
)
_SMALL = re.compile("thumb|small|preview")
_NUMBERED = re.compile(r"(?<![0-9])[0-9]{1,2}(?![0-9])")
_SAMPLE = 50


class WhichColumn(BadItem):
    """No column, or more than one, could hold the pictures."""

    def __init__(self, cause: str, columns: list[str]) -> None:
        super().__init__(cause)
        self.columns = columns


def numbered(header: str) -> tuple[str, int | None]:
    """`Image 2` is ("image", 2)."""
    number = _NUMBERED.search(header)
    return header_key(_NUMBERED.sub("", header, count=1)), int(number[0]) if number else None


def header_finders(chosen: str | None) -> list[FindHeader]:
    by_choice = [partial(header_named, names=[chosen])] if chosen else []
    return [*by_choice, _usual_header, _first_wide_row]


def _usual_header(top: list[list[str]]) -> int | None:
    """A row that names a picture is no header, even if its medium is "Photo"."""
    stems = [[] if _names_picture(row) else [numbered(cell)[0] for cell in row] for row in top]
    return header_named(stems, PICTURE_COLUMNS)


def _first_wide_row(top: list[list[str]]) -> int | None:
    """For a form's questions. A title above them is narrower than the table."""
    widest = max(map(len, top), default=0)
    above = list(takewhile(lambda row: len(row) < min(widest, 2) or not _names_picture(row), top))
    return next((at for at, row in enumerate(above) if 2 * len(row) > widest), None)


def _names_picture(row: list[str]) -> bool:
    return any("://" in cell or PICTURE_ENDING.search(cell) for cell in row)


def _is_picture(text: str) -> bool:
    return is_address(text) or has_picture_ending(text)


def picture_columns(table: Table, chosen: str | None, exists: Exists, say: Say) -> list[str]:
    """One header, or a numbered series of them. Empty if nothing could hold pictures."""
    first = table.rows[0]
    if chosen:
        header = first.column(chosen.lower())
        return _series(first, header) if header else []
    candidates = next(filter(None, _candidates(table.rows, exists)), [])
    full_size = [header for header in candidates if not _SMALL.search(header)] or candidates
    best = [header for header in full_size if numbered(header)[0] in _FILE] or full_size
    leading = list({numbered(header)[0]: _kin(first, header)[0] for header in best}.values())
    if len(leading) > 1:
        typed = [first.headers[header] for header in leading]
        raise WhichColumn(
            f"{table.place}: the pictures could be in {' or '.join(map(repr, typed))}. "
            "Choose one with --file-column.",
            typed,
        )
    series = _series(first, leading[0]) if leading else []
    for header in candidates:
        if header not in series:
            say(
                f"{table.place}: the pictures are taken from {first.headers[series[0]]!r}. "
                f"To take those in {first.headers[header]!r}, name it with --file-column."
            )
    return series


def _kin(row: Row, header: str) -> list[str]:
    stem = numbered(header)[0]
    return [other for other in row.cells if numbered(other)[0] == stem]


def _series(row: Row, header: str) -> list[str]:
    """`Image` brings `Image 2`. `Column 3` is only a column without a name."""
    kin = _kin(row, header)
    return kin if kin[0] == header and numbered(header)[0] not in ("", "column") else [header]


def _candidates(rows: list[Row], exists: Exists) -> Iterator[list[str]]:
    """The columns that could hold the pictures, from the best evidence down."""
    headers = list(rows[0].cells)
    samples = {header: list(islice(_names(rows, header), _SAMPLE)) for header in headers}
    filled = [header for header in headers if samples[header]]

    def mostly(header: str, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, samples[header])) >= len(samples[header])

    def is_file(name: str) -> bool:
        return not is_address(name) and exists(name)

    def called(names: tuple[str, ...], among: list[str]) -> list[str]:
        keys = set(map(header_key, names))
        return [header for header in among if numbered(header)[0] in keys]

    def is_evident(header: str) -> bool:
        if header in called(_NAMED, filled):
            return any(_is_picture(name) or is_file(name) for name in samples[header])
        hinted = bool(_HINT.search(header))
        return mostly(header, has_picture_ending) or (
            hinted and (mostly(header, is_address) or mostly(header, is_file))
        )

    yield list(filter(is_evident, filled))
    yield called(_NAMED, filled)
    yield [header for header in filled if mostly(header, is_file)]
    yield called(_NAMED, headers)
    yield [header for header in filled if mostly(header, is_address)]
    yield called(_VAGUE, headers)


def _names(rows: list[Row], header: str) -> Iterator[str]:
    for row in rows:
        if len(row.cells[header]) < 10_000:
            yield from names_in(row, header, lambda _: False)[:1]
