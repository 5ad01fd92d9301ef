"""The store: one interface, kept by SQLite and by MongoDB.

Every write is a compare-and-swap on a revision, so the rules of what may replace what are
written once, above the store. Revision 0 means that nothing is stored yet.
"""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from artjury.storage.listing import Query
from artjury.storage.summary import Summary
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import Sending

SETTLES_IN = 6.0
"""Seconds after which every write that began before a change has shown."""


class Note(NamedTuple):
    """A small JSON document, such as a cached answer, a collection or a mark."""

    key: str
    value: dict[str, Any]
    revision: int = 0
    group: str | None = None
    work: str | None = None
    """With a rendition: the note goes when that work lets go of that picture."""
    rendition: str | None = None
    """The note goes when the picture is erased."""


class KeyValue(NamedTuple):
    value: dict[str, Any]
    revision: int


class Features(NamedTuple):
    """What a picture is compared by. The vector is little-endian float16."""

    model: str
    vector: bytes
    fingerprint: str | None = None


class Claim(NamedTuple):
    """A sending needs this picture, though its work may not say so yet."""

    rendition: str
    id: str
    sending: Sending


class KeyValueStore(Protocol):
    async def read_value(self, key: str) -> KeyValue:
        """An absent note is empty, at revision 0."""

    async def swap_value(self, key: str, note: KeyValue, rendition: str | None = None) -> bool:
        """Write the value if the stored revision is still `note.revision`, and add 1 to that."""


class Store(KeyValueStore, Protocol):
    """Every method may raise `ServiceDown`. The first use migrates an older store."""

    slack: int
    """How far behind the last change an earlier one may still come to light."""

    async def works(self, ids: Collection[str]) -> dict[str, Work]:
        """Deleted ones too."""

    async def works_with(self, terms: Collection[str]) -> list[Work]:
        """Those that have any of these exact terms, deleted ones too."""

    async def has_term(self, term: str) -> bool: ...

    async def save(self, works: Sequence[Work]) -> set[str]:
        """Write each work whose stored revision is still its own. Returns the other ids."""

    async def find(self, query: Query) -> list[Evaluation]:
        """One page, walking from `query.start`."""

    async def ids(self, query: Query) -> list[str]:
        """Of all that match, in no order."""

    def scan(self, query: Query) -> AsyncIterator[list[Summary]]:
        """All that match, in no order."""

    def changes(self, after: int) -> AsyncIterator[list[Summary]]:
        """The works that were written since, deleted ones too, in the order of their writes."""

    async def last_change(self) -> int: ...

    async def features(
        self, renditions: Collection[str], *, vectors: bool = True
    ) -> dict[str, Features]: ...

    async def put_features(self, features: Mapping[str, Features]) -> None: ...

    async def claims(self, rendition: str) -> list[Claim]: ...

    async def put_claims(self, claims: Collection[Claim]) -> None: ...

    async def delete_claims(self, claims: Collection[Claim]) -> None: ...

    async def read_notes(self, keys: Collection[str]) -> dict[str, Note]: ...

    async def list_notes(self, group: str) -> list[Note]: ...

    async def swap_notes(self, notes: Sequence[Note]) -> set[str]:
        """Write each note whose stored revision is still its own. Returns the other keys."""

    async def delete_notes(self, keys: Collection[str]) -> None: ...

    async def forget(self, rendition: str, work: str | None = None) -> None:
        """Delete a picture's features and notes, or only one work's notes on it."""

    async def ping(self) -> None:
        """Raises if the store cannot be written, or a newer version has taken it over."""

    async def close(self) -> None: ...

    async def evaluations(self, ids: Collection[str]) -> dict[str, Evaluation]:
        return {id: work.shown for id, work in (await self.works(ids)).items() if work.shown}

    async def read_value(self, key: str) -> KeyValue:
        note = (await self.read_notes([key])).get(key)
        return KeyValue(note.value, note.revision) if note else KeyValue({}, 0)

    async def swap_value(self, key: str, note: KeyValue, rendition: str | None = None) -> bool:
        return not await self.swap_notes([Note(key, *note, rendition=rendition)])
