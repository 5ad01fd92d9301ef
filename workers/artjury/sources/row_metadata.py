"""What a catalogue's row says about one of its pictures."""

import re
from collections.abc import Iterator

from pydantic_core import to_json

from artjury.sources.notices import Say
from artjury.sources.picture_columns import numbered
from artjury.sources.places import is_address
from artjury.sources.rows import Row
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import MAX_METADATA_BYTES

# With room for the name of the picture's folder.
_MAX_BYTES = MAX_METADATA_BYTES - 512
_OF_ONE_WORK = re.compile("title|medium|style|category|year|price|size|dimensions|description")


def metadata_of(row: Row, columns: list[str], own: str, say: Say) -> dict[str, str]:
    """`columns` hold the row's pictures, and `own` holds this one."""
    return _fitted(dict(_cells(row, columns, own)), row.place, say)


def _cells(row: Row, columns: list[str], own: str) -> Iterator[tuple[str, str]]:
    """Beside `Image 2`, `Title 2` is the title, and `Title` or `Title 1` is another work's."""
    stems = (
        {numbered(header)[0] for header in row.cells if numbered(header)[1]} if columns[1:] else ()
    )
    for header, text in row.cells.items():
        link = row.links.get(header, "")
        if header in columns or not (text := text or (link if is_address(link) else "")):
            continue
        if stems and (stem := numbered(header)[0]) in stems and _OF_ONE_WORK.search(stem):
            if (numbered(header)[1] or 1) != (numbered(own)[1] or 1):
                continue
            header = " ".join(re.sub(r"[#._(]*\d+\)?", " ", header, count=1).split())
        yield header, text


def _fitted(metadata: dict[str, str], place: str, say: Say) -> dict[str, str]:
    """A work is not lost for one very long cell."""
    while (excess := len(to_json(metadata)) - _MAX_BYTES) > 0:
        header = max(metadata, key=lambda name: len(metadata[name]))
        if len(cell := metadata[header].encode()) < 1000:
            raise BadItem(f"{place}: its cells hold over {_MAX_BYTES:,} bytes in all")
        metadata[header] = cell[: max(len(cell) - excess, 999)].decode(errors="ignore")
        say(f"{place}: {header} is cut to its first {len(metadata[header]):,} characters.")
    return metadata
