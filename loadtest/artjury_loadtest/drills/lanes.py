"""Drills on whether live uploads wait for a backfill, or for somebody else's bad host.

Times are the broker's: from an upload's record to its result's.
"""

import asyncio
import random
import statistics
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

from PIL import Image

from artjury.runtime.codec import encode
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Transport
from artjury_contracts.failures import ServiceDown
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane, Upload, sent_at
from artjury_loadtest.drills.fixture import DrillFixture, Figures
from artjury_loadtest.fleet import eventually
from artjury_loadtest.replay.tap import Tap, open_tap

_SILENT_URLS = 1000
_PATIENCE = 900


@asynccontextmanager
async def silent_host() -> AsyncIterator[str]:
    """The URL of a server that accepts every connection and never answers."""
    held: list[asyncio.StreamWriter] = []
    server = await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for connection in held:
            connection.close()


class _Gallery:
    def __init__(self, fixture: DrillFixture, transport: Transport) -> None:
        self._fixture = fixture
        self._transport = transport
        self._numbers = count()
        self._sent: dict[str, float] = {}
        self._finished: dict[str, float] = {}

    async def collect(self, results: Tap) -> None:
        while True:
            for seen in await results.poll():
                if b'"status":"complete"' not in seen.value and seen.id in self._sent:
                    raise ServiceDown(f"An evaluation failed: {seen.value.decode()}")
                self._finished.setdefault(seen.id, seen.time)

    def draw(self, number: int, lane: Lane) -> list[Upload]:
        side = 600 if self._fixture.real_models else 16
        uploads = []
        for _ in range(number):
            name = f"work-{next(self._numbers)}.jpg"
            noise = Image.frombytes("RGB", (16, 16), random.Random(name).randbytes(768))
            noise.resize((side, side)).save(self._fixture.pictures / name)
            uploads.append(Upload(id=name, image=name, lane=lane))
        return uploads

    async def send(self, uploads: list[Upload]) -> list[str]:
        sendings = await self._transport.publish([encode(upload) for upload in uploads])
        ids = [upload.id for upload in uploads]
        self._sent.update(zip(ids, map(sent_at, sendings), strict=True))
        return ids

    async def speed(self, ids: list[str]) -> float:
        await self._wait_for(ids)
        seconds = max(self._finished[id] for id in ids) - min(self._sent[id] for id in ids)
        return len(ids) / seconds

    async def live_p95(self, meanwhile: asyncio.Future[float] | None = None) -> float:
        """Of live uploads at a steady pace, for as long as that takes, or else of a few."""
        gap, few = (8, 6) if self._fixture.real_models else (0.25, 40)
        ids: list[str] = []
        while len(ids) < 2 or (not meanwhile.done() if meanwhile else len(ids) < few):
            ids += await self.send(self.draw(1, "live"))
            await asyncio.sleep(gap)
        await self._wait_for(ids)
        waits = [self._finished[id] - self._sent[id] for id in ids]
        return statistics.quantiles(waits, n=20, method="inclusive")[-1]

    async def _wait_for(self, ids: list[str]) -> None:
        async def all_finished() -> bool:
            return all(id in self._finished for id in reversed(ids))

        await eventually(all_finished, _PATIENCE)


async def lanes(fixture: DrillFixture) -> Figures:
    """The p95 of live uploads: on an idle fleet, behind a backfill and behind a silent host."""
    real = fixture.real_models
    size = fixture.uploads or (240 if real else 20_000)
    fixture.fleet.environment |= {
        "ARTJURY_LVLM__PROVIDER": "none" if real else "local",
        "ARTJURY_INTAKE__HOSTS": "127.0.0.1",
        "ARTJURY_KAFKA__PARTITIONS": "4",
    }
    [models] = await fixture.start("intake", "style", "score")
    await fixture.start("prompt", "critique", "aggregate")
    kafka = fixture.fleet.settings.kafka
    async with (
        open_kafka(kafka) as transport,
        open_tap(kafka, Topic.RESULTS, None) as results,
        silent_host() as url,
        asyncio.TaskGroup() as tasks,
    ):
        gallery = _Gallery(fixture, transport)
        collecting = tasks.create_task(gallery.collect(results))
        # Half of the lone backfill comes before and half after, to meet a store that is as full.
        sizes = size // 10, size // 2, size, size // 2
        warm_up, before, middle, after = (gallery.draw(n, "backfill") for n in sizes)
        await gallery.speed(await gallery.send(warm_up))
        speeds = [await gallery.speed(await gallery.send(before))]
        items, batches = [
            await models.metric(f"artjury_batch_size_{part}", stage="style")
            for part in ("sum", "count")
        ]
        idle = await gallery.live_p95()
        shared = tasks.create_task(gallery.speed(await gallery.send(middle)))
        behind_backfill = await gallery.live_p95(shared)
        speeds.append(await gallery.speed(await gallery.send(after)))
        stuck = [Upload(id=f"stuck-{n}", image=f"{url}/{n}.jpg") for n in range(_SILENT_URLS)]
        await transport.publish([encode(upload) for upload in stuck])
        behind_host = await gallery.live_p95()
        collecting.cancel()
    alone = statistics.harmonic_mean(speeds)
    # Both models take turns on one thread, so a batch of each takes this long.
    most = idle + (items / batches / alone if real else 1)
    kept = shared.result() / alone
    return {
        "live p95 on an idle fleet, s": (idle, True),
        "the most that it may be, s": (most, True),
        f"behind {size:,} backfill uploads, s": (behind_backfill, behind_backfill <= most),
        f"behind {_SILENT_URLS:,} URLs on a silent host, s": (behind_host, behind_host <= most),
        "backfill alone, uploads/s": (alone, True),
        "backfill beside live uploads, uploads/s": (shared.result(), True),
        "share of its speed that it keeps": (kept, kept >= 0.9),
    }
