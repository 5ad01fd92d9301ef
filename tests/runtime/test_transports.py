"""One suite, over the embedded queues and over a real broker, through the runner."""

import asyncio
import json
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

from artjury.runtime import dead_letters
from artjury.runtime.embedded.transport import EmbeddedTransport
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.lanes import LANE
from artjury.runtime.metrics import REGISTRY
from artjury.runtime.runner import Runner
from artjury.runtime.slots import step_aside
from artjury.runtime.stage import Stage
from artjury.runtime.transport import Outgoing
from artjury.runtime.waits import waiting
from artjury.settings.runtime import KafkaSettings, WorkerSettings
from artjury_contracts.failures import BadItem, Misconfigured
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
        self.lanes = {}
        self.release = asyncio.Event()

    async def handle(self, message):
        self.begun.append(message.id)
        self.lanes[message.id] = LANE.get()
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


async def send(transport, ids, **fields):
    values = {str(id): json.dumps({"id": id, "image": "a.jpg", **fields}).encode() for id in ids}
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


async def test_a_live_upload_passes_a_backfill_that_fills_every_slot(transport):
    await send(transport, range(500), lane="backfill")
    await send(transport, ["live"], metadata={"lane": "backfill"})
    async with (service := Service(held=map(str, range(500)))).running(transport, grace=0):
        await until(lambda: service.done == ["live"] and len(service.begun) == 5)
        behind = LIVE | {"lane": "backfill"}
        await until(lambda: REGISTRY.get_sample_value("artjury_lag", behind) >= 500)
        await until(lambda: REGISTRY.get_sample_value("artjury_lag", LIVE) == 0)
        service.release.set()
        await until(lambda: len(service.done) == 501)
    assert sorted(service.lanes.values()) == ["backfill"] * 500 + ["live"]


async def test_sendings_keep_their_order_across_lanes_and_outputs_keep_their_lane(transport):
    lanes = ["backfill", "live"] * 20
    stamps = [(await send(transport, ["a"], lane=lane))[0] for lane in lanes]
    assert stamps == sorted(set(stamps))
    async with (service := Service()).running(transport):
        await until(lambda: len(service.done) == len(lanes))
    async with transport.subscribe("watcher", Topic.OUTCOMES, 1, "backfill") as behind:
        outputs = [json.loads((await behind.take()).value) for _ in stamps[::2]]
    assert sorted(output["sending"] for output in outputs) == stamps[::2]
    outputs = await backlog(transport, "watcher", Topic.OUTCOMES)
    assert sorted(output["sending"] for output in outputs) == stamps[1::2]


async def test_a_paused_backfill_pauses_no_live_work_and_a_stop_does_not_wait_for_it(embedded):
    class Capped(Service):
        async def handle(self, message):
            if LANE.get() == "backfill":
                raise Misconfigured("over its cap")
            return await super().handle(message)

    await send(embedded, range(10), lane="backfill")
    async with asyncio.timeout(30), (service := Capped()).running(embedded, grace=600):
        assert await eventually(embedded.pauses) == [("stage", "backfill", "over its cap")]
        await send(embedded, ["live"])
        await until(lambda: service.done)
    assert len(await backlog(embedded, "stage.backfill", Topic.UPLOADS)) == 10


async def test_every_process_learns_of_a_workers_pause_and_of_its_end(broker):
    async def resumed():
        return not await broker.pauses()

    async with broker.status.announcing_pauses():
        with waiting("no credit", paused=True):
            assert [pause.cause for pause in await eventually(broker.pauses)] == ["no credit"]
        await eventually(resumed)


async def test_messages_that_step_aside_hold_no_slot_and_are_left_by_a_stop(transport):
    class Patient(Service):
        async def handle(self, message):
            if message.id in self.held:
                step_aside()
            return await super().handle(message)

    await send(transport, range(301))
    service = Patient(held=map(str, range(300)))
    async with asyncio.timeout(30), service.running(transport, grace=600):
        await until(lambda: service.done == ["300"])
    assert (await left(transport))[:300] == list(range(300))


async def test_a_dead_letter_fits_a_broker_that_takes_only_small_requests(kafka):
    limits = {"partitions": 1, "max_request_bytes": 1_000_000}
    settings = KafkaSettings(bootstrap=kafka.address, prefix=uuid4().hex, **limits)
    async with open_kafka(settings) as transport:
        await transport.publish([Outgoing(Topic.UPLOADS, "key", b"x" * 990_000)])
        await send(transport, ["good"])
        async with (service := Service()).running(transport, slots=1):
            await until(lambda: service.done)
        assert [letter.truncated async for letter in dead_letters.waiting(transport)] == [True]


async def test_a_stopping_worker_hands_over_live_work_while_it_finishes_a_backfill(broker):
    stop, slow = asyncio.Event(), Service(held={"slow"})
    runner = Runner("stage", Topic.UPLOADS, Stage(slow.handle, 1), broker, WorkerSettings())
    await send(broker, ["slow"], lane="backfill")
    await send(broker, ["early"])
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(runner.run(stop, grace=600))
        await until(lambda: len(slow.begun) == 2)
        stop.set()
        async with (successor := Service(held={"slow"})).running(broker, grace=0):
            await until(lambda: len(runner.subscriptions) == 1)
            await send(broker, ["live"])
            await until(lambda: successor.done == ["live"])
        slow.release.set()
    assert slow.done == ["early", "slow"]
