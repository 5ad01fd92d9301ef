"""A fleet, timed from outside as a gallery would see it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from artjury.runtime.codec import encode
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Subscription, Transport
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Upload
from artjury_loadtest.fleet import Fleet


class Client:
    def __init__(self, transport: Transport, results: Subscription) -> None:
        self._transport = transport
        self._results = results

    async def seconds_for(self, uploads: list[Upload]) -> float:
        """From sending the first to reading the last result."""
        records = [encode(upload) for upload in uploads]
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
