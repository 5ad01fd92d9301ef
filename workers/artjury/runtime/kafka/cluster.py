"""Reaching a Kafka cluster, and giving it our topics."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaConnectionError, TopicAlreadyExistsError, for_code

from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.topics import Topic

MAX_BATCH_BYTES = 2 * 2**20
"""Holds a dead letter with the largest record inside it, in base64."""


def topic_name(settings: KafkaSettings, topic: Topic) -> str:
    return f"{settings.prefix}.{topic}"


def connection(settings: KafkaSettings) -> dict[str, Any]:
    """The arguments that every aiokafka client takes."""
    if not settings.bootstrap:
        raise Misconfigured("This needs Kafka: set ARTJURY_KAFKA__BOOTSTRAP to its host:port.")
    context = None
    if settings.security_protocol.endswith("SSL"):
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file)
    return {
        "bootstrap_servers": settings.bootstrap,
        "client_id": "artjury",
        "request_timeout_ms": 30_000,
        "security_protocol": settings.security_protocol,
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.username,
        "sasl_plain_password": settings.password and settings.password.get_secret_value(),
    }


def topic_config(settings: KafkaSettings) -> dict[str, str]:
    return {
        # Sendings are ordered by the broker's clock, not by each uploader's.
        "message.timestamp.type": "LogAppendTime",
        "retention.ms": str(settings.retention_days * 86_400_000),
        "max.message.bytes": str(MAX_BATCH_BYTES),
    }


async def create_topics(settings: KafkaSettings) -> None:
    admin = AIOKafkaAdminClient(**connection(settings))
    try:
        with _saying_why(settings):
            await admin.start()
        names = {topic_name(settings, topic) for topic in Topic}
        if missing := names.difference(await admin.list_topics()):
            await _create(admin, settings, missing)
    finally:
        await admin.close()


@contextmanager
def _saying_why(settings: KafkaSettings) -> Iterator[None]:
    """aiokafka only logs why it could not connect: a wrong password, say, or a certificate."""
    logged = BufferingHandler(capacity=1000)
    logged.setLevel(logging.ERROR)
    logging.getLogger("aiokafka").addHandler(logged)
    try:
        yield
    except KafkaConnectionError as error:
        cause = logged.buffer[-1].getMessage() if logged.buffer else error
        raise ServiceDown(f"Kafka at {settings.bootstrap} cannot be reached: {cause}") from error
    finally:
        logging.getLogger("aiokafka").removeHandler(logged)


async def _create(admin: AIOKafkaAdminClient, settings: KafkaSettings, names: set[str]) -> None:
    replicas = settings.replicas or min(3, len((await admin.describe_cluster())["brokers"]))
    config = topic_config(settings)
    topics = [NewTopic(name, settings.partitions, replicas, topic_configs=config) for name in names]
    for name, code, *reason in (await admin.create_topics(topics)).topic_errors:
        if code not in (0, TopicAlreadyExistsError.errno):
            raise Misconfigured(f"Kafka will not create {name}: {for_code(code).__name__} {reason}")
    # Brokers learn of a topic a moment after the controller has made it.
    for _ in range(100):
        if names.issubset(await admin.list_topics()):
            return
        await asyncio.sleep(0.1)
    raise ServiceDown("Kafka has not finished creating the topics")
