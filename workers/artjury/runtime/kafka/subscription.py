"""One stage's Kafka consumer: many records in flight per partition, and safe commits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from artjury.runtime import metrics
from artjury.runtime.codec import lane_of_upload
from artjury.runtime.inbox import Inbox
from artjury.runtime.kafka.offsets import Offsets
from artjury.runtime.kafka.records import to_record
from artjury.runtime.transport import Record
from artjury_contracts.failures import describe
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane

DRAIN_SECONDS = 5
"""How long a rebalance waits for work in flight. The whole group stands still meanwhile."""
_POLL_SECONDS = 0.5
_COMMIT_SECONDS = 1
_REQUEST_SECONDS = 5

log = structlog.get_logger()


class Reading(NamedTuple):
    reader: str
    topic: Topic
    lane: Lane
    clock_changed_at: int | None

    def skips(self, record: ConsumerRecord) -> bool:
        return self.topic is Topic.UPLOADS and lane_of_upload(record.value) != self.lane


class KafkaSubscription(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, consumer: AIOKafkaConsumer, reading: Reading, slots: int, stuck_after: float
    ) -> None:
        self._consumer = consumer
        self._reading = reading
        self._labels = reading.reader, reading.lane
        self._stuck_after = stuck_after
        self._inbox = Inbox[ConsumerRecord](slots)
        self._partitions: dict[int, Offsets] = defaultdict(Offsets)
        self._in_flight = 0
        self._drained = asyncio.Event()
        self._polled = time.monotonic()

    async def take(self) -> Record | None:
        while record := await self._inbox.take():
            offsets = self._partitions[record.partition]
            if offsets.rewritten(record.offset, record.timestamp):
                offsets = self._partitions[record.partition] = Offsets()
            if not offsets.begin(record.offset, record.timestamp):
                continue
            if self._reading.skips(record):
                offsets.finish(record.offset)
                continue
            self._in_flight += 1
            return to_record(record, (offsets, record.offset), self._reading.clock_changed_at)
        return None

    def finish(self, record: Record) -> None:
        offsets, offset = record.receipt
        offsets.finish(offset)
        self._in_flight -= 1
        if not self._in_flight:
            self._drained.set()

    def stop(self) -> None:
        self._inbox.close()

    def stuck(self) -> bool:
        return time.monotonic() - self._polled > self._stuck_after

    async def poll(self) -> None:
        """Polls while full too, with every partition paused, to stay in the group."""
        while True:
            room = await self._inbox.room(_POLL_SECONDS)
            if room:
                self._consumer.resume(*self._consumer.paused())
            else:
                self._consumer.pause(*self._consumer.assignment())
            try:
                fetched = await self._consumer.getmany(
                    timeout_ms=_POLL_SECONDS * 1000 if room else 0, max_records=room or 1
                )
            except KafkaError as error:
                log.error("cannot read from Kafka", cause=describe(error))
                await asyncio.sleep(1)
                continue
            self._polled = time.monotonic()
            for *records, last in filter(None, fetched.values()):
                # The last goes in whatever its lane, so that the offset moves past the skipped.
                self._inbox.fill([*filterfalse(self._reading.skips, records), last])

    async def keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            await self.commit()

    async def commit(self) -> None:
        due = {
            partition: (offsets, offset)
            for partition in self._consumer.assignment()
            if (offset := (offsets := self._partitions[partition.partition]).committable())
        }
        if not due:
            return
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                await self._consumer.commit({at: offset for at, (_, offset) in due.items()})
        except (KafkaError, TimeoutError) as error:
            log.info("a commit failed and will be made again", cause=describe(error))
        else:
            for offsets, offset in due.values():
                offsets.committed(offset)

    async def keep_measuring(self) -> None:
        """Asks the broker, since a paused consumer does not learn how its partitions grow."""
        while True:
            await asyncio.sleep(1)
            times = [record.timestamp for record in self._inbox.items]
            times += [at for each in self._partitions.values() for at in each.in_flight.values()]
            metrics.OLDEST.labels(*self._labels).set(
                time.time() - min(times) / 1000 if times else 0
            )
            # `position` asserts that the partition is still assigned.
            with suppress(KafkaError, TimeoutError, AssertionError):
                async with asyncio.timeout(_REQUEST_SECONDS):
                    ends = await self._consumer.end_offsets(list(self._consumer.assignment()))
                    unread = [end - await self._consumer.position(at) for at, end in ends.items()]
                taken = len(self._inbox.items) + self._in_flight
                metrics.LAG.labels(*self._labels).set(sum(max(0, n) for n in unread) + taken)

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._inbox.items.clear()
        if self._in_flight:
            self._drained.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(DRAIN_SECONDS):
                    await self._drained.wait()
        await self.commit()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        for offsets in self._partitions.values():
            offsets.revoke()
        metrics.REBALANCES.labels(*self._labels).inc()
        log.info(
            "assigned", lane=self._reading.lane, partitions=sorted(at.partition for at in assigned)
        )
