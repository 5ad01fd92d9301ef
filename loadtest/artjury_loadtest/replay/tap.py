"""Looks into Kafka from outside the fleet. It joins no group and commits nothing."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import GroupCoordinatorNotAvailableError

from artjury.runtime.kafka.cluster import connection, topic_name
from artjury.runtime.kafka.topics import open_admin
from artjury.runtime.kafka.transport import outages
from artjury.runtime.lanes import LANES
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured
from artjury_contracts.topics import Topic


class Seen(NamedTuple):
    id: str
    value: bytes
    time: float
    """By the broker's clock, in seconds."""


class Tap:
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer

    async def poll(self) -> list[Seen]:
        fetched = await self._consumer.getmany(timeout_ms=200, max_records=500)
        return [
            Seen(
                (each.key or b"").decode(errors="replace"), each.value or b"", each.timestamp / 1e3
            )
            for records in fetched.values()
            for each in records
        ]

    async def until_now(self) -> AsyncIterator[Seen]:
        ends = await self._consumer.end_offsets(list(self._consumer.assignment()))
        while any([await self._consumer.position(at) < end for at, end in ends.items()]):
            for seen in await self.poll():
                yield seen


@asynccontextmanager
async def open_tap(kafka: KafkaSettings, topic: Topic, since: float | None) -> AsyncIterator[Tap]:
    """Both lanes, from the first record at or after `since`, or with None from the end."""
    name, lanes = topic_name(kafka, topic), {topic_name(kafka, topic, lane) for lane in LANES}
    with outages(kafka):
        async with open_admin(kafka) as admin:
            if name not in (names := await admin.list_topics()):
                raise Misconfigured(f"There is no topic {name}. Check ARTJURY_KAFKA__PREFIX.")
            partitions = [
                TopicPartition(described["topic"], each["partition"])
                for described in await admin.describe_topics(sorted(lanes.intersection(names)))
                for each in described["partitions"]
            ]
        async with AIOKafkaConsumer(**connection(kafka), fetch_max_wait_ms=100) as consumer:
            consumer.assign(partitions)
            starts = await consumer.end_offsets(partitions)
            if since is not None:
                times = dict.fromkeys(partitions, max(int(since * 1000), 0))
                found = await consumer.offsets_for_times(times)
                starts |= {at: first.offset for at, first in found.items() if first}
            for at, offset in starts.items():
                consumer.seek(at, offset)
            yield Tap(consumer)


async def find_replicas(kafka: KafkaSettings, stages: Iterable[str]) -> dict[str, list[str]]:
    """The host of each member of each stage's consumer group."""
    replicas: dict[str, list[str]] = {stage: [] for stage in stages}
    # A new cluster has no coordinator until its first group forms.
    with outages(kafka), suppress(GroupCoordinatorNotAvailableError):
        async with open_admin(kafka) as admin:
            for stage in replicas:
                [response] = await admin.describe_consumer_groups([f"{kafka.prefix}.{stage}"])
                members = response.to_object()["groups"][0]["members"]
                replicas[stage] = [member["client_host"] for member in members]
    return replicas
