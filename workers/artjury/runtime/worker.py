"""A worker process: some stages on Kafka, until it is told to stop."""

import asyncio
import gc
import os
import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

import structlog

from artjury.runtime.health import health_routes, serving
from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.logs import configure_logs
from artjury.runtime.retry import wait_for_service
from artjury.runtime.stage_group import StageGroup, StageSpec
from artjury.settings.runtime import KafkaSettings, WorkerSettings

log = structlog.get_logger()


def run_worker(
    specs: Sequence[StageSpec], kafka: KafkaSettings, settings: WorkerSettings, log_format: str
) -> NoReturn:
    configure_logs(log_format)
    collect_garbage_seldom()
    try:
        from uvloop import run
    except ImportError:  # There is none for Windows.
        from asyncio import run  # type: ignore[assignment]
    run(work(specs, kafka, settings))
    # All is committed. A usual exit would wait, past the grace period, for a model's batch.
    os._exit(0)


def collect_garbage_seldom() -> None:
    """Messages make no cycles, but by default a few hundred in flight set off a collection."""
    gc.set_threshold(50_000, 10, 10)


async def _collect_garbage_regularly(ready: Callable[[], bool]) -> None:
    """A failure does make a cycle, and one may hold a picture. Counting objects misses that."""
    while not ready():
        await asyncio.sleep(1)
    gc.collect()
    gc.freeze()  # So that no later collection walks the models.
    while True:
        await asyncio.sleep(5)
        gc.collect()


async def work(specs: Sequence[StageSpec], kafka: KafkaSettings, settings: WorkerSettings) -> None:
    stages = StageGroup(specs, settings)
    async with (
        serving(health_routes(stages.alive, stages.ready), settings),
        wait_for_service(partial(open_kafka, kafka)) as transport,
        transport.status.announcing_pauses(),
        stages.working(transport),
    ):
        collecting = asyncio.create_task(_collect_garbage_regularly(stages.ready))
        await told_to_stop()
        collecting.cancel()
        log.info("draining")
    log.info("stopped")


async def told_to_stop() -> None:
    """Wait for SIGTERM or Ctrl-C. A second signal then acts as it usually does."""
    loop = asyncio.get_running_loop()
    told = asyncio.Event()
    signals = (signal.SIGTERM, signal.SIGINT)
    usual = [
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(told.set)) for each in signals
    ]
    try:
        await told.wait()
    finally:
        for each, handler in zip(signals, usual, strict=True):
            signal.signal(each, handler)
