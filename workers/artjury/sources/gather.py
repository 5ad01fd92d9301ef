"""From what was typed on the command line to entries, with every file and row accounted for."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from artjury.failures import BadItem
from artjury.sources import catalogue
from artjury.sources.entry import Entry, entry_at, is_address
from artjury.sources.folders import absolute, is_hidden, is_meant_as_picture, walk
from artjury_contracts.categories import Category
from artjury_contracts.styles import Style

Say = Callable[[str], None]


def _say_on_stderr(notice: str) -> None:
    print("".join(c if c.isprintable() else "?" for c in notice), file=sys.stderr)


def gather(
    sources: Sequence[str],
    *,
    style: Style | None = None,
    category: Category | None = None,
    say: Say = _say_on_stderr,
) -> list[Entry]:
    """Each picture once, in input order. One that a catalogue names comes at its row.

    `style` and `category` apply where no row gives one. `say` hears of what is left out.
    Raises `BadItem` if a catalogue cannot be read, or if there is nothing to evaluate.
    """
    places = list(dict.fromkeys(map(_place, sources)))
    paths = [place for place in places if isinstance(place, Path)]
    others = [path for path in paths if not _is_catalogue(path)]
    rows = {
        path: list(catalogue.read_catalogue(path, others, say))
        for path in paths
        if _is_catalogue(path)
    }
    entries: list[Entry] = []
    taken = {entry.upload.id for listed in rows.values() for entry in listed}
    for place in places:
        if isinstance(place, Path) and place in rows:
            entries += rows[place]
            continue
        for entry in _entries(place, set(rows), say):
            if entry.upload.id not in taken:
                taken.add(entry.upload.id)
                entries.append(entry)
    if not entries:
        raise BadItem(f"No pictures were found in {', '.join(sources)}")
    return list(_told_apart([_with_defaults(entry, style, category) for entry in entries], say))


def _place(source: str) -> Path | str:
    if is_address(source):
        return source
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's own raises on `~draft.jpg`.
    return path.resolve() if path.is_dir() else absolute(path)


def _is_catalogue(path: Path) -> bool:
    return path.suffix.lower() in catalogue.ENDINGS and not path.is_dir()


def _entries(place: Path | str, catalogues: set[Path], say: Say) -> Iterator[Entry]:
    if isinstance(place, str) or place.is_file():
        yield entry_at(str(place))
    elif place.is_dir():
        yield from _pictures_in(place, catalogues, say)
    else:
        yield entry_at(str(place), "there is no such file or folder")


def _pictures_in(folder: Path, catalogues: set[Path], say: Say) -> Iterator[Entry]:
    hidden = []
    for path in walk(folder):
        if is_hidden(path):
            hidden.append(path.name)
        elif is_meant_as_picture(path):
            yield entry_at(str(path))
        elif not os.access(path, os.R_OK):
            yield entry_at(str(path), "it cannot be opened")
        elif not _is_catalogue(path):
            say(f"Left out {path}: it is not a picture.")
        elif path not in catalogues:
            say(f"Left out {path}: to use it as a catalogue, name it beside the folder.")
    if hidden:
        say(f"Left out {len(hidden)} hidden or system file(s) in {folder}, such as {hidden[0]}.")


def _with_defaults(entry: Entry, style: Style | None, category: Category | None) -> Entry:
    chosen = {"style": entry.upload.style or style, "category": entry.upload.category or category}
    return entry._replace(upload=entry.upload.model_copy(update=chosen))


def _told_apart(entries: list[Entry], say: Say) -> Iterator[Entry]:
    """Two rows may name one picture. Under one id, the second would replace the first."""
    times: Counter[str] = Counter()
    for upload, problem in entries:
        times[upload.id] += 1
        if times[upload.id] > 1:
            say(f"More than one row names {upload.image}. Each row is kept.")
            upload = upload.model_copy(update={"id": f"{upload.id}-{times[upload.id]}"})
        yield Entry(upload, problem)
