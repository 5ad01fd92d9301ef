"""All six stages on Kafka and MongoDB: with models that cost nothing, and with the real ones."""

import asyncio
import random
import statistics
import sys
from pathlib import Path

import psutil
from PIL import Image

from artjury_contracts.upload import Upload
from artjury_loadtest.bench.client import client_of
from artjury_loadtest.bench.evaluate import FEW, PEER, PLAIN
from artjury_loadtest.bench.pictures import photographs
from artjury_loadtest.bench.process import run_on
from artjury_loadtest.bench.race import Row
from artjury_loadtest.fleet import own_servers

_PAINTINGS = 12_000
# A process a core, with about the same work in each.
_WORKERS = (("intake", "style", "score"), ("prompt", "critique", "aggregate"))


async def six_stages() -> list[Row]:
    with own_servers() as (fleet, kafka, mongo):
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


async def photographs_through_kafka(paintings: Path | None) -> list[Row]:
    with own_servers() as (fleet, _, _):
        fleet.start(
            "all", fake_models=False, ARTJURY_LVLM__PROVIDER="none", ARTJURY_MODELS__DEVICE="cpu"
        )
        few, more = (
            photographs(fleet.root / str(count), count, paintings) for count in (FEW, FEW + 24)
        )
        rates: list[tuple[float, float]] = []
        async with client_of(fleet) as client:
            for turn in range(2):
                paths = [*more.iterdir(), *more.iterdir()]
                uploads = [Upload(id=f"{turn}-{n}", image=str(p)) for n, p in enumerate(paths)]
                ours = len(uploads) / await client.seconds_for(uploads)
                short, long = [await asyncio.to_thread(run_on, PLAIN, at, {}) for at in (few, more)]
                rates.append((ours, 24 / (long.seconds - short.seconds)))
    ours, theirs = map(statistics.median, zip(*rates, strict=True))
    return [Row("12-megapixel JPEGs through Kafka", ours, PEER, theirs, target=5)]


def _draw(folder: Path) -> list[Upload]:
    chance = random.Random(0)
    for number in range(_PAINTINGS):
        Image.frombytes("RGB", (16, 16), chance.randbytes(768)).save(folder / f"{number}.jpg")
    return [Upload(id=f"work-{number}", image=f"{number}.jpg") for number in range(_PAINTINGS)]
