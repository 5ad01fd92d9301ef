"""Worker processes on this machine, with topics, a database and a folder of their own."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeVar
from unittest.mock import patch
from uuid import uuid4

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from artjury.runtime.logs import configure_logs
from artjury.settings.load import Settings
from artjury_contracts.failures import ServiceDown
from artjury_loadtest.services import servers

T = TypeVar("T")


async def eventually(check: Callable[[], Awaitable[T | None]], timeout: float = 60) -> T:
    async with asyncio.timeout(timeout):
        while not (found := await check()):
            await asyncio.sleep(0.1)
    return found


class Worker:
    def __init__(self, command: list[str], environment: dict[str, str], folder: Path) -> None:
        self.port = servers.free_port()
        self.log = folder / f"worker-{self.port}.log"
        with self.log.open("wb") as log:
            environment = os.environ | environment | {"ARTJURY_WORKER__PORT": str(self.port)}
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    async def get(self, path: str) -> str | None:
        if self.process.poll() is not None:
            raise ServiceDown(f"A worker has ended:\n{self.log.read_text()[-3000:]}")
        with suppress(aiohttp.ClientError):
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
                return await response.text() if response.ok else None
        return None

    async def ready(self, timeout: float = 240) -> None:
        await eventually(lambda: self.get("/readyz"), timeout)

    async def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have this name and these labels."""
        families = text_string_to_metric_families(await eventually(lambda: self.get("/metrics")))
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    async def stop(self) -> int:
        self.process.terminate()
        return await asyncio.to_thread(self.process.wait)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Fleet:
    """Leaving the context kills whichever of its workers still run."""

    def __init__(self, kafka: str, mongo: str, folder: Path) -> None:
        name = f"run-{uuid4().hex[:8]}"
        self.folder = folder
        self.root = folder / "uploads"
        self.root.mkdir(parents=True)
        self.workers: list[Worker] = []
        self.environment = {
            "ARTJURY_KAFKA__BOOTSTRAP": kafka,
            "ARTJURY_KAFKA__PREFIX": name,
            "ARTJURY_KAFKA__PARTITIONS": "4",
            "ARTJURY_KAFKA__SESSION_TIMEOUT": "6",
            "ARTJURY_MONGO__URI": f"mongodb://{mongo}",
            "ARTJURY_MONGO__DATABASE": name,
            "ARTJURY_DATA_DIR": str(folder / "data"),
            "ARTJURY_INTAKE__ROOT": str(self.root),
        }

    @property
    def settings(self) -> Settings:
        with patch.dict(os.environ, self.environment):
            return Settings()

    def start(self, *stages: str, fake_models: bool = True, **environment: str) -> Worker:
        module = ["artjury_loadtest.fake_models"] if fake_models else ["artjury", "worker"]
        command = [sys.executable, "-m", *module, *stages]
        self.workers.append(worker := Worker(command, self.environment | environment, self.folder))
        return worker

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers:
            worker.kill()


@contextmanager
def own_servers() -> Iterator[tuple[Fleet, servers.Server, servers.Server]]:
    """A fleet with no workers yet, and a Kafka and a MongoDB that nothing else uses."""
    configure_logs("text", logging.ERROR)
    with (
        TemporaryDirectory() as folder,
        servers.kafka(Path(folder, "kafka")) as kafka,
        servers.mongo(Path(folder, "mongo")) as mongo,
        Fleet(kafka.address, mongo.address, Path(folder)) as fleet,
    ):
        yield fleet, kafka, mongo
