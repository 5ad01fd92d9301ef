"""The transport with no broker: each reader's backlog waits in SQLite, and only a window of it
is in memory. So a slow stage holds up no other, and work survives a restart."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from artjury.runtime.batching import Batcher
from artjury.runtime.codec import MAX_RECORD_BYTES, lane_of_upload
from artjury.runtime.embedded.queue import Queue
from artjury.runtime.embedded.subscription import EmbeddedSubscription
from artjury.runtime.lanes import in_lane
from artjury.runtime.transport import DEAD_LETTER_READER, Outgoing, Pause, Record, Subscription
from artjury.runtime.waits import current_pauses
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane, Sending


class EmbeddedTransport:
    """Unless `durable`, the queue is this process's own and ends with it."""

    max_record_bytes = 2 * MAX_RECORD_BYTES

    def __init__(self, path: Path, readers: Mapping[str, Topic], *, durable: bool) -> None:
        self._queue = Queue(path, durable=durable)
        self._readers: dict[Topic, list[str]] = defaultdict(list)
        for reader, topic in {**readers, DEAD_LETTER_READER: Topic.DEAD_LETTERS}.items():
            self._readers[topic].append(reader)
        self._arrivals: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        # With a transaction for each call, live work would wait behind hundreds of a backfill's.
        self._batched = Batcher("queue", self._publish_together, 256)

    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        return await self._batched(records)

    async def _publish_together(self, calls: list[Sequence[Outgoing]]) -> list[list[Sending]]:
        routed = [(record, self._readers_of(record)) for records in calls for record in records]
        stamps = iter(await self._queue.append(routed))
        for reader in {reader for _, readers in routed for reader in readers}:
            self._arrivals[reader].set()
        return [[next(stamps) for _ in records] for records in calls]

    def _readers_of(self, record: Outgoing) -> list[str]:
        lane = lane_of_upload(record.value) if record.topic is Topic.UPLOADS else record.lane
        readers = self._readers[record.topic]
        return [in_lane(reader, lane) for reader in readers] if record.topic.has_lanes else readers

    @asynccontextmanager
    async def subscribe(
        self, reader: str, topic: Topic, slots: int, lane: Lane = "live"
    ) -> AsyncIterator[Subscription]:
        arrival = self._arrivals[in_lane(reader, lane)]
        subscription = EmbeddedSubscription(self._queue, reader, lane, slots, arrival)
        try:
            async with asyncio.TaskGroup() as tasks:
                fetching = tasks.create_task(subscription.fetch())
                yield subscription
                fetching.cancel()
        finally:
            await subscription.commit()

    async def backlog(
        self, reader: str, topic: Topic, *, consume: bool
    ) -> AsyncIterator[list[Record]]:
        end = await self._queue.end()
        page = await self._queue.read(reader, after=0, limit=100)
        while page := [record for record in page if record.receipt <= end]:
            yield page
            if consume:
                await self._queue.delete([record.receipt for record in page])
            page = await self._queue.read(reader, after=page[-1].receipt, limit=100)

    async def pauses(self) -> list[Pause]:
        return current_pauses()

    async def ping(self) -> None:
        await self._queue.append([])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._queue.close()
