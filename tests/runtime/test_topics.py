"""Topics that a broker made by itself, for a producer that came before any worker."""

from time import time
from uuid import uuid4

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAuthorizationFailedError

from artjury.runtime.kafka.topics import open_admin
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Outgoing
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured
from artjury_contracts.topics import Topic


@pytest.fixture
async def settings(kafka):
    """Its topic of uploads has the broker's defaults, and one thing that a person has set."""
    settings = KafkaSettings(bootstrap=kafka.address, prefix=uuid4().hex, partitions=2)
    async with open_admin(settings) as admin:
        chosen = {"compression.type": "gzip"}
        await admin.create_topics([NewTopic(f"{settings.prefix}.uploads", 1, 1, None, chosen)])
    return settings


async def config_of(settings, name):
    async with open_admin(settings) as admin:
        [response] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
    return {key: value for key, value, *_ in response.resources[0][-1]}


async def test_the_topic_is_put_right_and_no_producers_clock_orders_a_sending(settings):
    name = f"{settings.prefix}.uploads"
    async with AIOKafkaProducer(bootstrap_servers=settings.bootstrap) as producer:
        for value, skew in ((b"first", 3600), (b"second", -600)):
            await producer.send_and_wait(name, value, b"a", timestamp_ms=int(time() + skew) * 1000)
    async with open_kafka(settings) as transport:
        await transport.publish([Outgoing(Topic.UPLOADS, "a", b"third")])
        async with transport.subscribe("intake", Topic.UPLOADS, 4) as uploads:
            records = sorted([await uploads.take() for _ in range(3)], key=lambda it: it.stamp)
    assert [record.value for record in records] == [b"first", b"second", b"third"]
    async with open_admin(settings) as admin:
        [topic] = await admin.describe_topics([name])
    config = await config_of(settings, name)
    assert len(topic["partitions"]) == 2
    assert config["message.timestamp.type"] == "LogAppendTime"
    assert (config["retention.ms"], config["compression.type"]) == (str(30 * 86_400_000), "gzip")


async def test_a_longer_retention_is_kept(settings):
    name = f"{settings.prefix}.uploads"
    async with open_kafka(settings.model_copy(update={"retention_days": 1})):
        assert (await config_of(settings, name))["retention.ms"] == str(7 * 86_400_000)


async def test_a_worker_that_may_not_put_it_right_refuses_and_says_how(settings, monkeypatch):
    async def denied(*_):
        raise TopicAuthorizationFailedError

    monkeypatch.setattr(AIOKafkaAdminClient, "alter_configs", denied)
    with pytest.raises(Misconfigured, match=r"kafka-configs\.sh .* message\.timestamp\.type=Log"):
        async with open_kafka(settings):
            pass
