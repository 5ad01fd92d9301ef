"""The stored works that have a fingerprint, as one process knows them."""

from typing import NamedTuple

from artjury.screening.fingerprint import code_in
from artjury.screening.index import CodeIndex
from artjury.storage.feed import Feed
from artjury.storage.store import Store
from artjury_contracts.upload import Sending


class Known(NamedTuple):
    """Sorts from the first entered to the last."""

    since: Sending
    id: str
    picture: str


class StoredCodes:
    """Not for concurrent calls of `catch_up`."""

    def __init__(self, store: Store) -> None:
        self._feed = Feed(store, vectors=False)
        self._index = CodeIndex()
        self._reached = 0
        self.known: dict[str, Known] = {}

    async def catch_up(self) -> set[str]:
        """Takes in what any process has written. Returns the works that came out of turn.

        MongoDB may show a write after a later one, and a search in between has then missed it.
        """
        reached, late = self._reached, set()
        async for changes in self._feed.catch_up():
            for id, summary, features in changes:
                if summary and summary.picture and features and features.fingerprint:
                    work = Known(summary.since, id, summary.picture)
                    if summary.changed < reached and work != self.known.get(id):
                        late.add(id)
                    self._reached = max(self._reached, summary.changed)
                    self.known[id] = work
                    self._index.put(id, code_in(features.fingerprint))
                elif self.known.pop(id, None):
                    self._index.discard(id)
        return late

    def near(self, id: str, count: int, most_bits: int) -> list[Known]:
        return [self.known[other] for other in self._index.near(id, count, most_bits)]
