"""What the processes of a fleet tell each other, on one small compacted topic."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from artjury.runtime.kafka.cluster import close, connection, status_topic
from artjury.runtime.transport import Pause
from artjury.runtime.waits import current_pauses
from artjury.settings.runtime import KafkaSettings

_CLOCK_CHANGED = b"clock-changed"
_PAUSE = b"pause:"
_REPEAT_SECONDS = 10
_STALE_SECONDS = 30
_READ_SECONDS = 2


class Status:
    def __init__(self, settings: KafkaSettings, producer: AIOKafkaProducer) -> None:
        self._settings = settings
        self._producer = producer
        self._partition = TopicPartition(status_topic(settings), 0)
        self._latest: dict[bytes, ConsumerRecord] = {}
        self._reading = asyncio.Lock()
        self._read_at = -float("inf")

    async def note_clock_change(self) -> None:
        await self._write(_CLOCK_CHANGED, b"{}")

    async def clock_changed_at(self) -> int | None:
        """When the uploads' topic was put on the broker's clock, in ms, if artjury did that."""
        await self._catch_up()
        record = self._latest.get(_CLOCK_CHANGED)
        return record.timestamp if record else None

    async def pauses(self) -> list[Pause]:
        if time.monotonic() - self._read_at > _READ_SECONDS:
            self._read_at = time.monotonic()
            with suppress(KafkaError, OSError, TimeoutError):
                async with asyncio.timeout(_READ_SECONDS):
                    await self._catch_up()
        since = (time.time() - _STALE_SECONDS) * 1000
        return [
            Pause(*json.loads(record.value))
            for key, record in self._latest.items()
            if key.startswith(_PAUSE) and record.value and record.timestamp > since
        ]

    @asynccontextmanager
    async def announcing_pauses(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._announce())
        try:
            yield
        finally:
            task.cancel()

    async def close(self) -> None:
        if "_consumer" in vars(self):
            await close(self._consumer)

    async def _announce(self) -> None:
        told: dict[bytes, Pause] = {}
        repeat_at = 0.0
        while True:
            await asyncio.sleep(1)
            now = {_PAUSE + f"{each.stage}:{each.lane}".encode(): each for each in current_pauses()}
            if now != told or time.monotonic() > repeat_at:
                with suppress(KafkaError, OSError):
                    for key in told | now:
                        await self._write(key, json.dumps(now[key]).encode() if key in now else b"")
                    told, repeat_at = now, time.monotonic() + _REPEAT_SECONDS

    async def _write(self, key: bytes, value: bytes) -> None:
        await self._producer.send_and_wait(self._partition.topic, value, key, partition=0)

    @cached_property
    def _consumer(self) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(**connection(self._settings), auto_offset_reset="earliest")

    async def _catch_up(self) -> None:
        async with self._reading:
            consumer, at = self._consumer, self._partition
            if not consumer.assignment():
                await consumer.start()
                consumer.assign([at])
            end = (await consumer.end_offsets([at]))[at]
            while await consumer.position(at) < end:
                for record in (await consumer.getmany(timeout_ms=500)).get(at, ()):
                    self._latest[record.key or b""] = record
