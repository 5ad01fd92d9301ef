"""What every drill has: a fleet, a stand-in LVLM, drawn pictures and the replay command."""

import asyncio
import json
import sys
from dataclasses import dataclass
from os import environ
from typing import Any

from artjury.stages.pipeline import STAGES
from artjury_loadtest.bench.pictures import drawn
from artjury_loadtest.fleet import Fleet, Worker, eventually
from artjury_loadtest.replay.tap import find_replicas
from artjury_loadtest.services.servers import Server
from artjury_loadtest.standin.server import StandIn

KEY = "sk-drill-0c5e7a91d3b64f28"

Figures = dict[str, tuple[float, bool]]
"""Each figure, and whether it is good enough."""


@dataclass
class DrillFixture:
    fleet: Fleet
    standin: StandIn
    mongo: Server
    real_models: bool
    uploads: int | None = None

    def __post_init__(self) -> None:
        self.pictures = self.fleet.root
        size = (800, 600) if self.real_models else (96, 72)
        for seed in range(12):
            (self.pictures / f"{seed}.jpg").write_bytes(drawn(seed, size))
        self.fleet.environment |= {
            "ARTJURY_KAFKA__PARTITIONS": "12",
            "ARTJURY_LVLM__PROVIDER": "openai",
            "ARTJURY_LVLM__BASE_URL": self.standin.url,
            "ARTJURY_LVLM__API_KEY": KEY,
        }

    async def start(self, *stages: str, count: int = 1, **environment: str) -> list[Worker]:
        """Returns once they have joined their groups."""
        kafka = self.fleet.settings.kafka
        before = await find_replicas(kafka, stages)
        local = self.fleet.environment["ARTJURY_LVLM__PROVIDER"] == "local"
        modelled = {"style", "score", "critique"} if local else {"style", "score"}
        fake_models = not self.real_models and bool(modelled & set(stages))
        workers = [
            self.fleet.start(*stages, fake_models=fake_models, **environment) for _ in range(count)
        ]
        for worker in workers:
            await worker.ready(600)

        async def joined() -> bool:
            now = await find_replicas(kafka, stages)
            return all(len(now[stage]) >= len(before[stage]) + count for stage in stages)

        await eventually(joined)
        return workers

    async def start_all_but(self, *stages: str) -> list[Worker]:
        return await self.start(*(stage for stage in STAGES if stage not in stages))

    async def command(self, *arguments: object) -> bytes:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", "from artjury_loadtest.main import main; main()"),
            *map(str, arguments),
            env=environ | self.fleet.environment,
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            return (await process.communicate())[0]
        finally:
            if process.returncode is None:
                process.kill()

    async def replay(self, *options: object, rate: float, seconds: float) -> Any:
        timing = "--rate", rate, "--seconds", seconds
        return json.loads(
            await self.command("replay", self.pictures, "--unique", "--json", *timing, *options)
        )

    async def backfill(self, count: int, *options: object) -> Any:
        """All at once."""
        return await self.replay("--shape", "burst", *options, rate=count, seconds=1)


def unfinished(findings: Any) -> Figures:
    missing = findings["sent"] - findings["complete"]
    return {f"not complete, of {findings['sent']}": (missing, not missing)}
