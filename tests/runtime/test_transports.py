"""One suite, over the embedded queues and over a real broker, through the runner."""

import asyncio
import json
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

from artjury.runtime import dead_letters
from artjury.runtime.embedded.transport import EmbeddedTransport
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.metrics import REGISTRY
from artjury.runtime.runner import Runner
from artjury.runtime.stage import Stage
from artjury.runtime.transport import Outgoing
from artjury.settings.runtime import KafkaSettings, WorkerSettings
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Announced
from artjury_contracts.topics import Topic
from artjury_loadtest.fleet import eventually

LIVE = {"stage": "stage", "lane": "live"}


@pytest.fixture
async def broker(kafka):
    settings = KafkaSettings(bootstrap=kafka.address, prefix=uuid4().hex, partitions=1)
    async with open_kafka(settings) as transport:
        yield transport


@pytest.fixture
async def embedded(tmp_path):
    readers = {"stage": Topic.UPLOADS, "watcher": Topic.OUTCOMES}
    async with EmbeddedTransport(tmp_path / "queue.sqlite", readers, durable=True) as transport:
        yield transport


@pytest.fixture(params=["embedded", "broker"])
def transport(request):
    return request.getfixturevalue(request.param)


class Service:
    """A stage that announces each upload. Ids in `held` wait, and ids in `bad` fail."""

    def __init__(self, held=(), bad=()):
        self.begun, self.done = [], []
        self.held, self.bad = set(held), set(bad)
        self.release = asyncio.Event()

    async def handle(self, message):
        self.begun.append(message.id)
        if message.id in self.held:
            await self.release.wait()
        if message.id in self.bad:
            raise BadItem("torn")
        self.done.append(message.id)
        return [Announced(id=message.id, sending=message.sending, upload=message.upload)]

    @asynccontextmanager
    async def running(self, transport, slots=4, grace=5):
        stage, stop = Stage(self.handle, slots), asyncio.Event()
        runner = Runner("stage", Topic.UPLOADS, stage, transport, WorkerSettings(grace=grace))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(runner.run(stop))
            yield
            stop.set()


async def until(holds):
    async def check():
        return holds()

    await eventually(check)


async def send(transport, ids):
    values = {str(id): json.dumps({"id": id, "image": "a.jpg"}).encode() for id in ids}
    return await transport.publish([Outgoing(Topic.UPLOADS, *item) for item in values.items()])


async def backlog(transport, reader, topic):
    pages = transport.backlog(reader, topic, consume=False)
    return [json.loads(record.value) async for page in pages for record in page]


async def left(transport):
    return [upload["id"] for upload in await backlog(transport, "stage", Topic.UPLOADS)]


async def test_each_upload_is_handled_under_the_stamp_that_its_sender_saw(transport):
    stamps = await send(transport, range(300))
    async with (service := Service()).running(transport):
        await until(lambda: len(service.done) == 300)
    outcomes = await backlog(transport, "watcher", Topic.OUTCOMES)
    assert sorted(outcome["sending"] for outcome in outcomes) == stamps == sorted(set(stamps))
    assert await left(transport) == []


async def test_a_slow_message_holds_up_no_other_and_is_not_committed_if_cancelled(transport):
    await send(transport, range(200))
    async with (service := Service(held={"3"})).running(transport, grace=0):
        await until(lambda: len(service.done) == 199)
    assert (await left(transport))[0] == 3
    async with (again := Service()).running(transport):
        await until(lambda: "3" in again.done)


async def test_stopping_finishes_what_is_in_flight_and_begins_nothing(transport):
    await send(transport, range(10))
    async with (service := Service(held=map(str, range(10)))).running(transport):
        await until(lambda: len(service.begun) == 4)
        asyncio.get_running_loop().call_later(0.1, service.release.set)
    assert await left(transport) == list(range(4, 10))


async def test_lag_is_reported_while_every_slot_is_taken(transport):
    async with (service := Service(held=map(str, range(4)))).running(transport, grace=0):
        await send(transport, range(100))
        await until(lambda: len(service.begun) == 4)
        await send(transport, range(100, 500))
        await until(lambda: REGISTRY.get_sample_value("artjury_lag", LIVE) == 500)


async def test_a_malformed_record_is_set_aside_as_it_came(transport):
    junk = [b"\xff not json", b"", None, b'{"id": "a"}', b"x" * (2**20 - 100)]
    await transport.publish([Outgoing(Topic.UPLOADS, "key", value) for value in junk])
    await send(transport, ["good"])
    async with (service := Service()).running(transport, slots=1):
        await until(lambda: service.done)
    letters = [letter async for letter in dead_letters.waiting(transport)]
    assert [letter.original for letter in letters] == junk
    assert {letter.error.kind for letter in letters} == {"malformed"}
    outcomes = await backlog(transport, "watcher", Topic.OUTCOMES)
    assert [(o["id"], o["kind"]) for o in outcomes] == [("a", "failed"), ("good", "announced")]


async def test_a_replayed_dead_letter_is_the_same_sending(transport):
    [stamp] = await send(transport, ["a"])
    async with (service := Service(bad={"a"})).running(transport):
        await eventually(lambda: backlog(transport, "dead-letters", Topic.DEAD_LETTERS))
        service.bad.clear()
        assert await dead_letters.replay(transport) == 1
        await until(lambda: service.done)
    assert await dead_letters.replay(transport) == 0
    assert {o["sending"] for o in await backlog(transport, "watcher", Topic.OUTCOMES)} == {stamp}


async def test_a_rebalance_repeats_no_work_in_one_worker(broker, monkeypatch):
    monkeypatch.setattr("artjury.runtime.kafka.subscription.DRAIN_SECONDS", 0.1)
    await send(broker, range(20))
    async with (first := Service(held={"0"})).running(broker):
        await until(lambda: len(first.done) == 19)
        assigned = REGISTRY.get_sample_value("artjury_rebalances_total", LIVE)
        async with Service(held={"0"}).running(broker, grace=0):
            await until(
                lambda: REGISTRY.get_sample_value("artjury_rebalances_total", LIVE) >= assigned + 2
            )
        await send(broker, [20])
        await until(lambda: "20" in first.done)
        first.release.set()
    assert first.begun == list(map(str, range(21)))
    assert await left(broker) == []


async def test_embedded_sendings_stay_in_order_when_the_clock_is_set_back(embedded, monkeypatch):
    [earlier] = await send(embedded, ["a"])
    monkeypatch.setattr("time.time_ns", lambda: 0)
    assert (await send(embedded, ["a"]))[0] > earlier
