"""Each collection's jury, in memory. Nothing that is learnt is stored, so nothing goes stale:
whoever asks first catches up with the store, and fits again if a work or a mark has changed."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from typing import NamedTuple

from artjury.jury.findings import explained
from artjury.jury.report import Report
from artjury.jury.scale import Scale, convert
from artjury.jury.verdict import Given, Verdict
from artjury.jury.works import Work, Works
from artjury.service.marks import Mark, MarkFeed, juror_key
from artjury.storage.collections import read_collection
from artjury.storage.feed import Change, Feed
from artjury.storage.listing import MAX_PAGE
from artjury.storage.store import Store
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.jury import Jury

# About 500 MB. Past it, the collections that were used longest ago are dropped.
_MOST_WORKS = 150_000


class Snapshot(NamedTuple):
    works: Mapping[str, Work]
    """Those that have a picture."""
    marks: Sequence[Mark]
    """Of the eligible works' present pictures, abstentions too."""
    scale: Scale


class Juries:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._juries: dict[str, _Jury] = {}

    async def snapshot(self, collection: str) -> Snapshot:
        return await self._jury(collection).snapshot()

    async def verdict(self, collection: str, patience: float | None = None) -> Verdict:
        """If a new fit takes longer than `patience` seconds, the last one will do."""
        return await self._jury(collection).verdict(patience)

    async def report(self, collection: str) -> Report:
        return await self._jury(collection).report()

    async def has_marks(self, collection: str) -> bool:
        return await self._jury(collection).has_marks()

    async def of(self, collection: str) -> Verdict | None:
        """None until the collection has marks. Until then, its embeddings are not read."""
        if not await self.has_marks(collection):
            return None
        verdict = await self.verdict(collection)
        return verdict if verdict.marked else None

    async def attach_each(self, works: AsyncIterable[Evaluation]) -> AsyncIterator[Evaluation]:
        batch: list[Evaluation] = []
        async for work in works:
            batch.append(work)
            if len(batch) == MAX_PAGE:
                for one in await self.attach(batch):
                    yield one
                batch = []
        for one in await self.attach(batch):
            yield one

    async def attach(self, works: Sequence[Evaluation]) -> list[Evaluation]:
        """The same works, with `jury`."""
        ids = defaultdict(list)
        figures: dict[str, Jury] = {}
        for work in works:
            ids[work.collection].append(work.id)
        for collection in ids:
            if verdict := await self.of(collection):
                figures |= await asyncio.to_thread(verdict.figures, ids[collection])
        return [
            work.model_copy(update={"jury": figures[work.id]}) if work.id in figures else work
            for work in works
        ]

    def _jury(self, collection: str) -> "_Jury":
        jury = self._juries.pop(collection, None) or _Jury(self.store, collection)
        while self._juries and sum(map(len, [jury, *self._juries.values()])) > _MOST_WORKS:
            del self._juries[next(iter(self._juries))]
        self._juries[collection] = jury
        return jury


class _Jury:
    def __init__(self, store: Store, collection: str) -> None:
        self._store, self._collection = store, collection
        self._feed, self._marks = Feed(store, collection), MarkFeed(store, collection)
        self._works: dict[str, Work] = {}
        self._changed: set[str] = set()
        self._snapshot = Snapshot({}, [], (0, 0))
        self._marks_seen = -1
        self._fitted: tuple[Snapshot, Verdict] | None = None
        self._reported: tuple[Verdict, Report] | None = None
        self._reading, self._fitting = asyncio.Lock(), asyncio.Lock()

    def __len__(self) -> int:
        """Never 0, so that names that were only asked for cannot pile up."""
        return 100 + len(self._works)

    async def has_marks(self) -> bool:
        async with self._reading:
            await self._marks.catch_up()
            return bool(self._marks.marks)

    async def snapshot(self) -> Snapshot:
        async with self._reading:
            async for changes in self._feed.catch_up():
                self._note(changes)
            if self._changed:
                await self._marks.check(self._changed)
            await self._marks.catch_up()
            scale = (await read_collection(self._store, self._collection)).scale
            works, marks, _ = before = self._snapshot
            if self._changed and self._works != works:
                works = dict(self._works)
            if works is not before.works or self._marks_seen != self._marks.version:
                marks = [m for _, m in sorted(self._marks.marks.items()) if _counts(m, works)]
            self._changed, self._marks_seen = set(), self._marks.version
            if works is not before.works or marks != before.marks or scale != before.scale:
                self._snapshot = Snapshot(works, marks, scale)
            return self._snapshot

    async def verdict(self, patience: float | None) -> Verdict:
        # A task of its own, so that a request that is given up does not throw the fit away.
        fit = asyncio.create_task(self._fit())
        fit.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([fit], timeout=patience if self._fitted else None)
        return fit.result() if fit.done() or not self._fitted else self._fitted[1]

    async def report(self) -> Report:
        verdict = await self.verdict(None)
        if not self._reported or self._reported[0] is not verdict:
            self._reported = verdict, await asyncio.to_thread(explained, verdict)
        return self._reported[1]

    async def _fit(self) -> Verdict:
        async with self._fitting:
            snapshot, last = await self.snapshot(), self._fitted
            if not last or last[0] is not snapshot:
                works = last[1].works if last else None
                last = self._fitted = snapshot, await asyncio.to_thread(_fit, snapshot, works)
            return last[1]

    def _note(self, changes: list[Change]) -> None:
        for id, summary, features in changes:
            self._changed.add(id)
            if summary and summary.picture:
                embedding = (features.model, features.vector) if features else ()
                self._works[id] = Work(
                    summary.picture, summary.apart, summary.total, summary.checkpoint, *embedding
                )
            else:
                self._works.pop(id, None)


def _counts(mark: Mark, works: Mapping[str, Work]) -> bool:
    work = works.get(mark.work)
    return bool(work and work.picture == mark.picture and work.eligible)


def _fit(snapshot: Snapshot, works: Works | None) -> Verdict:
    names = {juror_key(mark.juror): mark.juror for mark in snapshot.marks}
    given = [
        Given(m.work, names[juror_key(m.juror)], convert(m.value, m.scale, snapshot.scale))
        for m in snapshot.marks
        if m.value is not None
    ]
    if not works or works.by_id is not snapshot.works:
        works = Works(snapshot.works, earlier=works)
    return Verdict(works, given, snapshot.scale)
