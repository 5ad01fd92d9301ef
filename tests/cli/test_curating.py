"""A curator's whole job, through the commands."""

import asyncio
import csv
import sys
from pathlib import Path
from subprocess import PIPE
from unittest.mock import patch

import aiohttp
from PIL import Image

from artjury.cli.main import app
from artjury.stages.pipeline import STAGES
from artjury_loadtest import fake_models

ENDINGS = ["jpg", "png", "tif", "webp", "gif", "bmp", "jp2"]


def run(*arguments):
    with patch.dict(STAGES, fake_models.stages()):
        return app(list(arguments), result_action="return_value")


def exported(*options):
    run("export", "out.csv", *options)
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_an_open_call_ends_with_every_file_and_row_in_the_export(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    names = [f"Zoë {n % 30}/IMG {n // 30}.{ENDINGS[n % 7]}" for n in range(300)]
    for n, name in enumerate(names):
        (path := tmp_path / "show" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 30), (n % 256, n // 2, 90)).save(path)
    (tmp_path / "show" / names[0]).write_bytes(b"")
    (tmp_path / "show/statement.pdf").write_bytes(b"%PDF")
    rows = [f"{name.upper()};Été nº {n};" for n, name in enumerate(names[:290])]
    rows += ["", ";No picture;", "lost.jpg;Lost;", f"{names[290]};Styled;Post-Impressionist"]
    lines = ["Spring show", "FILE;Title;Style", *rows]
    (tmp_path / "entries.csv").write_text("\n".join(lines), "cp1252")

    assert run("evaluate", "show", "entries.csv", "--json") == 1
    assert "statement.pdf: it is not a picture" in capfd.readouterr().err
    everything = exported()
    works = {row["title"]: row for row in everything}
    assert len(everything) == 302
    assert {str(tmp_path / "show" / name) for name in names} < {row["source"] for row in everything}
    assert all(works[f"Été nº {n}"]["source"].endswith(names[n]) for n in range(290))
    failed = {title for title, row in works.items() if row["status"] != "complete"}
    assert failed == {"Été nº 0", "No picture", "Lost"}
    assert works["Styled"]["style"] == "post_impressionism"

    totals = sorted(float(row["aansps_total"] or 0) for row in everything)
    shortlist = exported("--sort", "aansps", "--top", "5")
    assert [float(row["aansps_total"]) for row in shortlist] == totals[:-6:-1]


async def test_serve_says_where_it_is_and_stops_when_told():
    program = "from artjury.cli.main import main; from artjury.stages.pipeline import STAGES; "
    command = [sys.executable, "-c", program + "STAGES.clear(); main()", "serve", "--port", "0"]
    server = await asyncio.create_subprocess_exec(*command, stdout=PIPE)
    try:
        url = (await server.stdout.readline()).decode().split()[-1]
        assert url.startswith("http://127.0.0.1:")
        async with aiohttp.request("GET", url) as response:
            assert "Add pictures" in await response.text()
    finally:
        server.terminate()
    assert await server.wait() == 0
