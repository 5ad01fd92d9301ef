import asyncio
import json
import os
import signal
import sys
from subprocess import PIPE
from unittest.mock import patch

import pytest
from PIL import Image

from artjury.cli.main import app
from artjury.stages.pipeline import STAGES
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import StandIn, at_random

# A background job ignores SIGINT, and its children would too.
WITH_TRIVIAL_MODELS = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
from artjury_loadtest import fake_models
from artjury.cli.main import main
fake_models.STAGES.update(fake_models.stages())
main()
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "entries").mkdir()
    for number in range(12):
        Image.new("RGB", (60, 40), (20 * number, 90, 40)).save(folder / f"{number:02}.png")
    return folder


@pytest.fixture
def evaluate(capfd):
    def evaluate(*arguments):
        with patch.dict(STAGES, fake_models.stages()):
            status = app(["evaluate", *map(str, arguments)], result_action="return_value")
        output, errors = capfd.readouterr()
        if "--json" in arguments:
            output = [json.loads(line) for line in output.splitlines()]
        return status, output, errors

    return evaluate


async def start(*arguments, program=("-c", WITH_TRIVIAL_MODELS), **environment):
    command = [sys.executable, *program, "evaluate", *arguments]
    environment = os.environ | environment
    return await asyncio.create_subprocess_exec(*command, env=environment, stdout=PIPE, stderr=PIPE)


def test_an_unreadable_file_fails_alone_and_results_keep_their_order(evaluate, folder):
    (folder / "03.png").write_bytes((folder / "03.png").read_bytes()[:60])
    status, works, errors = evaluate(folder, "--json")
    assert [work["source"] for work in works] == sorted(map(str, folder.iterdir()))
    assert [n for n, work in enumerate(works) if work["status"] != "complete"] == [3]
    assert status == 1
    assert "03.png: the PNG file is truncated" in errors


def test_an_address_that_cannot_be_read_fails_alone(evaluate, folder):
    _, works, _ = evaluate("http://[bad", "s3://[bad", "s3://", folder / "00.png", "--json")
    assert [work["status"] for work in works] == ["failed", "failed", "failed", "complete"]


async def test_a_rejected_key_stops_the_run_with_a_plain_message(folder):
    async with StandIn(choose_fault=at_random(1, [Fault.BAD_KEY])).serving() as standin:
        hosted = {
            "ARTJURY_LVLM__BASE_URL": standin.url,
            "ARTJURY_LVLM__API_KEY": "sk-hunter2-hunter2",
        }
        run = await start(folder, ARTJURY_LVLM__PROVIDER="openai", **hosted)
        _, errors = await run.communicate()
    assert (run.returncode, errors.count(b"\n")) == (2, 1)
    assert b"Check the API key" in errors
    assert b"hunter2" not in errors


def test_a_second_run_evaluates_only_what_has_changed(evaluate, folder, monkeypatch):
    def sendings(*options):
        return [work["sending"] for work in evaluate(folder, "--json", *options)[1]]

    first = sendings()
    Image.new("RGB", (60, 40), "red").save(folder / "05.png")
    second = sendings()
    assert [n for n in range(12) if first[n] != second[n]] == [5]
    monkeypatch.setenv("ARTJURY_AEKI__GAMMA", "0.9")
    third = sendings()
    assert not set(third) & set(second)
    assert not set(sendings("--style", "cubism")) & set(third)


def test_given_names_override_the_models_and_none_skips_the_critique(evaluate, folder, monkeypatch):
    _, [work], _ = evaluate(folder / "00.png", "--json", "--style", "Ink wash")
    assert (work["style"]["chosen_by"], work["aeki"]["weights"]["rhythm_flow"]) == ("upload", 0.6)
    monkeypatch.setenv("ARTJURY_LVLM__PROVIDER", "none")
    status, [kept, new], _ = evaluate(folder / "00.png", folder / "01.png", "--json")
    assert (status, new["status"], new["aeki"]) == (0, "complete", None)
    assert kept["aeki"]["critique"] == work["aeki"]["critique"]


def test_a_collection_has_works_of_its_own_and_needs_a_name(evaluate, folder):
    [usual], [named] = (
        evaluate(folder / "00.png", "--json", *options)[1]
        for options in ([], ["--collection", "open-2027"])
    )
    assert (usual["collection"], named["collection"]) == ("default", "open-2027")
    assert usual["id"] != named["id"]
    with pytest.raises(SystemExit):
        evaluate(folder, "--collection", "")


def test_a_few_works_get_cards_and_many_a_table_with_their_names_as_text(evaluate, folder):
    hostile = (folder / "00.png").rename(folder / "[red]x\x1b[2J.png")
    for source, heading in ((hostile, "Contrast and Harmony"), (folder, "Category")):
        _, output, _ = evaluate(source)
        assert heading in output
        assert "[red]x" in output
        assert "\x1b" not in output


async def test_ctrl_c_stops_cleanly_and_the_next_run_goes_on_from_there(folder):
    async with StandIn(latency=0.2).serving() as standin:
        hosted = {
            "ARTJURY_LVLM__PROVIDER": "openai",
            "ARTJURY_LVLM__BASE_URL": standin.url,
            "ARTJURY_LVLM__CONCURRENCY": "1",
        }
        first = await start(folder, "--json", **hosted)

        async def some_are_answered():
            return standin.counts["ok"] >= 3

        await eventually(some_are_answered)
        standin.latency = 2
        first.send_signal(signal.SIGINT)
        finished, errors = await first.communicate()
        assert (first.returncode, errors) == (130, b"Stopped. What was finished is kept.\n")
        assert standin.counts["ok"] < 12
        standin.latency = 0
        output, _ = await (await start(folder, "--json", **hosted)).communicate()
    assert output.startswith(finished)
    assert output.count(b'"status":"complete"') == 12
    assert standin.counts["ok"] <= 13


async def test_two_runs_over_the_same_files_both_finish(folder):
    runs = [await start(folder, "--json", "--style", style) for style in ("cubism", "baroque")]
    for run, style in zip(runs, ("cubism", "baroque"), strict=True):
        output, _ = await run.communicate()
        assert [json.loads(line)["style"]["label"] for line in output.splitlines()] == [style] * 12


async def test_a_model_that_cannot_be_downloaded_gets_a_plain_message(folder, tmp_path):
    offline = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    run = await start(folder, "--lvlm", "none", program=("-m", "artjury"), **offline)
    _, errors = await run.communicate()
    [said] = [line for line in errors.splitlines() if not line.startswith(b"Waiting for")]
    assert run.returncode == 2 and b"could not be downloaded" in said
