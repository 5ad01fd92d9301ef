"""Gives a cluster our topics, and puts right any that it made by itself."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import structlog
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    BrokerResponseError,
    IncompatibleBrokerVersion,
    InvalidPartitionsError,
    TopicAlreadyExistsError,
    for_code,
)

from artjury.runtime.kafka.cluster import connection, saying_why, status_topic, topic_name
from artjury.runtime.lanes import LANES
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.topics import Topic

# Sendings are ordered by the broker's clock, not by each uploader's.
_CLOCK, _BROKERS = "message.timestamp.type", "LogAppendTime"
_SET_ON_THE_TOPIC = 1

log = structlog.get_logger()


class _Shape(NamedTuple):
    partitions: int
    config: dict[str, str]


def _shapes(settings: KafkaSettings) -> dict[str, _Shape]:
    config = {
        _CLOCK: _BROKERS,
        "retention.ms": str(settings.retention_days * 86_400_000),
        "max.message.bytes": str(settings.max_request_bytes),
    }
    names = [topic_name(settings, topic, lane) for topic in Topic for lane in LANES]
    status = _Shape(1, {_CLOCK: _BROKERS, "cleanup.policy": "compact", "segment.ms": "3600000"})
    return dict.fromkeys(names, _Shape(settings.partitions, config)) | {
        status_topic(settings): status
    }


@asynccontextmanager
async def open_admin(settings: KafkaSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**connection(settings))
    try:
        with saying_why(settings):
            await admin.start()
        yield admin
    finally:
        await admin.close()


async def create_missing(admin: AIOKafkaAdminClient, settings: KafkaSettings) -> None:
    shapes = _shapes(settings)
    if not (names := shapes.keys() - set(await admin.list_topics())):
        return
    replicas = settings.replicas or min(3, len((await admin.describe_cluster())["brokers"]))
    topics = [
        NewTopic(name, shapes[name].partitions, replicas, topic_configs=shapes[name].config)
        for name in sorted(names)
    ]
    for name, code, *reason in (await admin.create_topics(topics)).topic_errors:
        if code not in (0, TopicAlreadyExistsError.errno):
            raise Misconfigured(
                f"Kafka will not create {name}: {for_code(code).__name__} {reason}. "
                f"Create each of {', '.join(sorted(names))} as docs/kafka.md says."
            )

    async def all_exist() -> bool:
        return names <= set(await admin.list_topics())

    await _until_brokers_know(all_exist)


async def on_producers_clocks(
    admin: AIOKafkaAdminClient, settings: KafkaSettings
) -> dict[str, dict[str, str]]:
    """The topics that a broker made with its defaults, each with the settings to keep."""
    shapes = _shapes(settings)
    asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in shapes]
    try:
        [response] = await admin.describe_configs(asked)
    except IncompatibleBrokerVersion:
        return {}
    found = {}
    for code, _, _, name, entries in response.resources:
        if code and not for_code(code).retriable:
            log.warning(f"cannot check that a topic has {_CLOCK}={_BROKERS}", topic=name)
        if any(key == _CLOCK and value != _BROKERS for key, value, *_ in entries):
            found[name] = {
                key: value
                for key, value, _, source, *_ in entries
                if source == _SET_ON_THE_TOPIC or _allows_more(value, shapes[name].config.get(key))
            }
    return found


def _allows_more(theirs: str, ours: str | None) -> bool:
    """Putting a topic right must not shorten its retention. In Kafka, -1 is no limit."""
    return bool(ours and ours.isdigit() and (theirs == "-1" or int(theirs) > int(ours)))


async def put_right(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, name: str, chosen: dict[str, str]
) -> None:
    """The clock is set last, as other workers take it for the sign that all is well."""
    shape = _shapes(settings)[name]
    config = shape.config | chosen | {_CLOCK: _BROKERS}

    async def has_partitions() -> bool:
        [described] = await admin.describe_topics([name])
        # More than the brokers' default of one is somebody's choice.
        return len(described["partitions"]) >= min(shape.partitions, 2)

    async def has_the_clock() -> bool:
        return name not in await on_producers_clocks(admin, settings)

    try:
        if not await has_partitions():
            with suppress(InvalidPartitionsError):  # Another worker was quicker.
                await admin.create_partitions({name: NewPartitions(shape.partitions)})
            await _until_brokers_know(has_partitions)
        resource = ConfigResource(ConfigResourceType.TOPIC, name, config)
        [response] = await admin.alter_configs([resource])
        if code := response.resources[0][0]:
            raise for_code(code)
    except BrokerResponseError as error:
        if error.retriable:
            raise
        raise Misconfigured(
            f"{name} takes its times from producers, so an older sending could win, and Kafka "
            f"will not let artjury change it ({type(error).__name__}). Run: kafka-configs.sh "
            f"--bootstrap-server {settings.bootstrap} --alter --topic {name} --add-config "
            + ",".join(f"{key}={config[key]}" for key in shape.config)
        ) from None
    await _until_brokers_know(has_the_clock)
    log.warning("put a topic right", topic=name, **config)


async def _until_brokers_know(done: Callable[[], Awaitable[bool]]) -> None:
    """They learn of a change a moment after the controller has made it."""
    for _ in range(100):
        if await done():
            return
        await asyncio.sleep(0.1)
    raise ServiceDown("Kafka has not finished making the topics")
