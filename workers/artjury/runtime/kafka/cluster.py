"""Reaching a Kafka cluster."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from typing import Any

from aiokafka.errors import KafkaConnectionError, KafkaError

from artjury.runtime.lanes import in_lane
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane

_CLOSE_SECONDS = 3


def topic_name(settings: KafkaSettings, topic: Topic, lane: Lane = "live") -> str:
    """Both lanes read one topic of uploads, so that the sendings of an id have one order."""
    parted = topic.has_lanes and topic is not Topic.UPLOADS
    return in_lane(f"{settings.prefix}.{topic}", lane if parted else "live")


def status_topic(settings: KafkaSettings) -> str:
    return f"{settings.prefix}.status"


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
        "connections_max_idle_ms": int(settings.max_idle * 1000),
        "metadata_max_age_ms": 60_000,
        "security_protocol": settings.security_protocol,
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.username,
        "sasl_plain_password": settings.password and settings.password.get_secret_value(),
    }


@contextmanager
def saying_why(settings: KafkaSettings) -> Iterator[None]:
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


async def close(client: Any) -> None:
    """With the broker away, aiokafka would wait for it."""
    with suppress(TimeoutError, KafkaError):
        async with asyncio.timeout(_CLOSE_SECONDS):
            await client.stop()
