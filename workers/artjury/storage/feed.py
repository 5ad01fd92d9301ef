"""Keeps an index in memory up with the store, whichever process writes to it."""

import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from artjury.storage.listing import Query
from artjury.storage.store import SETTLES_IN, Features, Store
from artjury.storage.summary import Summary

_LOOK_BACK_EVERY = 1.0


class Change(NamedTuple):
    id: str
    summary: Summary | None
    """None if the work was deleted, or is not in the collection."""
    features: Features | None


class Feed:
    """For one caller at a time. A change may come twice.

    Of two writes to MongoDB at the same moment, the one with the earlier place may show later.
    So while writes are recent, the feed looks back for such a one every second.
    """

    def __init__(
        self, store: Store, collection: str | None = None, *, vectors: bool = True
    ) -> None:
        self._store = store
        self._collection = collection
        self._vectors = vectors
        self._position: int | None = None
        self._checked = 0
        self._seen: dict[str, int] = {}
        self._moved_at = self._checked_at = 0.0

    async def catch_up(self) -> AsyncIterator[list[Change]]:
        """Everything at the first call, and from then on what has changed."""
        now, slack = time.monotonic(), self._store.slack
        if self._position is None:
            position, look_back = await self._store.last_change(), True
            pages = self._store.scan(Query(collection=self._collection))
        else:
            position = self._position
            unsettled = slack > 0 and self._checked_at < self._moved_at + SETTLES_IN
            look_back = unsettled and now - self._checked_at >= _LOOK_BACK_EVERY
            pages = self._store.changes(max(self._checked - slack, 0) if look_back else position)
        reached = position
        async for page in pages:
            if new := [one for one in page if self._seen.get(one.id) != one.changed]:
                yield await self._with_features(new)
                self._seen |= {one.id: one.changed for one in new if one.changed > position - slack}
                if self._position is not None:
                    reached = max(reached, page[-1].changed)
        if reached != self._position:
            self._position, self._moved_at = reached, time.monotonic()
        if look_back or not slack:
            self._checked, self._checked_at = reached, now
            self._seen = {id: at for id, at in self._seen.items() if at > reached - slack}

    async def _with_features(self, works: list[Summary]) -> list[Change]:
        ours = {
            one.id: one
            for one in works
            if one.status != "deleted" and self._collection in (None, one.collection)
        }
        scored = {one.picture for one in ours.values() if one.picture and one.total is not None}
        features = await self._store.features(scored, vectors=self._vectors) if scored else {}
        return [
            Change(one.id, one, features.get(one.picture or ""))
            if one.id in ours
            else Change(one.id, None, None)
            for one in works
        ]
