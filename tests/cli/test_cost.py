"""`--dry-run`, `spending` and `rescore`: what a run will cost, and runs that cost nothing."""

import asyncio
import json
import re
from unittest.mock import patch

import pytest
from PIL import Image

from artjury.cli.main import app
from artjury.service.service import open_service
from artjury.settings.load import load_settings
from artjury.stages.pipeline import STAGES
from artjury_contracts.curation import Edit
from artjury_loadtest import fake_models
from artjury_loadtest.standin.server import StandIn


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "entries").mkdir()
    for number, colour in enumerate(["red", "teal", "teal"]):
        Image.new("RGB", (60, 40), colour).save(folder / f"{number}.png")
    return folder


@pytest.fixture
async def standin(monkeypatch):
    async with StandIn().serving() as server:
        lvlm = {"PROVIDER": "openai", "BASE_URL": server.url, "INPUT_PRICE": 2, "OUTPUT_PRICE": 10}
        for name, value in lvlm.items():
            monkeypatch.setenv(f"ARTJURY_LVLM__{name}", str(value))
        yield server


@pytest.fixture
def artjury(capfd):
    async def run(*arguments, real_models=False):
        with patch.dict(STAGES, {} if real_models else fake_models.stages()):
            await asyncio.to_thread(app, list(map(str, arguments)), result_action="return_value")
        return capfd.readouterr().out

    return run


async def test_a_dry_run_foretells_the_calls_and_the_cost(artjury, standin, folder):
    assert "Calls: 2 " in await artjury("evaluate", folder, "--dry-run")
    assert not standin.counts
    await artjury("evaluate", folder)
    Image.new("RGB", (60, 40), "navy").save(folder / "3.png")
    (folder / "4.png").write_bytes(b"no picture")
    foretold = await artjury("evaluate", folder, "--collection", "next", "--dry-run")
    assert "Works: 5 (3 cached, 1 unreadable)" in foretold
    assert "Tokens: 1,000 in and 200 out" in foretold and "Cost: 0.0040" in foretold
    assert "Calls: 3 " in await artjury("evaluate", folder, "--audience", "child", "--dry-run")
    await artjury("evaluate", folder, "--collection", "next")
    assert standin.counts == {"ok": 3}
    assert "live: 0.0120 spent, with no cap" in await artjury("spending")


async def test_a_cap_from_the_command_holds_until_it_is_reset(artjury, standin, monkeypatch):
    monkeypatch.setenv("ARTJURY_LVLM__SPENDING_CAP", "5")

    async def caps(*options):
        return re.findall(r"cap of (\d+)", await artjury("spending", *options))

    assert await caps("--backfill-cap", 70) == await caps() == ["5", "70"]
    assert await caps("--reset") == ["5", "0"]


async def test_rescore_previews_and_then_updates_with_no_paid_call(artjury, standin, folder):
    async def stored():
        async with open_service(load_settings(), run_stages=False) as service:
            return await service.store.evaluations(ids)

    lines = (await artjury("evaluate", folder, "--json")).splitlines()
    ids = [json.loads(line)["id"] for line in lines]
    async with open_service(load_settings(), run_stages=False) as service:
        await service.edit(ids[:1], Edit(metadata={"title": "Red"}, ineligible="late"))
    before, calls = await stored(), standin.counts.total()
    for file in folder.iterdir():
        file.unlink()

    preview = await artjury("rescore", real_models=True)
    assert "3 of 3 works were judged by older models" in preview and "Rank then" in preview
    assert await stored() == before

    assert "Brought 3 up to date" in await artjury("rescore", "--apply", real_models=True)
    assert "0 of 3 works" in await artjury("rescore")
    assert standin.counts.total() == calls
    for id, work in (await stored()).items():
        assert work.aansps.checkpoint != before[id].aansps.checkpoint
        assert work.aeki.critique == before[id].aeki.critique
        assert (work.metadata, work.ineligible) == (before[id].metadata, before[id].ineligible)
