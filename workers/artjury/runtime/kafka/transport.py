"""The Kafka transport."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from artjury.runtime.kafka.cluster import MAX_BATCH_BYTES, connection, create_topics, topic_name
from artjury.runtime.kafka.subscription import (
    DRAIN_SECONDS,
    STAMP_HEADER,
    KafkaSubscription,
    stamp_of,
)
from artjury.runtime.transport import Outgoing, Record, Subscription
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import BadItem, ServiceDown, describe
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, sending_of

_CLOSE_SECONDS = 3


@asynccontextmanager
async def open_kafka(settings: KafkaSettings) -> AsyncIterator["KafkaTransport"]:
    # Not idempotent: that mode retries for ever and has fatal errors, and all of our writes
    # bear repeating anyway.
    producer = AIOKafkaProducer(
        **connection(settings),
        acks="all",
        max_batch_size=2**18,
        max_request_size=MAX_BATCH_BYTES,
        partitioner=lambda key, partitions, _: zlib.crc32(key) % len(partitions),
    )
    try:
        with outages(settings):
            await create_topics(settings)
            await producer.start()
        yield KafkaTransport(settings, producer)
    finally:
        await _close(producer)


class KafkaTransport:
    def __init__(self, settings: KafkaSettings, producer: AIOKafkaProducer) -> None:
        self._settings = settings
        self._producer = producer
        self._names = {topic: topic_name(settings, topic) for topic in Topic}

    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        with outages(self._settings):
            queued = [
                await self._producer.send(
                    self._names[record.topic],
                    record.value,
                    record.key.encode(),
                    headers=[(STAMP_HEADER, record.stamp.encode())] if record.stamp else None,
                )
                for record in records
            ]
            acks = [await ack for ack in queued]
        return [
            record.stamp or sending_of(ack.timestamp, ack.partition, ack.offset)
            for record, ack in zip(records, acks, strict=True)
        ]

    @asynccontextmanager
    async def subscribe(self, reader: str, topic: Topic, slots: int) -> AsyncIterator[Subscription]:
        async with self._consumer(reader) as consumer:
            stuck_after = self._settings.max_poll_interval
            subscription = KafkaSubscription(consumer, reader, slots, stuck_after)
            consumer.subscribe([self._names[topic]], listener=subscription)
            loops = (subscription.poll, subscription.keep_committing, subscription.keep_measuring)
            try:
                async with asyncio.TaskGroup() as tasks:
                    running = [tasks.create_task(loop()) for loop in loops]
                    yield subscription
                    for task in running:
                        task.cancel()
            finally:
                await subscription.commit()

    async def backlog(
        self, reader: str, topic: Topic, *, consume: bool
    ) -> AsyncIterator[list[Record]]:
        name = self._names[topic]
        async with self._consumer(reader) as consumer:
            with outages(self._settings):
                numbers = await self._producer.partitions_for(name)
                consumer.assign([TopicPartition(name, number) for number in numbers])
                ends = await consumer.end_offsets(list(consumer.assignment()))
                while unread := [
                    at for at, end in ends.items() if await consumer.position(at) < end
                ]:
                    fetched = await consumer.getmany(*unread, timeout_ms=1000, max_records=500)
                    for at, records in fetched.items():
                        page = [record for record in records if record.offset < ends[at]]
                        yield [Record(record.value, stamp_of(record), None) for record in page]
                        if consume and page:
                            await consumer.commit({at: page[-1].offset + 1})

    async def ping(self) -> None:
        with outages(self._settings):
            await self._producer.client.fetch_all_metadata()

    @asynccontextmanager
    async def _consumer(self, reader: str) -> AsyncIterator[AIOKafkaConsumer]:
        settings = self._settings
        consumer = AIOKafkaConsumer(
            **connection(settings),
            group_id=f"{settings.prefix}.{reader}",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=int(settings.session_timeout * 1000),
            max_poll_interval_ms=int(settings.max_poll_interval * 1000),
            rebalance_timeout_ms=4 * DRAIN_SECONDS * 1000,
            heartbeat_interval_ms=1000,
            # A resumed partition is not fetched until the fetch under way has returned.
            fetch_max_wait_ms=100,
            max_partition_fetch_bytes=2**18,
        )
        try:
            with outages(settings):
                await consumer.start()
            yield consumer
        finally:
            await _close(consumer)


@contextmanager
def outages(settings: KafkaSettings) -> Iterator[None]:
    try:
        yield
    except MessageSizeTooLargeError as error:
        raise BadItem(f"the message is too large for Kafka: {error}") from error
    except (KafkaError, OSError) as error:
        raise ServiceDown(f"Kafka at {settings.bootstrap} failed: {describe(error)}") from error


async def _close(client: Any) -> None:
    """With the broker away, aiokafka would wait for it."""
    with suppress(TimeoutError, KafkaError):
        async with asyncio.timeout(_CLOSE_SECONDS):
            await client.stop()
