"""Ways in which one upload, one host or one fault once held up everybody else."""

import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path
from subprocess import PIPE
from unittest.mock import patch

import pytest
from PIL import Image

from artjury.runtime.kafka.transport import open_kafka
from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Upload
from artjury_loadtest import fake_models
from artjury_loadtest.drills.lanes import silent_host
from artjury_loadtest.fleet import eventually
from artjury_loadtest.standin.server import StandIn
from tests.needs import missing

TRIVIAL_MODELS = """
import asyncio, sys
from artjury_loadtest import fake_models
fake_models.STAGES.update(fake_models.stages())
"""

SERVE = f"""{TRIVIAL_MODELS}
from artjury.runtime import dead_letters
from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury_contracts.upload import Upload

async def serve():
    async with open_service(Settings(), run_stages=False) as service:
        await service.submit([Upload(id=name, image=name) for name in sys.argv[1:]])
    async with open_service(Settings()) as service:
        while not (letters := [each async for each in dead_letters.waiting(service.transport)]):
            await asyncio.sleep(0.05)
        for letter in letters:
            print(letter.id, letter.error.cause)

asyncio.run(serve())
"""

# Python runs this in every process. It stands for the kernel, which kills for want of memory.
KILLER = """
import os, signal
from PIL import ImageFile
load = ImageFile.ImageFile.load
def fatal(picture):
    if picture.width % 1000 == 666:
        if os.environ.get("KILL_ALL") and "CHILD" in os.environ["DEPTH"]:
            os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)
    return load(picture)
ImageFile.ImageFile.load = fatal
os.environ["DEPTH"] = "CHILD" if "DEPTH" in os.environ else "WORKER"
"""


async def python(program, *arguments, **environment):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(
        *command, env=os.environ | environment, stdout=PIPE, stderr=PIPE
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(), 100)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, output.decode(), errors.decode()


async def complete(service, ids):
    async def check():
        found = await service.store.evaluations(ids)
        return all(id in found and found[id].status == "complete" for id in ids)

    await eventually(check, 30)


async def test_urls_on_a_silent_host_delay_no_other_upload(root, monkeypatch):
    monkeypatch.setenv("ARTJURY_INTAKE__HOSTS", "127.0.0.1")
    with patch.dict(STAGES, fake_models.stages()):
        async with silent_host() as url, open_service(Settings()) as service:
            stuck = [Upload(id=f"stuck-{n}", image=f"{url}/{n}.jpg") for n in range(200)]
            await service.submit([*stuck, Upload(id="good", image="0.png")])
            await complete(service, ["good"])


@pytest.mark.parametrize(
    ("size", "killing", "starts"),
    [((666, 10), {"KILL_ALL": "1"}, 4), ((5666, 5666), {}, 1)],
    ids=["with the worker", "too large to risk"],
)
async def test_a_picture_that_kills_its_process_is_one_dead_letter(root, size, killing, starts):
    Image.new("L", size).save(root / "fatal.png")
    (root / "sitecustomize.py").write_text(KILLER)
    killing["PYTHONPATH"] = os.pathsep.join([str(root), *sys.path])
    names, said = ["fatal.png", "0.png", "1.png"], ""
    for start in range(starts):
        status, output, errors = await python(SERVE, *([] if start else names), **killing)
        said += output + errors
        assert status == (0 if start == starts - 1 else -9), said
    [letter] = [line for line in output.splitlines() if line.split()[0] in names]
    assert letter.startswith("fatal.png decoding it killed a process 3 times")
    assert re.search("a process died while it decoded this picture.*fatal.png", said)
    with patch.dict(STAGES, fake_models.stages()):
        async with open_service(Settings()) as service:
            await complete(service, names[1:])


async def test_a_full_disk_stops_evaluate_with_the_cause(root):
    program = f"""{TRIVIAL_MODELS}
import resource
from artjury.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
main()
"""
    for number in range(8, 200):
        shutil.copy(root / "0.png", root / f"{number}.png")
    status, _, errors = await python(program, "evaluate", root)
    assert status == 2
    assert re.search("disk|too large", errors.splitlines()[-1])
    assert len(errors.splitlines()) < 5


async def test_a_stop_waits_for_a_paid_call_and_begins_no_other(root, monkeypatch):
    monkeypatch.setattr("artjury.stages.pipeline.GRACE", 0.1)
    ids = [f"{number}.png" for number in range(4)]

    async def two_calls_began():
        return standin.counts["ok"] >= 2

    async with StandIn(latency=1).serving() as standin:
        monkeypatch.setenv("ARTJURY_LVLM__PROVIDER", "openai")
        monkeypatch.setenv("ARTJURY_LVLM__BASE_URL", standin.url)
        monkeypatch.setenv("ARTJURY_LVLM__CONCURRENCY", "2")
        with patch.dict(STAGES, fake_models.stages()):
            async with open_service(Settings()) as service:
                await service.submit([Upload(id=id, image=id) for id in ids])
                await eventually(two_calls_began)
            assert standin.counts["ok"] == 2
            standin.latency = 0
            async with open_service(Settings()) as service:
                await complete(service, ids)
    assert standin.counts["ok"] == 4


async def test_sendings_as_the_docs_make_them_are_ordered(fleet):
    if not shutil.which("kcat"):
        missing("This needs kcat.")
    page = (Path(__file__).parents[2] / "docs/kafka.md").read_text()
    line, command = re.search(r"echo '(.*)' \|\n +(kcat -P .*)", page).groups()
    kafka = fleet.settings.kafka
    command = command.replace("127.0.0.1:9092", kafka.bootstrap).replace("artjury", kafka.prefix)
    lines = [
        line.replace("work-17", str(id)).replace("Harbour", title)
        for id in range(200)
        for title in ("earlier", "later")
    ]
    async with open_kafka(kafka) as transport:
        kcat = await asyncio.create_subprocess_shell(command, stdin=PIPE)
        await kcat.communicate("\n".join(lines).encode())
        pages = transport.backlog("test", Topic.UPLOADS, consume=False)
        records = sorted([each async for page in pages for each in page], key=lambda it: it.stamp)
    uploads = [json.loads(record.value) for record in records]
    winners = {upload["id"]: upload["metadata"]["title"] for upload in uploads}
    assert list(winners.values()) == ["later"] * 200
