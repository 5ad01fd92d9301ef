"""How soon a new mark shows in the ranking of a large collection, through the web app."""

import asyncio
import resource
import statistics
import sys
import time
from typing import NamedTuple

import aiohttp
import numpy as np

from artjury.service.marks import Mark, save_marks
from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.storage.store import Store
from artjury.web.app import listening
from artjury_loadtest.jury.trial import put_works

NAME = "large"

_WIDTH, _FACTORS, _BATCH, _JURORS, _TRIES = 1536, 400, 1000, 12, 3


async def fill(store: Store, works: int, marks: int) -> None:
    """Made-up embeddings of the real size. Each mark is of another work, which costs the most."""
    chance = np.random.default_rng(0)
    mixing = chance.standard_normal((_FACTORS, _WIDTH), np.float32) / 200
    spreads = np.arange(1, _FACTORS + 1, dtype=np.float32) ** -0.5
    for first in range(0, works, _BATCH):
        factors = chance.standard_normal((min(_BATCH, works - first), _FACTORS), np.float32)
        totals = chance.uniform(3, 9, len(factors))
        await put_works(store, NAME, first, "made up", factors * spreads @ mixing, totals)
        values = np.clip(5 + factors[:, 0] + factors[:, 1], 2, 8).round().tolist()
        ids = [f"{NAME}-{number}" for number in range(first, min(first + len(factors), marks))]
        stored = await store.evaluations(ids)
        given = [
            Mark(id, image.sha256, f"juror {index % _JURORS}", values[index], (1, 10))
            for index, id in enumerate(ids)
            if (image := stored[id].image)
        ]
        await save_marks(store, NAME, given)


class Timing(NamedTuple):
    first: float
    """Seconds for the first ranking after a start."""
    first_processor: float
    mark: float
    """The median from sending a mark to reading it in the ranking."""
    processor: float
    megabytes: int
    """The process at its largest."""


def measure(settings: Settings, works: int) -> Timing:
    """For a process of its own, so that the memory is the web app's."""

    async def serve() -> Timing:
        async with (
            open_service(settings, run_stages=False) as service,
            listening(service) as url,
            aiohttp.ClientSession(url, raise_for_status=True) as client,
        ):
            return await _timed(client, works)

    return asyncio.run(serve())


async def _timed(client: aiohttp.ClientSession, works: int) -> Timing:
    async def best(sort: str) -> list[str]:
        query = {"collection": NAME, "sort": sort}
        async with client.get("/api/evaluations", params=query) as response:
            return [work["id"] for work in (await response.json())["items"]]

    start, used = time.perf_counter(), time.process_time()
    await best("predicted")
    first, later = (time.perf_counter() - start, time.process_time() - used), []
    for id in (f"{NAME}-{works - number - 1}" for number in range(_TRIES)):
        start, used = time.perf_counter(), time.process_time()
        mark = {"id": id, "juror": "juror 0", "mark": 10}
        async with client.post(f"/api/collections/{NAME}/marks", json={"marks": [mark]}):
            assert id in await best("mark"), "the new mark does not show"
        later.append((time.perf_counter() - start, time.process_time() - used))
    wall, processor = map(statistics.median, zip(*later, strict=True))
    most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Timing(*first, wall, processor, most // (2**20 if sys.platform == "darwin" else 2**10))
