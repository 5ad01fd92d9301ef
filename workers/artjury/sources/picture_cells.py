"""The pictures that one cell names."""

import re
from collections.abc import Callable

from artjury.pictures.endings import ENDINGS
from artjury.sources.places import is_address
from artjury.sources.rows import NOT_GIVEN, Row
from artjury.sources.sheets.links import UNRESOLVED

Exists = Callable[[str], bool]
"""Whether there is a picture of this name."""

_ENDING = rf"\.(?:{'|'.join(sorted(ending[1:] for ending in ENDINGS))})"
PICTURE_ENDING = re.compile(rf"\w{_ENDING}\b", re.IGNORECASE)
"""A file's name anywhere in a text."""
_HAS_ENDING = re.compile(rf"{_ENDING}(?:$|[?#])", re.IGNORECASE)
# Airtable writes each attachment as `name (address)`.
_ATTACHMENT = re.compile(r" \((https?://[^\s()]+)\)(?=,|$)")
_BEFORE_ADDRESS = re.compile(r"(?<![\s,;])[\s,;]++(?=(?:https?|s3)://)", re.IGNORECASE)
_AFTER_ENDING = re.compile(rf"({_ENDING})(?:\s*+[,;&+]\s*+|\s++(?:and |/ )?)", re.IGNORECASE)


def has_picture_ending(name: str) -> bool:
    return bool(_HAS_ENDING.search(name))


def pictures_named(row: Row, *names: str) -> str:
    """Where the cell's link leads if it has one, else its text."""
    text, link = row.text(*names), row.links.get(row.column(*names) or "", UNRESOLVED)
    return text if link == UNRESOLVED else link


def names_in(row: Row, header: str, exists: Exists) -> list[str]:
    """A label is no name, so a link that cannot be worked out gives `UNRESOLVED`."""
    text, link = row.cells[header], row.links.get(header)
    if link == UNRESOLVED and is_address(text):
        return _split(text, exists)
    if link:
        # A spreadsheet links a cell of several addresses to the first, or to all as one.
        several = _split(text, exists) if is_address(text) else []
        return several if len(several) > 1 else [link]
    return _split(text, exists)


def _split(text: str, exists: Exists) -> list[str]:
    if text.lower() in NOT_GIVEN or text.startswith("=DISPIMG("):
        return []
    if not re.search(r"[\s,;|&+]", text) or (not is_address(text) and exists(text)):
        return [text]
    if attachments := _ATTACHMENT.findall(text):
        return attachments
    if text.startswith("[") and (listed := re.findall(r"""["']([^"']+)["'][,\]]""", text)):
        return listed
    pieces = [piece.strip(" ,;") for piece in re.split(r"[\n|]", _BEFORE_ADDRESS.sub("\n", text))]
    return list(dict.fromkeys(name for piece in pieces if piece for name in _listed(piece, exists)))


def _listed(text: str, exists: Exists) -> list[str]:
    """A comma or a space may belong to a name, so it parts only what are names on both sides."""

    def is_name(piece: str) -> bool:
        return has_picture_ending(piece) or exists(piece)

    names = _AFTER_ENDING.sub("\\1\n", text).split("\n")
    if len(names) > 1 and all(map(is_name, names)):
        return names
    names = [name.strip() for name in re.split("[,;]", text)]
    several = len(names) > 1 and not is_address(text) and not has_picture_ending(text)
    return names if several and any(map(exists, names)) else [text]
