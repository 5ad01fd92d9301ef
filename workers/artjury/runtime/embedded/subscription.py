"""One reader's window on the queue."""

import asyncio
import time
from contextlib import suppress

import structlog

from artjury.runtime import metrics
from artjury.runtime.embedded.queue import Queue
from artjury.runtime.inbox import Inbox
from artjury.runtime.lanes import in_lane
from artjury.runtime.transport import Record
from artjury.runtime.waits import waiting
from artjury_contracts.failures import ServiceDown, describe
from artjury_contracts.upload import Lane, sent_at

_PATIENCE = 1.0
_STUCK_AFTER = 300

log = structlog.get_logger()


class EmbeddedSubscription:
    def __init__(
        self, queue: Queue, reader: str, lane: Lane, slots: int, arrival: asyncio.Event
    ) -> None:
        self._queue = queue
        self._reader = in_lane(reader, lane)
        self._labels = reader, lane
        self._arrival = arrival
        self._inbox = Inbox[Record](slots)
        self._finished: list[int] = []
        self._position = 0
        self._turned = self._measured = time.monotonic()

    async def take(self) -> Record | None:
        return await self._inbox.take()

    def finish(self, record: Record) -> None:
        self._finished.append(record.receipt)

    def stop(self) -> None:
        self._inbox.close()

    def stuck(self) -> bool:
        return time.monotonic() - self._turned > _STUCK_AFTER

    async def fetch(self) -> None:
        while True:
            self._turned = time.monotonic()
            try:
                await self._fetch_page()
                if self._turned - self._measured >= _PATIENCE:
                    await self.commit()
                    await self._measure()
            except ServiceDown as error:
                log.warning("cannot use the queue", cause=describe(error))
                with waiting(describe(error), paused=True):
                    await asyncio.sleep(5 * _PATIENCE)

    async def _fetch_page(self) -> None:
        if room := await self._inbox.room(_PATIENCE):
            self._arrival.clear()
            if page := await self._queue.read(self._reader, self._position, room):
                self._position = page[-1].receipt
                self._inbox.fill(page)
            if len(page) < room:
                # The timeout finds what another process wrote, such as replayed dead letters.
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PATIENCE):
                        await self._arrival.wait()

    async def commit(self) -> None:
        if finished := self._finished[:]:
            await self._queue.delete(finished)
            del self._finished[: len(finished)]

    async def _measure(self) -> None:
        metrics.LAG.labels(*self._labels).set(await self._queue.count(self._reader))
        oldest = await self._queue.read(self._reader, after=0, limit=1)
        age = time.time() - sent_at(oldest[0].stamp) if oldest else 0
        metrics.OLDEST.labels(*self._labels).set(age)
        self._measured = time.monotonic()
