"""Breaks a fleet of its own in every way that we know, and counts what went wrong."""

import asyncio
import json
import logging
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from PIL import Image

from artjury.cli.options import Flag
from artjury.pictures.rendition import render
from artjury.runtime import dead_letters
from artjury.runtime.codec import encode
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.lanes import LANES
from artjury.runtime.logs import configure_logs
from artjury.runtime.retry import Retrier
from artjury.runtime.transport import Transport
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury.storage.browsing import every
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane, Upload
from artjury_loadtest.fake_models import SLOW, mark_of
from artjury_loadtest.fleet import Fleet, own_servers
from artjury_loadtest.replicated import REPLICA_SET, brokers, primary, replica_set
from artjury_loadtest.services.servers import Server

_POLL_INTERVAL = 6


@dataclass(frozen=True)
class SentWork:
    id: str
    file: str
    sha256: str
    lane: Lane


Faults = dict[str, Callable[[], Awaitable[None]]]


async def faultrun(
    *, uploads: int = 2000, outage: float = 30, seed: int = 0, replicated: Flag = False
) -> int:
    """Start Kafka, MongoDB and six workers, and break each while uploads flow in both lanes.

    Exit status 1 if anything was lost, doubled, mixed or wrongly dead-lettered.

    Parameters
    ----------
    uploads
        Half are a backfill. A tenth send an id again, with another picture and in either lane.
    outage
        Seconds for which MongoDB is away, or with `--replicated` each server that is killed.
    replicated
        Use three brokers and a replica set, and kill each broker and then the primary.
    """
    with (_replicated if replicated else _single)(outage) as (fleet, faults):
        counts = await break_and_count(fleet, faults, uploads, outage, seed)
    print(json.dumps(counts, indent=2))
    return int(any(counts.values()))


@contextmanager
def _single(outage: float) -> Iterator[tuple[Fleet, Faults]]:
    with own_servers() as (fleet, kafka, mongo):
        faults: Faults = {
            "the broker restarts": partial(_restart, kafka, 0),
            f"MongoDB is away for {outage:g} s": partial(_restart, mongo, outage),
        }
        yield fleet, faults


@contextmanager
def _replicated(outage: float) -> Iterator[tuple[Fleet, Faults]]:
    async def kill(server: Server) -> None:
        server.process.kill()
        await _restart(server, outage)

    async def kill_the_primary() -> None:
        await kill(await asyncio.to_thread(primary, mongos))

    configure_logs("text", logging.ERROR)
    with (
        TemporaryDirectory() as folder,
        brokers(Path(folder, "kafka")) as kafkas,
        replica_set(Path(folder, "mongo")) as mongos,
    ):
        kafka, mongo = (",".join(node.address for node in nodes) for nodes in (kafkas, mongos))
        faults: Faults = {f"broker {n} dies": partial(kill, it) for n, it in enumerate(kafkas, 1)}
        with Fleet(kafka, f"{mongo}/?replicaSet={REPLICA_SET}", Path(folder)) as fleet:
            yield fleet, faults | {"MongoDB's primary dies": kill_the_primary}


async def _restart(server: Server, away: float) -> None:
    await asyncio.to_thread(server.stop)
    await asyncio.sleep(away)
    await asyncio.to_thread(server.start)


async def break_and_count(
    fleet: Fleet, server_faults: Faults, uploads: int, outage: float, seed: int
) -> dict[str, int]:
    chance = random.Random(seed)
    works = _draw(fleet.root, uploads, chance)
    fleet.environment |= {
        "ARTJURY_KAFKA__MAX_POLL_INTERVAL": str(_POLL_INTERVAL),
        "ARTJURY_MONGO__TIMEOUT": "3",
        "ARTJURY_WORKER__MAX_BACKOFF": "2",
        SLOW: f"{works[0].sha256}:{2 * _POLL_INTERVAL}",
    }
    workers = {stage: fleet.start(stage) for stage in STAGES}
    await asyncio.gather(*(worker.ready() for worker in workers.values()))

    async def kill(stage: str) -> None:
        workers[stage].kill()
        workers[stage] = fleet.start(stage)
        await workers[stage].ready()

    async def join_and_leave() -> None:
        guest = fleet.start("all")
        await guest.ready()
        await asyncio.sleep(5)
        await guest.stop()

    faults: Faults = {
        **{f"kill -9 {stage}": partial(kill, stage) for stage in STAGES},
        "a worker joins and leaves": join_and_leave,
        **server_faults,
    }
    async with open_kafka(fleet.settings.kafka) as transport:
        sender = Retrier("faultrun", fleet.settings.worker, transport.ping, blameless=True)
        share = -(-uploads // len(faults))
        for number, (name, fault) in enumerate(faults.items()):
            due = works[number * share : (number + 1) * share]
            # Half go first, as a burst, so that the fault finds work in flight.
            await sender.run(partial(_send, transport, due[: share // 2]))
            await asyncio.sleep(chance.uniform(0.02, 0.2))
            print(name, flush=True)
            breaking = asyncio.ensure_future(fault())
            for work in due[share // 2 :]:
                await sender.run(partial(_send, transport, [work]))
                await asyncio.sleep(2 / share)
            await breaking
            if name.startswith("kill"):
                await _settle(fleet, works[1 : (number + 1) * share], patience=outage / 2)
        return await _count(fleet, transport, works)


def _draw(folder: Path, count: int, chance: random.Random) -> list[SentWork]:
    works: list[SentWork] = []
    for number in range(count):
        path = folder / f"{number}.png"
        Image.frombytes("RGB", (16, 16), chance.randbytes(768)).save(path)
        id = chance.choice(works[1:][-40:]).id if number % 10 == 9 else f"work-{number}"
        works.append(SentWork(id, path.name, render(path).image.sha256, chance.choice(LANES)))
    return works


async def _send(transport: Transport, works: list[SentWork]) -> None:
    await transport.publish([encode(Upload(id=it.id, image=it.file, lane=it.lane)) for it in works])


def _reading(fleet: Fleet) -> Resources:
    """With more patience than the workers, who are meant to notice a short outage."""
    patient = fleet.settings.mongo.model_copy(update={"timeout": 60})
    return Resources(fleet.settings.model_copy(update={"mongo": patient}))


async def _settle(fleet: Fleet, works: list[SentWork], patience: float) -> dict[str, Evaluation]:
    """The complete evaluations of each id's last picture, once there are all or time is up."""
    latest = {work.id: work.file for work in works}
    deadline = monotonic() + patience
    async with _reading(fleet) as resources:
        while True:
            done = {
                id: record
                for id, record in (await resources.store.evaluations(latest)).items()
                if (record.status, record.source) == ("complete", latest[id])
            }
            if len(done) == len(latest) or monotonic() > deadline:
                return done
            await asyncio.sleep(0.5)


async def _count(fleet: Fleet, transport: Transport, works: list[SentWork]) -> dict[str, int]:
    latest = {work.id: work.sha256 for work in works}
    stored = await _settle(fleet, works, patience=180)
    await asyncio.gather(*(w.stop() for w in fleet.workers if w.process.poll() is None))
    published = [
        Evaluation.model_validate_json(record.value or b"")
        async for page in transport.backlog("faultrun", Topic.RESULTS, consume=False)
        for record in page
    ]
    async with _reading(fleet) as resources:
        ids = Counter([evaluation.id async for evaluation in every(resources.store, Query())])
    hashes = {work.file: work.sha256 for work in works}
    final = {(evaluation.id, evaluation.sending) for evaluation in stored.values()}
    return {
        "lost": len(latest) - len(stored),
        "never published": len(final - {(each.id, each.sending) for each in published}),
        "doubled": ids.total() - len(ids.keys() & latest.keys()),
        "mixed": sum(not _whole(each, hashes) for each in [*stored.values(), *published]),
        "dead-lettered": len([letter async for letter in dead_letters.waiting(transport)]),
    }


def _whole(evaluation: Evaluation, hashes: dict[str, str]) -> bool:
    """Whether the announcement and both halves are of one picture."""
    image, aeki, aansps = evaluation.image, evaluation.aeki, evaluation.aansps
    sha256 = hashes[evaluation.source or ""]
    if not (image and aeki and aansps):
        return False
    return image.sha256 == sha256 and sha256 in aeki.critique and aansps.total == mark_of(sha256)
