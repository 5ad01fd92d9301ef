import json
import os
import sys
from asyncio import create_subprocess_exec
from subprocess import PIPE

import pytest
from PIL import Image

from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Outgoing
from artjury.stages.resources import Resources
from artjury_contracts.topics import Topic
from artjury_loadtest.fleet import eventually


class Gallery:
    """A client of the fleet."""

    def __init__(self, fleet):
        self.fleet = fleet

    def draw(self, name, colour="teal"):
        Image.new("RGB", (90, 60), colour).save(path := self.fleet.root / name)
        return path

    async def send(self, *uploads):
        records = [
            Outgoing(Topic.UPLOADS, each["id"], json.dumps(each).encode()) for each in uploads
        ]
        async with open_kafka(self.fleet.settings.kafka) as transport:
            return await transport.publish(records)

    async def finished(self, id, status="complete"):
        async with Resources(self.fleet.settings) as resources:

            async def check():
                found = (await resources.store.evaluations([id])).get(id)
                return found if found and found.status == status else None

            return await eventually(check)

    async def run(self, *command):
        environment = os.environ | self.fleet.environment
        process = await create_subprocess_exec(
            sys.executable, *command, env=environment, stdout=PIPE
        )
        output, _ = await process.communicate()
        assert process.returncode == 0
        return output.decode()

    async def artjury(self, *arguments):
        return await self.run("-m", "artjury", *arguments)


@pytest.fixture
def root(tmp_path, monkeypatch):
    (root := tmp_path / "uploads").mkdir()
    for number in range(8):
        Image.new("RGB", (60, 40), (30 * number, 90, 40)).save(root / f"{number}.png")
    monkeypatch.setenv("ARTJURY_INTAKE__ROOT", str(root))
    return root


@pytest.fixture
def gallery(fleet):
    return Gallery(fleet)
