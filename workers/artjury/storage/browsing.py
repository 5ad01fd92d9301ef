"""Reading many evaluations: pages, streams, counts, and where a work stands in its style."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar, get_args

from pydantic import BaseModel, Field

from artjury.storage.listing import (
    MAX_PAGE,
    Query,
    Score,
    listing_of,
    score_in,
    score_key,
    score_of,
)
from artjury.storage.ranks import Standing, standing
from artjury.storage.store import Store, Tally
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import ServiceDown
from artjury_contracts.styles import Style

T = TypeVar("T")

_LARGE = 2000
_KEPT_SECONDS = 10


class Page(BaseModel):
    items: list[Evaluation]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")


async def page_of(store: Store, query: Query) -> Page:
    found = await store.find(query.model_copy(update={"limit": query.limit + 1}))
    items = found[: query.limit]
    more = len(found) > len(items)
    return Page(items=items, next=listing_of(items[-1])[query.key] if more else None)


async def every(store: Store, query: Query, most: int | None = None) -> AsyncIterator[Evaluation]:
    """All that match, or the first `most`, with one page in memory at a time."""
    after: str | None = query.after
    while after is not None and most != 0:
        limit = min(most or MAX_PAGE, MAX_PAGE)
        page = await page_of(store, query.model_copy(update={"after": after, "limit": limit}))
        for evaluation in page.items:
            yield evaluation
        after, most = page.next, most and most - len(page.items)


class _Cached(Generic[T]):
    def __init__(self, read: Callable[[], Awaitable[T]]) -> None:
        self._read = read
        self._kept: T | None = None
        self._read_at = 0.0
        self._renewing: asyncio.Task[T] | None = None

    async def fresh(self) -> T:
        self._kept = await self._read()
        self._read_at = time.monotonic()
        return self._kept

    async def kept(self) -> T:
        """The last reading. If that is old, another is made for whoever asks next."""
        if self._kept is None:
            return await self.fresh()
        old = time.monotonic() - self._read_at > _KEPT_SECONDS
        if old and (self._renewing is None or self._renewing.done()):
            self._renewing = asyncio.create_task(self.fresh())
            # An outage reaches the user through the page's own query.
            self._renewing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._kept


class CachedCounts:
    """Figures that take a whole index to read. In a large store, no page waits for them."""

    def __init__(self, store: Store) -> None:
        self._large = False
        self._tally = _Cached(store.tally)
        self._rankings = {
            (style, score): _Cached(partial(store.ranking, style, score))
            for style in Style
            for score in get_args(Score)
        }

    async def warm(self) -> None:
        with suppress(ServiceDown):
            await self.tally()
            for ranking in self._rankings.values() if self._large else ():
                await ranking.kept()

    async def tally(self) -> list[Tally]:
        tally = await self._reading(self._tally)
        self._large = sum(group.works for group in tally) > _LARGE
        return tally

    async def standings(self, work: Evaluation) -> dict[Score, Standing]:
        standings = {}
        for score in get_args(Score):
            if work.style and work.style.label and (value := score_of(work, score)) is not None:
                ranking = await self._reading(self._rankings[work.style.label, score])
                self._large |= len(ranking) > _LARGE
                standings[score] = standing(ranking, score_in(score_key(value)))
        return standings

    async def _reading(self, figure: _Cached[T]) -> T:
        return await (figure.kept() if self._large else figure.fresh())
