"""A curator's whole job, through the commands."""

import asyncio
import csv
import json
import re
import sys
from pathlib import Path
from subprocess import PIPE
from unittest.mock import patch

import aiohttp
import pytest
from PIL import Image

from artjury.cli.main import app
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury_contracts.failures import BadItem
from artjury_loadtest import fake_models
from tests.works import put, work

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

    assert run("evaluate", "show", "entries.csv", "--encoding", "cp1252", "--json") == 1
    assert "statement.pdf: it is not a picture" in capfd.readouterr().err
    everything = exported()
    works = {row["title"]: row for row in everything}
    assert len(everything) == 302
    run("export", "out.jsonl")
    whole = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    sources = {one["id"]: one["source"] for one in whole}
    assert {str(tmp_path / "show" / name) for name in names} < set(sources.values())
    assert all(sources[works[f"Été nº {n}"]["id"]].endswith(names[n]) for n in range(290))
    assert str(tmp_path) not in Path("out.csv").read_text("utf-8")
    failed = {title for title, row in works.items() if row["status"] != "complete"}
    assert failed == {"Été nº 0", "No picture", "Lost"}
    assert works["Styled"]["style"] == "post_impressionism"

    totals = sorted(float(row["aansps_total"] or 0) for row in everything if row["aansps_rank"])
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
            assert "Add files" in await response.text()
    finally:
        server.terminate()
    assert await server.wait() == 0


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Three entrants of one collection, and a namesake in another."""
    monkeypatch.chdir(tmp_path)
    people = ["Anna Berg", "Annabel Bergman", "anna berg", "../Zoë: 7B", ""]
    works = [
        work(
            n,
            total=n + 1,
            collection="open",
            metadata={"title": f"Study {n}", "student": name, "email": f"{n}@x.example", "age": n},
        )
        for n, name in enumerate(people)
    ]
    works.append(work(9, total=9, metadata={"title": "Last year", "artist": "Anna Berg"}))

    async def fill():
        async with Resources(Settings()) as resources:
            await put(resources.store, *works)

    asyncio.run(fill())


def titles_in(name):
    return re.findall(r"<h1[^>]*>(.*?)</h1>", Path(name).read_text("utf-8"))


@pytest.mark.parametrize(
    "choice",
    [
        ["--search", "anna berg"],
        ["--where", "Artist=ANNA BERG"],
        ["--where", "age=0", "--where", "age=2"],
        ["--id", "work-0", "--id", "work-2"],
    ],
)
def test_an_entrants_page_holds_her_works_and_nothing_private(entries, choice):
    run("export", "anna.html", "--collection", "open", *choice)
    assert titles_in("anna.html") == ["Study 0", "Study 2"]
    assert not re.search("Annabel|@x.example|/private", Path("anna.html").read_text("utf-8"))


def test_a_rank_in_a_file_does_not_depend_on_what_else_it_holds(entries):
    [alone] = exported("--search", "annabel")
    assert alone["aansps_rank"] == alone["aansps_rank_in_style"] == "4"
    assert alone in exported()


def test_feedback_is_a_file_for_each_entrant_of_each_collection(entries, capfd):
    run("feedback", "out", "--by", "Artist", "--show", "age")
    assert {path.name: titles_in(path) for path in Path("out").iterdir()} == {
        "Anna Berg.html": ["Study 0", "Study 2"],
        "Annabel Bergman.html": ["Study 1"],
        "_Zoë_ 7B.html": ["Study 3"],
        "Anna Berg (default).html": ["Last year"],
    }
    assert "Left out 4.jpg: it has no Artist" in capfd.readouterr().err
    page = Path("out/Annabel Bergman.html").read_text("utf-8")
    assert re.findall(r"<dt[^>]*>(.*?)<", page) == ["age"]
    assert "@x.example" not in page


@pytest.mark.parametrize(
    "option", ["--by=emial", "--show=emial", "--where=emial=a", "--collection=opne"]
)
def test_a_misspelt_name_is_refused_before_any_file_is_written(entries, option):
    with pytest.raises(BadItem, match=r"'emial'.*email|'opne'.*open"):
        run("feedback", "out", option)
    assert not Path("out").exists()
