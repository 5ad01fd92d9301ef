"""Reading many evaluations: pages, streams, counts, and where a work stands in its style."""

import asyncio
import time
from bisect import bisect
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, Field

from artjury.storage.listing import MAX_PAGE, Query, Score, listing_of, score_key, score_of
from artjury.storage.store import Store, Tally
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Style

T = TypeVar("T")

_QUICK_TO_READ = 500
_KEPT_SECONDS = 10


class Page(BaseModel):
    items: list[Evaluation]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")


class Standing(NamedTuple):
    """Among the scored works of one style. Equal scores share a rank, and count half each."""

    percentile: float
    rank: int
    among: int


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


class _Recent(Generic[T]):
    """A figure over few works is read each time. Over many, it is kept, and renewed meanwhile."""

    def __init__(self, read: Callable[[], Awaitable[T]], works_in: Callable[[T], int]) -> None:
        self._read = read
        self._works_in = works_in
        self._kept: T | None = None
        self._asked = 0.0
        self._renewing: asyncio.Task[T] | None = None

    async def get(self) -> T:
        age = time.monotonic() - self._asked
        if self._kept is None or age > 6 * _KEPT_SECONDS:
            return await self._renew()
        if age > _KEPT_SECONDS and (self._renewing is None or self._renewing.done()):
            self._renewing = asyncio.create_task(self._renew())
            # An outage reaches the user through the page's own query.
            self._renewing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._kept

    async def _renew(self) -> T:
        value = await self._read()
        self._kept = value if self._works_in(value) > _QUICK_TO_READ else None
        self._asked = time.monotonic()
        return value


class Census:
    """Figures that take a whole index to read. In a large store they are up to a minute old."""

    def __init__(self, store: Store) -> None:
        self._tally = _Recent(store.tally, lambda groups: sum(group.works for group in groups))
        self._rankings = {
            (style, score): _Recent(partial(store.ranking, style, score), len)
            for style in Style
            for score in get_args(Score)
        }

    async def tally(self) -> list[Tally]:
        return await self._tally.get()

    async def standings(self, work: Evaluation) -> dict[Score, Standing]:
        standings = {}
        for score in get_args(Score):
            if work.style and work.style.label and (value := score_of(work, score)) is not None:
                keys = await self._rankings[work.style.label, score].get()
                standings[score] = _standing(keys, score_key(value))
        return standings


def _standing(keys: Sequence[str], score: str) -> Standing:
    below, up_to = bisect(keys, score), bisect(keys, score + "~")
    # A ranking that was kept may not have this work yet.
    equal = max(up_to - below, 1)
    above = len(keys) - up_to
    among = below + equal + above
    return Standing(100 * (below + equal / 2) / among, above + 1, among)
