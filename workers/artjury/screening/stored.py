"""The stored works that have a fingerprint, as one process knows them."""

from typing import NamedTuple

from artjury.screening.fingerprint import head_of
from artjury.screening.index import CodeIndex
from artjury.storage.feed import Feed
from artjury.storage.store import Store
from artjury_contracts.upload import Sending, sent_at


class Known(NamedTuple):
    """Sorts an original before its copies.

    That is by the time of entry. Within one second that says little, since Kafka keeps no order
    across a batch, and there the larger file comes first.
    """

    second: int
    smallness: int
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
                    (code, size), since = head_of(features.fingerprint), summary.since
                    work = Known(int(sent_at(since)), -size, since, id, summary.picture)
                    if summary.changed < reached and work != self.known.get(id):
                        late.add(id)
                    self._reached = max(self._reached, summary.changed)
                    self.known[id] = work
                    self._index.put(id, code)
                elif self.known.pop(id, None):
                    self._index.discard(id)
        return late

    def near(self, id: str, count: int, most_bits: int) -> list[Known]:
        return [self.known[other] for other in self._index.near(id, count, most_bits)]
