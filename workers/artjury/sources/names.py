"""Which of some files a person means by a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from artjury.pictures.endings import ENDINGS
from artjury_contracts.failures import BadItem

Item = TypeVar("Item")

_FULL_PATH = re.compile(r"[\\/~]|[A-Za-z]:|\.\.[\\/]")
_DEEPEST = 64


class _File(NamedTuple):
    path: str
    depth: int


def _parts(path: str) -> tuple[str, ...]:
    """macOS writes accents and spaces of its own, and only Linux minds the case."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFKC", path).casefold())[-_DEEPEST:]
    return tuple(" ".join(part.split()) for part in parts if part not in ("", "."))


class NameIndex(Generic[Item]):
    """A name may differ in case, and may leave out the ending or the first folders."""

    def __init__(self, files: Iterable[tuple[str, Item]]) -> None:
        """Each file's path, from the folder that was given or dropped, and what stands for it."""
        self._by_tail: dict[tuple[str, ...], list[tuple[_File, Item]]] = defaultdict(list)
        for path, item in files:
            *folders, name = _parts(path) or ("",)
            stem, dot, ending = name.rpartition(".")
            for last in [name, stem] if dot + ending in ENDINGS else [name]:
                for start in range(len(folders) + 1):
                    self._by_tail[*folders[start:], last].append((_File(path, len(folders)), item))

    def find(self, name: str) -> Item:
        """Raises `BadItem` if no file, or more than one, goes by this name."""
        found = self._found(name)
        if not found:
            raise BadItem(f"there is no file named {name[:300]}")
        if len(found) > 1:
            both = " or ".join(file.path for file, _ in found[:2])
            raise BadItem(f"{name} could be {both}: give its folder and ending too")
        return found[0][1]

    def matches(self, name: str) -> list[Item]:
        return [item for _, item in self._found(name)]

    def _found(self, name: str) -> list[tuple[_File, Item]]:
        # pandas writes the id 12 as 12.0 once its column has a gap.
        whole = re.fullmatch(r"([0-9]+)[.,]0", name)
        return self._by_path(name) or (self._by_path(whole[1]) if whole else [])

    def _by_path(self, name: str) -> list[tuple[_File, Item]]:
        parts = _parts(name)
        if found := self._by_tail.get(parts):
            return found
        # A name may have more folders than are known, if none that is known says otherwise.
        # A full path comes from another computer, where the given folder had another name.
        spare = 1 if _FULL_PATH.match(name) else 0
        for start in range(1, len(parts)):
            tail = parts[start:]
            candidates = self._by_tail.get(tail, [])
            if found := [one for one in candidates if one[0].depth < len(tail) + spare]:
                return found
        return []
