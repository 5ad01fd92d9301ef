"""What a folder holds, and which of its files a catalogue means by a name."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePath

from artjury.pictures.endings import ENDINGS
from artjury.pictures.formats import format_of
from artjury.sources.names import NameIndex

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}
# A title may begin with an ellipsis. Office's lock files begin with ~$.
_HIDDEN = re.compile(r"\.(?!\.\.)|~\$")

# Path's own raise for a name that is too long, or in a folder that is closed to the user.
is_file, is_folder = os.path.isfile, os.path.isdir


def absolute(path: Path) -> Path:
    """One spelling for each file. A link to a file is a work of its own, under its own name."""
    return Path(os.path.realpath(path.parent)) / path.name


def is_hidden(path: PurePath) -> bool:
    return bool(_HIDDEN.match(path.name)) or path.name.lower() in _SYSTEM_NAMES


def walk(folder: Path, seen: set[str] | None = None) -> Iterator[Path]:
    """Its files in order of name, and as single entries the hidden and unreadable folders."""
    seen = set() if seen is None else seen
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        children = sorted(os.scandir(real), key=lambda child: child.name)
    except OSError:
        yield Path(real)
        return
    for child in children:
        path = Path(child.path)
        if is_folder(path) and not is_hidden(path):
            yield from walk(path, seen)
        else:
            yield path


def is_meant_as_picture(path: Path) -> bool:
    """A damaged picture counts by its ending, and one that was misnamed by its content."""
    if path.suffix.lower() in ENDINGS:
        return True
    if not is_file(path):
        return False
    try:
        with path.open("rb") as file:
            return format_of(file.read(16)) is not None
    except OSError:
        return False


class Finder:
    """Finds a name beside the catalogue, or anywhere among the other sources."""

    def __init__(self, beside: Path, others: list[Path]) -> None:
        self._roots = [beside, *(other for other in others if is_folder(other))]
        self._searched = others or [beside]

    def find(self, name: str) -> Path:
        """Raises `BadItem` if no file, or more than one, goes by this name."""
        return self._at(name) or self._index_with(name).find(name)

    def matches(self, name: str) -> list[Path]:
        return [path] if (path := self._at(name)) else self._index_with(name).matches(name)

    def _index_with(self, name: str) -> NameIndex[Path]:
        return self._given if self._given.matches(name) else self._neighbours

    def _at(self, name: str) -> Path | None:
        paths = (root / spelling for root in self._roots for spelling in _spellings(name))
        return next((absolute(path) for path in paths if is_file(path)), None)

    @cached_property
    def _given(self) -> NameIndex[Path]:
        return index_pictures(self._searched)

    @cached_property
    def _neighbours(self) -> NameIndex[Path]:
        return index_pictures(filter(is_file, self._roots[0].glob("*")))


def _spellings(name: str) -> Iterable[str]:
    return dict.fromkeys([name, name.replace("\\", "/")])


def index_pictures(sources: Iterable[Path]) -> NameIndex[Path]:
    """The pictures among these files and folders, each from the folder that it was given in."""
    paths: dict[Path, str] = {}
    for source in sources:
        for path in walk(source) if is_folder(source) else [source]:
            if not is_hidden(path) and is_meant_as_picture(path):
                depth = max(len(path.parts) - len(source.parts), 1)
                paths.setdefault(path, "/".join(path.parts[-depth - 1 :]))
    return NameIndex((name, path) for path, name in paths.items())
