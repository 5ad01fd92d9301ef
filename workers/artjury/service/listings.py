"""Works as they are shown and sent: with their ranks, the jury's figures and their feedback."""

from collections.abc import AsyncIterator, Sequence

from artjury.display.captions import artist_of
from artjury.evidence.feedback import feedback_for
from artjury.service.juries import Juries
from artjury.service.jury_queries import collections_of, narrowed, resolved
from artjury.service.mark_export import comments_in
from artjury.storage import browsing
from artjury.storage.browser import Browser
from artjury.storage.browsing import Page
from artjury.storage.collections import read_collection
from artjury.storage.counts import Counts
from artjury.storage.listing import MAX_PAGE, Query
from artjury.storage.store import Store
from artjury.storage.terms import cell_key
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import Audience

_SCORES = ("aansps", "aeki", "mark", "predicted")


class Listings:
    """The pages, the API and the exports all read here, so that they agree."""

    def __init__(self, store: Store, browser: Browser, juries: Juries) -> None:
        self._store = store
        self._browser = browser
        self._juries = juries

    @classmethod
    def of(cls, store: Store) -> "Listings":
        return cls(store, Browser(store), Juries(store))

    async def one(self, id: str) -> Evaluation | None:
        stored = await self._store.evaluations([id])
        works = await self._completed(list(stored.values()))
        return works[0] if works else None

    async def page(self, query: Query) -> Page:
        page = await browsing.page_of(self._store, *await resolved(self._juries, query))
        return page.model_copy(update={"items": await self._completed(page.items)})

    async def every(
        self, query: Query, most: int | None = None, audience: Audience | None = None
    ) -> AsyncIterator[Evaluation]:
        """All that match, or the first `most`. `audience` overrides each work's own."""
        audiences: dict[str, Audience] = {}
        ranked = self._browser.with_ranks(self._stored(query, most))
        async for work in self._juries.attach_each(ranked):
            yield _addressed(work, audience or await self._audience_of(work, audiences))

    async def completed(self, works: Sequence[Evaluation]) -> AsyncIterator[Evaluation]:
        """These very works in their order, as a file shows them."""
        for start in range(0, len(works), MAX_PAGE):
            for work in await self._completed(works[start : start + MAX_PAGE]):
                yield work

    async def ids(self, query: Query) -> list[str]:
        """Of all that match, in no order."""
        return await self._store.ids(await narrowed(self._juries, query))

    async def comments(self, query: Query) -> dict[str, list[str]]:
        names = await collections_of(self._juries, query)
        found = [await comments_in(self._store, name) for name in names]
        return {id: comments for one in found for id, comments in one.items()}

    async def counts(self, query: Query) -> Counts:
        return await self._browser.counts(await narrowed(self._juries, query))

    async def collections(self) -> list[str]:
        return [collection.name for collection, _ in await self._browser.collections()]

    async def is_judged(self, collection: str | None) -> bool:
        return collection is not None and await self._juries.has_marks(collection)

    async def to_send(self, query: Query, most: int | None) -> tuple[Query, int]:
        """What a file holds of a selection, and how many works its shortlist leaves out.

        A search for an artist's whole name means that artist, not all whose names begin so.
        """
        if name := cell_key(query.search):
            async for work in self._stored(query, None):
                if cell_key(artist_of(work)) == name:
                    where = (*query.where, f"artist={artist_of(work)}")
                    query = query.model_copy(update={"where": where})
                    break
        asks_for_them = query.flag or query.eligible is False or query.ranked is not None
        if most is None or query.sort not in _SCORES or asks_for_them:
            return query, 0
        apart = await self.counts(query.model_copy(update={"ranked": False}))
        return query.model_copy(update={"ranked": True}), apart.total

    async def _stored(self, query: Query, most: int | None) -> AsyncIterator[Evaluation]:
        query, order = await resolved(self._juries, query)
        async for work in browsing.every(self._store, query, most, order):
            yield work

    async def _completed(self, works: Sequence[Evaluation]) -> list[Evaluation]:
        audiences: dict[str, Audience] = {}
        ranked = await self._juries.attach(await self._browser.ranked(works))
        return [_addressed(work, await self._audience_of(work, audiences)) for work in ranked]

    async def _audience_of(self, work: Evaluation, known: dict[str, Audience]) -> Audience:
        if work.collection not in known:
            known[work.collection] = (await read_collection(self._store, work.collection)).audience
        return work.audience or known[work.collection]


def _addressed(work: Evaluation, audience: Audience) -> Evaluation:
    """The collection's audience may have changed since the evaluation. A person's words stay."""
    feedback = work.feedback
    if feedback and feedback.audience != audience and "feedback" not in work.edited:
        feedback = feedback_for(work, audience)
    return work.model_copy(update={"audience": audience, "feedback": feedback})
