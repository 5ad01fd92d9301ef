"""The store: one interface, kept by SQLite and by MongoDB.

Every write is a compare-and-swap on a revision, so the rules of what may replace what are
written once, above the store. Revision 0 means that nothing is stored yet.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from artjury.storage.listing import Query, Score
from artjury_contracts.evaluation import Evaluation, Status
from artjury_contracts.styles import Style
from artjury_contracts.upload import Sending


class Tombstone(NamedTuple):
    """What is left of a deleted evaluation. It beats every sending up to its own."""

    sending: Sending


class Entry(NamedTuple):
    record: Evaluation | Tombstone
    revision: int


class KeyValue(NamedTuple):
    value: dict[str, Any]
    revision: int


class Tally(NamedTuple):
    style: Style | None
    status: Status
    works: int


class KeyValueStore(Protocol):
    """Small JSON documents that all workers share, such as cached answers and the spend."""

    async def read_value(self, key: str) -> KeyValue:
        """An absent note is empty, at revision 0."""

    async def swap_value(self, key: str, note: KeyValue, rendition: str | None = None) -> bool:
        """Write the value if the stored revision is still `note.revision`, and add 1 to that.

        A note that names a rendition is deleted with it.
        """


class Store(KeyValueStore, Protocol):
    async def read(self, ids: Collection[str]) -> dict[str, Entry]: ...

    async def swap(self, entries: Mapping[str, Entry]) -> set[str]:
        """Write each record whose stored revision is still the entry's. Returns the other ids."""

    async def find(self, query: Query) -> list[Evaluation]:
        """One page, in a time that does not grow with the store."""

    async def tally(self) -> list[Tally]:
        """How many works there are of each style and status. It reads a whole index."""

    async def ranking(self, style: Style, score: Score) -> list[float]:
        """That score of each work of the style that has one, lowest first, to four decimals."""

    async def uses(self, rendition: str) -> bool:
        """Whether any evaluation is of this rendition."""

    async def forget(self, rendition: str) -> None:
        """Delete the notes that name this rendition."""

    async def ping(self) -> None:
        """Raises `ServiceDown` if the store cannot be written, as every method does."""

    async def close(self) -> None: ...
