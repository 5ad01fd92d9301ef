"""Sends on schedule whatever the fleet does, and notes what comes back."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from artjury.runtime.codec import encode
from artjury.runtime.retry import Retrier
from artjury.runtime.transport import Outgoing, Transport
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import ServiceDown
from artjury_contracts.topics import Topic
from artjury_contracts.upload import sent_at
from artjury_loadtest.replay.recording import TimedUpload
from artjury_loadtest.replay.tap import Tap, find_replicas, open_tap

_SAMPLE_SECONDS = 5


@dataclass
class Run:
    """Times are in seconds from the start, by this machine's clock."""

    planned: dict[str, float]
    finished: dict[str, float] = field(default_factory=dict)
    statuses: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    providers: Counter[str] = field(default_factory=Counter)
    doubles: int = 0
    cached: int = 0
    lateness: float = 0
    """The most that an upload was acknowledged after its planned time."""
    first_sent: float = float("inf")
    """By the broker's clock."""
    replicas: list[dict[str, list[str]]] = field(default_factory=list)
    memory: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    """Times and megabytes, for each worker that is watched."""
    started: float = field(default_factory=time.monotonic)

    @property
    def now(self) -> float:
        return time.monotonic() - self.started

    def note(self, evaluation: Evaluation) -> None:
        if evaluation.id in self.finished:
            self.doubles += 1
            return
        self.finished[evaluation.id] = self.now
        self.statuses[evaluation.status] += 1
        self.causes.update(f"{error.stage}: {error.cause}" for error in evaluation.errors)
        if evaluation.aeki:
            self.providers[evaluation.aeki.provider] += 1
            self.cached += evaluation.aeki.call.cached


async def perform(
    schedule: list[TimedUpload],
    transport: Transport,
    settings: Settings,
    patience: float,
    watch: Sequence[str],
) -> Run:
    """Ends when every upload has a result, or none has come for `patience` seconds."""
    async with open_tap(settings.kafka, Topic.RESULTS, None) as tap, asyncio.TaskGroup() as tasks:
        run = Run({timed.upload.id: timed.at for timed in schedule})
        sending = tasks.create_task(_send(run, schedule, transport, settings))
        sampling = tasks.create_task(_sample(run, settings, watch))
        await _collect(run, tap, schedule[-1].at, patience)
        sending.cancel()
        sampling.cancel()
    return run


async def _send(
    run: Run, schedule: list[TimedUpload], transport: Transport, settings: Settings
) -> None:
    retrier = Retrier("replay", settings.worker, transport.ping, blameless=True)

    async def send(at: float, records: list[Outgoing]) -> None:
        sendings = await retrier.run(partial(transport.publish, records))
        run.first_sent = min(run.first_sent, *map(sent_at, sendings))
        run.lateness = max(run.lateness, run.now - at)

    async with asyncio.TaskGroup() as tasks:
        for at, due in groupby(schedule, lambda timed: timed.at):
            records = [encode(timed.upload) for timed in due]
            await asyncio.sleep(at - run.now)
            tasks.create_task(send(at, records))


async def _collect(run: Run, tap: Tap, last_send: float, patience: float) -> None:
    quiet_since = last_send
    # The last second is for doubles.
    while run.now - quiet_since < (1 if len(run.finished) == len(run.planned) else patience):
        for seen in await tap.poll():
            if seen.id in run.planned:
                run.note(Evaluation.model_validate_json(seen.value))
                quiet_since = max(quiet_since, run.now)


async def _sample(run: Run, settings: Settings, watch: Sequence[str]) -> None:
    while True:
        with suppress(ServiceDown):
            run.replicas.append(await find_replicas(settings.kafka, STAGES))
        for address in watch:
            with suppress(aiohttp.ClientError, TimeoutError, ValueError):
                sample = run.now, await _megabytes(address)
                run.memory[address].append(sample)
        await asyncio.sleep(_SAMPLE_SECONDS)


async def _megabytes(address: str) -> float:
    url, timeout = f"http://{address}/metrics", aiohttp.ClientTimeout(2)
    async with aiohttp.request("GET", url, timeout=timeout) as response:
        families = text_string_to_metric_families(await response.text())
    [resident] = (each for each in families if each.name == "process_resident_memory_bytes")
    return resident.samples[0].value / 1e6
