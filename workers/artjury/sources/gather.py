"""From what was typed on the command line to uploads, with every file and row accounted for."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from artjury.pictures.endings import ENDINGS, UNREAD_ENDINGS
from artjury.sources.archives import is_archive
from artjury.sources.catalogue import Entry, is_catalogue, read_entries
from artjury.sources.folders import (
    Finder,
    absolute,
    index_pictures,
    is_file,
    is_folder,
    is_hidden,
    is_meant_as_picture,
    walk,
)
from artjury.sources.names import NameIndex
from artjury.sources.notices import Say, say_on_stderr
from artjury.sources.places import is_address, told_apart, upload_at
from artjury.sources.unpacked import Unpacked
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.styles import Style
from artjury_contracts.upload import DEFAULT_COLLECTION, Audience, Lane, Upload


def gather(
    sources: Sequence[str],
    *,
    collection: str = DEFAULT_COLLECTION,
    audience: Audience | None = None,
    lane: Lane = "live",
    style: Style | None = None,
    category: Category | None = None,
    encoding: str | None = None,
    file_column: str | None = None,
    say: Say = say_on_stderr,
) -> list[Upload]:
    """Each picture once, in input order. One that a catalogue names comes at its row.

    `style` and `category` apply where no row gives one. `say` hears of what is left out.
    Raises `BadItem` if a catalogue cannot be read, or if there is nothing to evaluate.
    """
    typed = list(dict.fromkeys(map(_place, sources)))
    zips = Unpacked(encoding, say)
    places = list(dict.fromkeys(one for place in typed for one in zips.expand(place)))
    paths = [place for place in places if isinstance(place, Path)]
    others = [path for path in paths if not _is_catalogue(path)]
    read = partial(_rows, encoding=encoding, file_column=file_column, say=zips.say)
    rows = {path: read(path, Finder(path.parent, others)) for path in paths if _is_catalogue(path)}
    # What lies in a ZIP cannot be named beside it, so its catalogues are used unasked.
    for folder in [] if rows else zips.folders_of(typed):
        for path in filter(_is_catalogue, walk(folder)):
            places.insert(places.index(folder), path)
            try:
                rows[path] = read(path, index_pictures([folder]))
            except BadItem as error:
                rows[path] = []
                say(f"Left out {error}")
    uploads = list(map(zips.shown, _in_order(places, rows, zips)))
    if not uploads:
        raise BadItem(f"No pictures were found in {', '.join(sources)}")
    common = {"audience": audience, "lane": lane}
    return [
        upload.model_copy(
            update=common
            | {"style": upload.style or style, "category": upload.category or category}
        )
        for upload in told_apart(uploads, collection, say)
    ]


def _place(source: str) -> Path | str:
    if is_address(source):
        return source
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's own raises on `~draft.jpg`.
    return path.resolve() if is_folder(path) else absolute(path)


def _is_catalogue(path: Path) -> bool:
    return is_catalogue(path.name) and not is_folder(path)


def _rows(
    path: Path,
    known: Finder | NameIndex[Path],
    encoding: str | None,
    file_column: str | None,
    say: Say,
) -> list[Upload]:
    entries = read_entries(path, encoding=encoding, file_column=file_column, known=known, say=say)
    return [_row(entry, path.parent, known) for entry in entries]


def _row(entry: Entry, folder: Path, known: Finder | NameIndex[Path]) -> Upload:
    try:
        upload = upload_at(entry.name if is_address(entry.name) else str(known.find(entry.name)))
    except BadItem as error:
        # Under the id that its picture will have, so that adding the file repairs the record.
        upload = upload_at(str(folder / (entry.name or entry.place)), describe(error))
    problem = entry.problem or upload.problem
    picture = Path(upload.image)
    apart = picture.is_absolute() and picture.parent != folder and not upload.problem
    metadata = (_folder_of(picture) if apart else {}) | entry.metadata
    given = {"metadata": metadata, "style": entry.style, "category": entry.category}
    return upload.model_copy(update=given | {"problem": problem and f"{entry.place}: {problem}"})


def _folder_of(picture: Path) -> dict[str, str]:
    return {"folder": picture.parent.name.encode(errors="replace").decode()}


def _in_order(
    places: list[Path | str], rows: dict[Path, list[Upload]], zips: Unpacked
) -> Iterator[Upload]:
    taken = {upload.id for listed in rows.values() for upload in listed}
    for place in places:
        if isinstance(place, Path) and place in rows:
            yield from rows[place]
            continue
        for upload in _uploads(place, rows, zips):
            if upload.id not in taken:
                taken.add(upload.id)
                yield upload


def _uploads(place: Path | str, catalogues: Collection[Path], zips: Unpacked) -> Iterator[Upload]:
    if isinstance(place, str):
        yield upload_at(place)
    elif is_file(place):
        yield upload_at(str(place), zips.problems.get(place))
    elif is_folder(place):
        yield from _pictures_in(place, {*catalogues, *zips.tried}, zips.say)
    else:
        yield upload_at(str(place), "there is no such file or folder")


def _pictures_in(folder: Path, used: Collection[Path], say: Say) -> Iterator[Upload]:
    system_files = []
    for path in walk(folder):
        if is_hidden(path):
            if is_folder(path) or (path.suffix.lower() in ENDINGS and path.name[:2] != "._"):
                say(f"Left out {path}: it is hidden.")
            else:
                system_files.append(path.name)
        elif is_meant_as_picture(path):
            yield upload_at(str(path)).model_copy(update={"metadata": _folder_of(path)})
        elif not os.access(path, os.R_OK):
            yield upload_at(str(path), "it cannot be opened")
        elif path not in used:
            say(f"Left out {path}: {why_left_out(path)}.")
    if system_files:
        count, first = len(system_files), system_files[0]
        say(f"Left out {count} hidden or system file(s) in {folder}, such as {first}.")


def why_left_out(path: Path) -> str:
    if _is_catalogue(path):
        return "to use it as a catalogue, name it beside the folder"
    if is_archive(path):
        return "a ZIP inside a ZIP is not unpacked"
    if path.suffix.lower() in UNREAD_ENDINGS:
        return "it is not a picture that can be read, so export it as JPEG, PNG or TIFF"
    return "it is not a picture"
