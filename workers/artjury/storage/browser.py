"""Figures that take many works to make: counts, ranks and the sizes of collections."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Generic, Protocol, TypeVar

from artjury.storage.collections import saved_collections
from artjury.storage.counts import Counts, Tally
from artjury.storage.listing import Query
from artjury.storage.ranks import Rankings
from artjury.storage.store import SETTLES_IN, Store
from artjury.storage.summary import Summary, summary_of
from artjury_contracts.collection import Collection
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import ServiceDown

LARGE = 2000
"""No page waits for figures over more works than this: it gets the last, and they are renewed."""

_MOST_KEPT = {"counts": 32, "ranks": 512, "sizes": 1}
_REST = 5
"""Renewals take at most one part in so many of the time."""
_NOT_FOR_STORES = Query().model_dump(
    include={"sort", "after", "before", "limit", "marked", "min_mark", "min_predicted"}
)


class _Figure(Protocol):
    def add(self, works: Iterable[Summary]) -> None: ...


F = TypeVar("F", bound=_Figure)


class _Sizes(Counter[str]):
    def add(self, works: Iterable[Summary]) -> None:
        self.update(work.collection for work in works)


class _Cached(Generic[F]):
    def __init__(self, store: Store, query: Query, make: Callable[[], F]) -> None:
        self._store, self._query, self._make = store, query, make
        self._figure: F | None = None
        self._works = self._change = 0
        self._trusted_until = self._rested_at = 0.0
        self._renewing: asyncio.Task[F] | None = None

    async def read(self, change: int, *, fresh: bool) -> F:
        now = time.monotonic()
        if self._figure is not None:
            if change == self._change and now < self._trusted_until:
                return self._figure
            if self._works > LARGE and not fresh:
                if now >= self._rested_at:
                    self._renewal(change)
                return self._figure
        figure = await asyncio.shield(self._renewal(change))
        # One that was under way may have begun before this change.
        return figure if self._change >= change else await self.read(change, fresh=fresh)

    def _renewal(self, change: int) -> asyncio.Task[F]:
        if self._renewing is None or self._renewing.done():
            self._renewing = asyncio.create_task(self._renew(change))
            # An outage reaches the user through the page's own query.
            self._renewing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._renewing

    async def _renew(self, change: int) -> F:
        started, figure, works = time.monotonic(), self._make(), 0
        async for page in self._store.scan(self._query):
            figure.add(page)
            works += len(page)
        # A write that was slow to show takes a second reading to find.
        settled = not self._store.slack or (self._figure is not None and change == self._change)
        self._trusted_until = math.inf if settled else started + SETTLES_IN
        self._figure, self._works, self._change = figure, works, change
        self._rested_at = started + _REST * (time.monotonic() - started)
        return figure


class Browser:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[str, dict[Query, _Cached[Any]]] = defaultdict(dict)

    async def counts(self, query: Query) -> Counts:
        change, everything = await self._store.last_change(), Query(collection=query.collection)
        tally = await self._read("counts", everything, Tally, change)
        applied = tally.remainder(query).model_copy(update=_NOT_FOR_STORES)
        if applied != everything and not tally.knows(applied):
            tally.learn(applied, await self._store.ids(applied))
        return tally.counts(query, applied)

    async def ranked(self, works: Sequence[Evaluation]) -> list[Evaluation]:
        change = await self._store.last_change()
        names = {work.collection for work in works}
        rankings = {name: await self._rankings(name, change, fresh=False) for name in names}
        return [_ranked(work, rankings[work.collection]) for work in works]

    async def with_ranks(self, works: AsyncIterable[Evaluation]) -> AsyncIterator[Evaluation]:
        """For a file: these wait for the ranks of this moment, however large the collection."""
        change, rankings = await self._store.last_change(), {}
        async for work in works:
            if (name := work.collection) not in rankings:
                rankings[name] = await self._rankings(name, change, fresh=True)
            yield _ranked(work, rankings[name])

    async def collections(self) -> list[tuple[Collection, int]]:
        sizes = await self._read("sizes", Query(), _Sizes, await self._store.last_change())
        saved = {one.name: one for one in await saved_collections(self._store)}
        names = sorted(saved.keys() | sizes.keys(), key=lambda name: (name.casefold(), name))
        return [(saved.get(name) or Collection(name=name), sizes[name]) for name in names]

    async def warm(self) -> None:
        with suppress(ServiceDown):
            collections = await self.collections()
            change = await self._store.last_change()
            for name in [one.name for one, works in collections if works > LARGE]:
                await self._rankings(name, change, fresh=False)
                await self.counts(Query(collection=name))
            await self.counts(Query())

    async def _rankings(self, collection: str, change: int, *, fresh: bool) -> Rankings:
        return await self._read("ranks", Query(collection=collection), Rankings, change, fresh)

    async def _read(
        self, kind: str, query: Query, make: Callable[[], F], change: int, fresh: bool = False
    ) -> F:
        kept = self._kept[kind]
        cached: _Cached[F] = kept.pop(query) if query in kept else _Cached(self._store, query, make)
        kept[query] = cached
        if len(kept) > _MOST_KEPT[kind]:
            del kept[next(iter(kept))]
        return await cached.read(change, fresh=fresh)


def _ranked(work: Evaluation, rankings: Rankings) -> Evaluation:
    return work.model_copy(update={"ranks": rankings.of(summary_of(work))})
