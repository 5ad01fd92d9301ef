"""From what was typed on the command line to uploads, with every file and row accounted for."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from artjury.display.terminal import printable
from artjury.sources import catalogue
from artjury.sources.folders import (
    absolute,
    is_file,
    is_folder,
    is_hidden,
    is_meant_as_picture,
    walk,
)
from artjury.sources.places import is_address, upload_at
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style
from artjury_contracts.upload import Upload

Say = Callable[[str], None]


def _say_on_stderr(notice: str) -> None:
    print(printable(notice).replace("\n", " "), file=sys.stderr)


def gather(
    sources: Sequence[str],
    *,
    style: Style | None = None,
    category: Category | None = None,
    say: Say = _say_on_stderr,
) -> list[Upload]:
    """Each picture once, in input order. One that a catalogue names comes at its row.

    `style` and `category` apply where no row gives one. `say` hears of what is left out.
    Raises `BadItem` if a catalogue cannot be read, or if there is nothing to evaluate.
    """
    places = list(dict.fromkeys(map(_place, sources)))
    paths = [place for place in places if isinstance(place, Path)]
    others = [path for path in paths if not _is_catalogue(path)]
    rows = {
        path: catalogue.read_catalogue(path, others, say) for path in paths if _is_catalogue(path)
    }
    uploads: list[Upload] = []
    taken = {upload.id for listed in rows.values() for upload in listed}
    for place in places:
        if isinstance(place, Path) and place in rows:
            uploads += rows[place]
            continue
        for upload in _uploads(place, set(rows), say):
            if upload.id not in taken:
                taken.add(upload.id)
                uploads.append(upload)
    if not uploads:
        raise BadItem(f"No pictures were found in {', '.join(sources)}")
    return list(_told_apart([_with_defaults(upload, style, category) for upload in uploads], say))


def _place(source: str) -> Path | str:
    if is_address(source):
        return source
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's own raises on `~draft.jpg`.
    return path.resolve() if is_folder(path) else absolute(path)


def _is_catalogue(path: Path) -> bool:
    return path.suffix.lower() in catalogue.ENDINGS and not is_folder(path)


def _uploads(place: Path | str, catalogues: set[Path], say: Say) -> Iterator[Upload]:
    if isinstance(place, str) or is_file(place):
        yield upload_at(str(place))
    elif is_folder(place):
        yield from _pictures_in(place, catalogues, say)
    else:
        yield upload_at(str(place), "there is no such file or folder")


def _pictures_in(folder: Path, catalogues: set[Path], say: Say) -> Iterator[Upload]:
    hidden = []
    for path in walk(folder):
        if is_hidden(path):
            hidden.append(path.name)
        elif is_meant_as_picture(path):
            yield upload_at(str(path))
        elif not os.access(path, os.R_OK):
            yield upload_at(str(path), "it cannot be opened")
        elif not _is_catalogue(path):
            say(f"Left out {path}: it is not a picture.")
        elif path not in catalogues:
            say(f"Left out {path}: to use it as a catalogue, name it beside the folder.")
    if hidden:
        say(f"Left out {len(hidden)} hidden or system file(s) in {folder}, such as {hidden[0]}.")


def _with_defaults(upload: Upload, style: Style | None, category: Category | None) -> Upload:
    chosen = {"style": upload.style or style, "category": upload.category or category}
    return upload.model_copy(update=chosen)


def _told_apart(uploads: list[Upload], say: Say) -> Iterator[Upload]:
    """Two rows may name one picture. Under one id, the second would replace the first."""
    times: Counter[str] = Counter()
    for upload in uploads:
        times[upload.id] += 1
        if times[upload.id] > 1:
            say(f"More than one row names {upload.image}. Each row is kept.")
            upload = upload.model_copy(update={"id": f"{upload.id}-{times[upload.id]}"})
        yield upload
