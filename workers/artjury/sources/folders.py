"""What a folder holds, and which of its files a catalogue means by a name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

from artjury.pictures.formats import ENDINGS, format_of
from artjury_contracts.failures import BadItem

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}

# Path's own raise for a name that is too long, or in a folder that is closed to the user.
is_file, is_folder = os.path.isfile, os.path.isdir


def absolute(path: Path) -> Path:
    """One spelling for each file. A link to a file is a work of its own, under its own name."""
    return Path(os.path.realpath(path.parent)) / path.name


def is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_NAMES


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


def _folded(parts: Iterable[str]) -> tuple[str, ...]:
    """macOS writes accents and spaces of its own, and only Linux minds the case."""
    return tuple(" ".join(unicodedata.normalize("NFKC", part).casefold().split()) for part in parts)


class Finder:
    """Finds a name beside the catalogue, or anywhere among the other sources."""

    def __init__(self, beside: Path, others: list[Path]) -> None:
        self._roots = [beside, *(other for other in others if is_folder(other))]
        self._searched = others or [beside]

    def find(self, name: str) -> Path:
        """Raises `BadItem` if no file, or more than one, goes by this name."""
        for root in self._roots:
            if is_file(root / name):
                return absolute(root / name)
        matches = self._matches(PureWindowsPath(name))
        if not matches:
            raise BadItem(f"there is no file named {name}")
        if len(matches) > 1:
            both = " or ".join(map(str, matches[:2]))
            raise BadItem(f"{name} could be {both}: give its folder and ending too")
        return matches[0]

    def _matches(self, written: PureWindowsPath) -> list[Path]:
        parts = _folded(written.parts)
        if not written.anchor:
            return list(self._by_tail.get(parts, ()))
        # A full path from another computer: the nearest folders may have been copied with it.
        for start in range(1, len(parts)):
            for path, depth in self._by_tail.get(parts[start:], {}).items():
                if depth <= len(parts) - start:
                    return [path]
        return []

    @cached_property
    def _by_tail(self) -> dict[tuple[str, ...], dict[Path, int]]:
        """Each file and its depth, under every tail of its path, with and without its ending."""
        index: dict[tuple[str, ...], dict[Path, int]] = defaultdict(dict)
        for source in self._searched:
            for path in walk(source) if is_folder(source) else [source]:
                if is_hidden(path) or not is_meant_as_picture(path):
                    continue
                depth = max(len(path.parts) - len(source.parts), 1)
                *folders, name, stem = _folded([*path.parts[-depth - 1 :], path.stem])
                for start in range(len(folders) + 1):
                    index[*folders[start:], name][path] = depth
                    index[*folders[start:], stem][path] = depth
        return index
