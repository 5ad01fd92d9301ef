"""The Kafka transport."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from artjury.runtime.kafka import topics
from artjury.runtime.kafka.cluster import close, connection, topic_name
from artjury.runtime.kafka.records import headers_of, to_record
from artjury.runtime.kafka.status import Status
from artjury.runtime.kafka.subscription import DRAIN_SECONDS, KafkaSubscription, Reading
from artjury.runtime.lanes import LANES, in_lane
from artjury.runtime.transport import Outgoing, Pause, Record, Subscription
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import BadItem, ServiceDown, describe
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane, Sending, sending_of


@asynccontextmanager
async def open_kafka(settings: KafkaSettings) -> AsyncIterator["KafkaTransport"]:
    # Not idempotent: that mode retries for ever and has fatal errors, and all of our writes
    # bear repeating anyway.
    producer = AIOKafkaProducer(
        **connection(settings),
        acks="all",
        # A request holds a batch for each partition, and aiokafka does not bound their sum.
        max_batch_size=settings.max_request_bytes // 16,
        max_request_size=settings.max_request_bytes,
        partitioner=lambda key, partitions, _: zlib.crc32(key) % len(partitions),
    )
    status = Status(settings, producer)
    try:
        with outages(settings):
            async with topics.open_admin(settings) as admin:
                await topics.create_missing(admin, settings)
                await producer.start()
                wrong = await topics.on_producers_clocks(admin, settings)
                if topic_name(settings, Topic.UPLOADS) in wrong:
                    await status.note_clock_change()
                for name, chosen in wrong.items():
                    await topics.put_right(admin, settings, name, chosen)
        yield KafkaTransport(settings, producer, status)
    finally:
        await status.close()
        await close(producer)


class KafkaTransport:
    def __init__(self, settings: KafkaSettings, producer: AIOKafkaProducer, status: Status) -> None:
        self.status = status
        self.max_record_bytes = settings.max_request_bytes
        self._settings = settings
        self._producer = producer
        self._names = {(t, lane): topic_name(settings, t, lane) for t in Topic for lane in LANES}

    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        with outages(self._settings):
            queued = [
                await self._producer.send(
                    self._names[record.topic, record.lane],
                    record.value,
                    record.key.encode(),
                    headers=headers_of(record),
                )
                for record in records
            ]
            acks = [await ack for ack in queued]
        return [
            record.stamp or sending_of(ack.timestamp, ack.partition, ack.offset)
            for record, ack in zip(records, acks, strict=True)
        ]

    @asynccontextmanager
    async def subscribe(
        self, reader: str, topic: Topic, slots: int, lane: Lane = "live"
    ) -> AsyncIterator[Subscription]:
        async with self._consumer(in_lane(reader, lane)) as consumer:
            with outages(self._settings):
                changed = await self.status.clock_changed_at() if topic is Topic.UPLOADS else None
            reading = Reading(reader, topic, lane, changed)
            stuck_after = self._settings.max_poll_interval
            subscription = KafkaSubscription(consumer, reading, slots, stuck_after)
            consumer.subscribe([self._names[topic, lane]], listener=subscription)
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
        name = self._names[topic, "live"]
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
                        yield [to_record(record) for record in page]
                        if consume and page:
                            await consumer.commit({at: page[-1].offset + 1})

    async def pauses(self) -> list[Pause]:
        return await self.status.pauses()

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
            await close(consumer)


@contextmanager
def outages(settings: KafkaSettings) -> Iterator[None]:
    try:
        yield
    except MessageSizeTooLargeError as error:
        raise BadItem(f"the message is too large for Kafka: {error}") from error
    except (KafkaError, OSError) as error:
        raise ServiceDown(f"Kafka at {settings.bootstrap} failed: {describe(error)}") from error
