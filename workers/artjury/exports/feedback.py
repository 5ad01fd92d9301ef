"""One HTML file for each entrant, which holds that entrant's works and nobody else's."""

import os
import re
import unicodedata
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from artjury.display.captions import file_name
from artjury.exports.page import BOXES, Contents, cells_in, closing, opening, sheet
from artjury.exports.thumbnails import with_copies
from artjury.storage.images import ImageStore
from artjury.storage.terms import cell_key
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]+')
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\s*(\.|$))", re.IGNORECASE)
_MAX_NAME_BYTES = 100


@dataclass
class Written:
    files: list[Path] = field(default_factory=list)
    works: int = 0
    left_out: list[str] = field(default_factory=list)
    """Each work that is in no file, with the cause."""


async def write_feedback(
    folder: Path, works: AsyncIterable[Evaluation], images: ImageStore, by: str, contents: Contents
) -> Written:
    """No file appears before all are whole. Namesakes in two collections get a file each."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".artjury-", dir=folder) as scratch:
            written = await _write(Path(scratch), works, images, by, contents)
            written.files = [draft.replace(folder / draft.name) for draft in written.files]
    except OSError as error:
        raise Misconfigured(f"{folder} cannot be written: {error.strerror}") from error
    return written


def pack(written: Written, archive: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as packed:
        for path in written.files:
            packed.write(path, path.name)
        if written.left_out:
            packed.writestr("Left out.txt", os.linesep.join(written.left_out) + os.linesep)


async def _write(
    folder: Path, works: AsyncIterable[Evaluation], images: ImageStore, by: str, contents: Contents
) -> Written:
    written = Written()
    paths: dict[tuple[str, str], Path] = {}
    taken: set[str] = set()
    async for work, copies in with_copies(_sendable(works, by, written), images, *BOXES):
        written.works += 1
        html = sheet(work, written.works, copies, contents)
        for key, entrant in _entrants(work, by).items():
            if (path := paths.get((work.collection, key))) is None:
                name = next(n for n in _names(entrant, work.collection) if _folded(n) not in taken)
                taken.add(_folded(name))
                path = paths[work.collection, key] = folder / f"{name}.html"
                _append(path, opening("Feedback"))
            _append(path, html)
    for path in paths.values():
        _append(path, closing())
    written.files = list(paths.values())
    return written


async def _sendable(
    works: AsyncIterable[Evaluation], by: str, written: Written
) -> AsyncIterator[Evaluation]:
    """The others are noted as left out, before any picture of theirs is read."""
    async for work in works:
        if not _entrants(work, by):
            written.left_out.append(f"{file_name(work)}: it has no {by}")
        elif not (work.feedback or work.aansps or work.aeki):
            written.left_out.append(f"{file_name(work)}: it has not been evaluated")
        else:
            yield work


def _entrants(work: Evaluation, by: str) -> dict[str, str]:
    return {cell_key(cell): cell for cell in cells_in(work, by)}


def _append(path: Path, html: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(html)


def _names(entrant: str, collection: str) -> Iterator[str]:
    name = _safe(entrant)
    yield name
    yield f"{name} ({_safe(collection)})"
    for number in count(2):
        yield f"{name} ({_safe(collection)}, {number})"


def _safe(text: str) -> str:
    """A name that is one visible file on Linux, macOS and Windows."""
    plain = _UNSAFE.sub("_", unicodedata.normalize("NFC", " ".join(text.split())))
    name = plain.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _RESERVED_ON_WINDOWS.match(name) else name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
