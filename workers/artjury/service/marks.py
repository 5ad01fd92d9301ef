"""Marks in the store: one note for each juror and picture of a work, which goes with the work."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, NamedTuple
from unicodedata import normalize

from pydantic import StringConstraints

from artjury.jury.scale import Scale
from artjury.service.notes import change_note
from artjury.storage.store import Note, Store

ORGANISER = "organiser"
"""The juror of a mark that names none."""
LONGEST_COMMENT = 2000
JurorName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Comment = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_COMMENT)]

# A reader that is further behind than this many marks reads them all again.
_JOURNAL = 200


class Mark(NamedTuple):
    work: str
    picture: str
    juror: str
    value: float | None
    """None is an abstention."""
    scale: Scale
    """As it was given. A later change of the collection's scale converts it, and loses nothing."""
    comment: str = ""
    time: float = 0


class Saved(NamedTuple):
    new: int
    changed: int
    unchanged: int


def juror_key(name: str) -> str:
    """Anna in a table is the anna who has a link."""
    return " ".join(normalize("NFKC", name).casefold().split())


async def save_marks(store: Store, collection: str, marks: Sequence[Mark]) -> Saved:
    """Each replaces its juror's mark of that picture. Of two in one call, the later counts."""
    given = {_key(collection, mark): mark for mark in marks}
    stored = await store.read_notes(given)
    same = {
        key for key in stored if _mark(stored[key])._replace(time=given[key].time) == given[key]
    }
    saved = Saved(len(given) - len(stored), len(stored) - len(same), len(same))
    waiting = given.keys() - same
    while waiting:
        notes = [_note(collection, key, given[key], stored.get(key)) for key in waiting]
        waiting = await store.swap_notes(notes)
        stored = await store.read_notes(waiting)
    # A work that was deleted meanwhile has taken its other marks with it, but not these.
    alive = await store.evaluations({mark.work for mark in marks})
    await store.delete_notes([key for key, mark in given.items() if mark.work not in alive])
    # The unchanged too: the try that stored them may have died before it told anyone.
    await _announce(store, collection, list(given))
    return saved


async def remove_marks(store: Store, collection: str, marks: Iterable[Mark]) -> None:
    keys = [_key(collection, mark) for mark in marks]
    await store.delete_notes(keys)
    await _announce(store, collection, keys)


async def read_marks(store: Store, collection: str) -> list[Mark]:
    """Those of pictures that have since been replaced, too."""
    return [_mark(note) for note in await store.list_notes(_group(collection))]


class MarkFeed:
    """A collection's marks in memory. Catching up reads only those that any process changed."""

    def __init__(self, store: Store, collection: str) -> None:
        self._store, self._collection = store, collection
        self._revision = 0
        self.marks: dict[str, Mark] = {}
        self.version = 0
        """It rises whenever `marks` may have changed."""

    async def catch_up(self) -> None:
        key = _group(self._collection)
        journal = (await self._store.read_notes([key])).get(key) or Note(key, {"changes": []})
        behind = journal.revision - self._revision
        if 0 < behind <= len(journal.value["changes"]):
            await self._read([key for keys in journal.value["changes"][-behind:] for key in keys])
        elif behind:
            self.marks = {note.key: _mark(note) for note in await self._store.list_notes(key)}
        self._revision = journal.revision
        self.version += bool(behind)

    async def check(self, works: Collection[str]) -> None:
        """Read these works' marks again. A deletion removes them, and tells no journal."""
        await self._read([key for key, mark in self.marks.items() if mark.work in works])

    async def _read(self, keys: list[str]) -> None:
        found = await self._store.read_notes(keys)
        self.version += bool(keys)
        for key in keys:
            self.marks.pop(key, None)
        self.marks.update((key, _mark(note)) for key, note in found.items())


async def _announce(store: Store, collection: str, keys: list[str]) -> None:
    """The journal has the keys of each of its last revisions."""

    def added(journal: dict[str, Any]) -> dict[str, Any]:
        changes = [*journal.get("changes", []), keys]
        while sum(map(len, changes)) > _JOURNAL:
            del changes[0]
        return {"changes": changes}

    if keys:
        await change_note(store, _group(collection), added)


def _group(collection: str) -> str:
    return f"marks/{collection}"


def _key(collection: str, mark: Mark) -> str:
    named = json.dumps([collection, mark.work, mark.picture, juror_key(mark.juror)])
    return f"mark/{hashlib.sha256(named.encode()).hexdigest()[:32]}"


def _note(collection: str, key: str, mark: Mark, stored: Note | None) -> Note:
    value = mark._asdict() | {"scale": list(mark.scale)}
    revision = stored.revision if stored else 0
    return Note(key, value, revision, _group(collection), mark.work, mark.picture)


def _mark(note: Note) -> Mark:
    return Mark(**note.value)._replace(scale=tuple(note.value["scale"]))
