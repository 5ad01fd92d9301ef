"""Our runner beside FastStream, on one partition of a real broker.

Every side validates an upload, waits if it is told to, publishes one message with `acks=all`, and
commits only after that. All run on uvloop, with the garbage collector set as in a worker.
"""

import asyncio
import logging
import statistics
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import uvloop
from faststream import AckPolicy
from faststream.kafka import KafkaBroker
from faststream_concurrent_aiokafka import (
    KafkaConcurrentProcessingMiddleware,
    initialize_concurrent_processing,
    stop_concurrent_processing,
)

from artjury.runtime.codec import encode, to_json
from artjury.runtime.kafka.cluster import topic_name
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.logs import configure_logs
from artjury.runtime.runner import Runner
from artjury.runtime.stage import Outputs, Stage
from artjury.runtime.worker import collect_garbage_seldom
from artjury.settings.runtime import KafkaSettings, WorkerSettings
from artjury_contracts.messages import Announced, Received
from artjury_contracts.topics import Topic
from artjury_contracts.upload import EARLIEST, Upload
from artjury_loadtest.bench.race import Row
from artjury_loadtest.services import servers

_WAIT = 0.2
_WAITING_SLOTS = 100
_IDLE_SLOTS = 500


class Trial:
    """The work of one message, and the rate at which a side gets to it once it is warm."""

    def __init__(self, settings: KafkaSettings, slots: int, wait: float) -> None:
        self.settings, self.slots, self.wait = settings, slots, wait
        self.uploads = topic_name(settings, Topic.UPLOADS)
        self.outcomes = topic_name(settings, Topic.OUTCOMES)
        self.group = uuid4().hex
        self.begun: list[float] = []

    async def work(self, upload: Upload) -> Announced:
        self.begun.append(time.perf_counter())
        if self.wait:
            await asyncio.sleep(self.wait)
        return Announced(id=upload.id, sending=EARLIEST, upload=upload)

    async def rate(self, backlog: int) -> float:
        while not self.begun:
            await asyncio.sleep(0.01)
        while time.perf_counter() - self.begun[0] < 2.5 and len(self.begun) < 0.8 * backlog:
            await asyncio.sleep(0.05)
        # Whole rounds of slots, but for the first, so that no side gains from a round begun.
        step = self.slots if len(self.begun) > 2 * self.slots else 1
        last = (len(self.begun) - 1) // step * step
        return (last - step) / (self.begun[last] - self.begun[step])


Side = Callable[[Trial], AbstractAsyncContextManager[None]]


@asynccontextmanager
async def _ours(trial: Trial) -> AsyncIterator[None]:
    async def handle(message: Received) -> Outputs:
        return [await trial.work(message.upload)]

    async with open_kafka(trial.settings) as transport:
        stage, stop = Stage(handle, trial.slots), asyncio.Event()
        runner = Runner(trial.group, Topic.UPLOADS, stage, transport, WorkerSettings())
        running = asyncio.create_task(runner.run(stop))
        yield
        stop.set()
        await running


@asynccontextmanager
async def _faststream(trial: Trial, mode: str) -> AsyncIterator[None]:
    logging.getLogger("faststream_concurrent_aiokafka").setLevel(logging.CRITICAL)
    broker = KafkaBroker(
        str(trial.settings.bootstrap), acks="all", max_batch_size=2**18, logger=None
    )
    reading = partial(
        broker.subscriber, trial.uploads, group_id=trial.group, auto_offset_reset="earliest"
    )

    async def one(upload: Upload) -> None:
        announced = await trial.work(upload)
        await broker.publish(to_json(announced), trial.outcomes, key=upload.id.encode())

    async def many(uploads: list[Upload]) -> None:
        await asyncio.gather(*map(one, uploads))

    if mode == "concurrent":
        broker.add_middleware(KafkaConcurrentProcessingMiddleware)
        reading(ack_policy=AckPolicy.MANUAL)(one)
        await initialize_concurrent_processing(
            context=broker.context, concurrency_limit=trial.slots, commit_batch_size=1000
        )
    elif mode == "batch":
        reading(ack_policy=AckPolicy.NACK_ON_ERROR, batch=True, max_records=trial.slots)(many)
    else:
        reading(ack_policy=AckPolicy.NACK_ON_ERROR)(one)
    await broker.start()
    yield
    if mode == "concurrent":
        await stop_concurrent_processing(broker.context)
    await broker.stop()


_PEERS: dict[str, Side] = {
    "FastStream, at least once": partial(_faststream, mode="plain"),
    "FastStream, batches gathered by hand": partial(_faststream, mode="batch"),
    "faststream-concurrent-aiokafka": partial(_faststream, mode="concurrent"),
}


def one_stage() -> list[Row]:
    configure_logs("text", logging.ERROR)
    collect_garbage_seldom()
    with TemporaryDirectory() as folder, servers.kafka(Path(folder)) as kafka:
        return uvloop.run(_rows(KafkaSettings(bootstrap=kafka.address, partitions=1)))


async def _rows(settings: KafkaSettings) -> list[Row]:
    backlog = await _fill(settings)
    row = partial(Row, unit="messages/s")
    waiting = await _race(partial(Trial, settings, _WAITING_SLOTS, _WAIT), backlog, rounds=1)
    idle = await _race(partial(Trial, settings, _IDLE_SLOTS, 0), backlog, rounds=3)
    waits = f"One partition, {_WAITING_SLOTS} handlers that wait 200 ms"
    return [
        *(row(waits, waiting["ours"], peer, waiting[peer], 1) for peer in _PEERS),
        row(waits, waiting["ours"], "concurrency ÷ latency", _WAITING_SLOTS / _WAIT, 0.9),
        *(row("A stage that does nothing", idle["ours"], peer, idle[peer], 2) for peer in _PEERS),
    ]


async def _fill(settings: KafkaSettings) -> int:
    async with open_kafka(settings) as transport:
        for page in range(120):
            ids = [f"work-{page}-{number}" for number in range(1000)]
            uploads = [Upload(id=id, image=f"{id}.jpg", metadata={"title": id}) for id in ids]
            await transport.publish([encode(upload) for upload in uploads])
    return 120_000


async def _race(new_trial: Callable[[], Trial], backlog: int, rounds: int) -> dict[str, float]:
    sides: dict[str, Side] = {"ours": _ours, **_PEERS}
    rates: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            async with side(trial := new_trial()):
                rates[name].append(await trial.rate(backlog))
    return {name: statistics.median(each) for name, each in rates.items()}
