"""All six stages on Kafka and MongoDB, with models that cost nothing."""

import asyncio
import logging
import random
import statistics
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from PIL import Image

from artjury.runtime.codec import to_json
from artjury.runtime.kafka import open_kafka
from artjury.runtime.logs import configure_logs
from artjury.runtime.transport import Outgoing, Subscription, Transport
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Upload
from artjury_loadtest.bench.race import Row
from artjury_loadtest.fleet import Fleet
from artjury_loadtest.services import servers

_PAINTINGS = 12_000
# A process a core, with about the same work in each.
_WORKERS = (("intake", "style", "score"), ("prompt", "critique", "aggregate"))


class Client:
    def __init__(self, transport: Transport, results: Subscription) -> None:
        self._transport = transport
        self._results = results

    async def seconds_for(self, uploads: list[Upload]) -> float:
        """From sending the first to reading the last result."""
        records = [Outgoing(Topic.UPLOADS, upload.id, to_json(upload)) for upload in uploads]
        due = {f'"id":"{upload.id}"'.encode() for upload in uploads}
        start = time.perf_counter()
        await self._transport.publish(records)
        while due and (record := await self._results.take()):
            self._results.finish(record)
            if record.value and b'"status":"complete"' not in record.value:
                raise RuntimeError(f"An evaluation failed: {record.value.decode()}")
            due.discard((record.value or b"").split(b",", 2)[1])
        return time.perf_counter() - start


@asynccontextmanager
async def client_of(fleet: Fleet) -> AsyncIterator[Client]:
    await asyncio.gather(*(worker.ready() for worker in fleet.workers))
    async with (
        open_kafka(fleet.settings.kafka) as transport,
        transport.subscribe("bench", Topic.RESULTS, slots=500) as results,
    ):
        yield Client(transport, results)


async def six_stages() -> list[Row]:
    configure_logs("text", logging.ERROR)
    with (
        TemporaryDirectory() as folder,
        servers.kafka(Path(folder, "kafka")) as kafka,
        servers.mongo(Path(folder, "mongo")) as mongo,
        Fleet(kafka.address, mongo.address, Path(folder)) as fleet,
    ):
        named = {" ".join(stages): fleet.start(*stages).process for stages in _WORKERS}
        named |= {"Kafka": kafka.process, "MongoDB": mongo.process}
        processes = {name: psutil.Process(process.pid) for name, process in named.items()}
        uploads = _draw(fleet.root)
        async with client_of(fleet) as client:
            await client.seconds_for(uploads[:1900])
            alone = [await client.seconds_for([upload]) for upload in uploads[1900:2000]]
            before = {name: sum(each.cpu_times()[:2]) for name, each in processes.items()}
            rate = len(uploads[2000:]) / await client.seconds_for(uploads[2000:])
        for name, each in processes.items():
            spent = (sum(each.cpu_times()[:2]) - before[name]) / len(uploads[2000:])
            print(f"{name}: {spent * 1000:.2f} ms of processor time a painting", file=sys.stderr)
    return [
        Row("Six stages, trivial models", rate, "the aim", 1000, 1, "paintings/s"),
        Row(
            "The same, one at a time", 1 / statistics.median(alone), "100 ms", 10, 1, "paintings/s"
        ),
    ]


def _draw(folder: Path) -> list[Upload]:
    chance = random.Random(0)
    for number in range(_PAINTINGS):
        Image.frombytes("RGB", (16, 16), chance.randbytes(768)).save(folder / f"{number}.jpg")
    return [Upload(id=f"work-{number}", image=f"{number}.jpg") for number in range(_PAINTINGS)]
