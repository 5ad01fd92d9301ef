"""`record` and `replay` against real workers, Kafka and MongoDB, and the stand-in LVLM."""

import json

import pytest

from artjury.stages.resources import Resources
from artjury.storage.browsing import every
from artjury.storage.listing import Query
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.drills.fixture import DrillFixture
from artjury_loadtest.replay.command import replay
from artjury_loadtest.replay.record import record
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import StandIn


@pytest.fixture
async def fixture(fleet, mongo, monkeypatch):
    async with StandIn(latency=0.5).serving() as standin:
        fixture = DrillFixture(fleet, standin, mongo, real_models=False)
        fleet.environment |= {"ARTJURY_KAFKA__PARTITIONS": "2", "ARTJURY_LVLM__CONCURRENCY": "2"}
        for name, value in fleet.environment.items():
            monkeypatch.setenv(name, value)
        yield fixture


async def test_a_replay_finds_the_bottleneck_and_its_recording_costs_nothing_to_repeat(
    fixture, tmp_path, capsys
):
    [worker] = await fixture.start_all_but()
    page, folder, address = tmp_path / "report.html", fixture.pictures, f"127.0.0.1:{worker.port}"
    options = {"unique": True, "target": 20, "report": page, "watch": [address], "json": True}
    assert await replay(str(folder), rate=8, seconds=2, **options) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["complete"], found["lost"], found["doubles"]) == (16, 0, 0)
    assert fixture.standin.counts == {"ok": 16}
    assert found["bottleneck"] == "critique" and 2.5 < found["capacity"] <= 4
    assert found["stages"][3]["replicas_needed"] >= 7
    assert page.read_text().count("<img") == 4
    async with Resources(fixture.fleet.settings) as resources:
        [collection] = {work.collection async for work in every(resources.store, Query())}
    assert collection.startswith("replay-")

    await record(recording := tmp_path / "stream.jsonl")
    assert await replay(str(recording), speed=4, p95=1e-6) == 1
    shown = capsys.readouterr().out
    assert "16 critiques came from the cache" in shown and "Missed: The p95" in shown
    assert fixture.standin.counts == {"ok": 16}

    fixture.standin.choose_fault = lambda _: Fault.NO_CREDIT
    assert await replay(str(folder), rate=50, unique=True, patience=2) == 1
    shown = capsys.readouterr().out
    assert "bottleneck is critique" in shown and "12 of 12 uploads got no result" in shown


async def test_recording_under_the_wrong_prefix_says_so(fixture, tmp_path):
    with pytest.raises(Misconfigured, match="ARTJURY_KAFKA__PREFIX"):
        await record(tmp_path / "stream.jsonl")
