"""`artjury-loadtest commands`: does a command or request grow faster than its collection?"""

import asyncio
import csv
import random
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp

from artjury.display.table import print_table
from artjury.sources.folders import is_meant_as_picture, walk
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.bench.process import default_environment

_ARTJURY = sys.executable, "-m", "artjury_loadtest.fake_command"
_COMMANDS = [
    "evaluate works.csv --dry-run --lvlm openai",
    "evaluate works.csv",
    "evaluate works.csv --json",
    "marks import marks.csv --scale 1 10",
    "marks report",
    "marks next",
    "marks export training/marks.csv",
    *(f"export all.{ending}" for ending in ("csv", "jsonl", "xlsx", "html")),
    "export best.html --sort predicted --top 20",
    "feedback letters",
    "rescore --sample 0",
    "rescore --apply",
    "spending",
]
_OURS = "/api/collections/default"
_READS = [
    *("/", "/?sort=predicted", "/?marked=false&sort=aansps", "/collections", "/settings"),
    *("/flags", "/jury", "/jury/marking/default/turn", "/works/{id}", "/api/similar/{id}"),
    *("/api/ids", "/api/export.csv", "/api/feedback.zip"),
    *(f"{_OURS}/{path}" for path in ("jurors", "jury/next", "jury/report", "marks", "marks.zip")),
]

Timed = tuple[str, float]


def commands(paintings: Path, *, works: int = 400) -> None:
    """Time each command and request on a collection, and on one ten times its size, in seconds.

    Parameters
    ----------
    paintings
        A folder with ten times `works` pictures. The models are replaced by trivial ones.
    works
        In the smaller collection.
    """
    paths = sorted(filter(is_meant_as_picture, walk(paintings.absolute())))
    if len(paths) < 10 * works:
        raise Misconfigured(f"{paintings} holds {len(paths)} pictures, not {10 * works}.")
    small, large = (dict(_time_all(random.Random(0).sample(paths, n * works))) for n in (1, 10))
    rows = [(k, f"{small[k]:.3f}", f"{large[k]:.3f}", f"{large[k] / small[k]:.1f}") for k in small]
    print_table(["Command or request", f"{works:,}", f"{10 * works:,}", "Ratio"], rows)


def _time_all(pictures: Sequence[Path]) -> Iterator[Timed]:
    with TemporaryDirectory(prefix="artjury-") as name:
        _write_tables(folder := Path(name), pictures)
        (folder / "training").mkdir()
        environment = default_environment()
        environment |= {"ARTJURY_DATA_DIR": "data", "OPENAI_API_KEY": "unused"}
        where: dict[str, Any] = {"cwd": folder, "env": environment, "text": True}
        for command in _COMMANDS:
            start = time.perf_counter()
            done = subprocess.run([*_ARTJURY, *command.split()], capture_output=True, **where)
            if done.returncode:
                raise RuntimeError(f"`{command}` failed:\n{done.stderr[-2000:]}")
            yield f"`{command}`", time.perf_counter() - start
        serve = [*_ARTJURY, "serve", "--port", "0"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=log, **where) as server,
        ):
            try:
                assert server.stdout
                yield from asyncio.run(_time_requests(server.stdout.readline().split()[-1], folder))
            finally:
                server.kill()


def _write_tables(folder: Path, pictures: Sequence[Path]) -> None:
    """Each entrant has five works, and three jurors mark half of all."""
    chance = random.Random(0)
    works = [(path, f"Work {n}", f"Entrant {n // 5}") for n, path in enumerate(pictures)]
    marks = [(path, *chance.choices(range(1, 11), k=3)) for path in pictures[::2]]
    _write_csv(folder / "works.csv", [("file", "title", "artist"), *works])
    _write_csv(folder / "marks.csv", [("file", "juror 1", "juror 2", "juror 3"), *marks])


def _write_csv(path: Path, rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


async def _time_requests(url: str, folder: Path) -> list[Timed]:
    """Each is the first of its kind since the server started."""
    await asyncio.sleep(3)  # As long as it takes a person to open the address.
    async with aiohttp.ClientSession(url, raise_for_status=True) as client:
        timed = []
        async for method, path, options in _requests(client, folder):
            start = time.perf_counter()
            address = path.format(id=options.pop("id", ""))
            async with client.request(method, address, **options) as response:
                await response.read()
            timed.append((f"`{method} {path}`", time.perf_counter() - start))
        return timed


async def _requests(
    client: aiohttp.ClientSession, folder: Path
) -> AsyncIterator[tuple[str, str, dict[str, Any]]]:
    ids = sorted((await (await client.get("/api/ids")).json())["ids"])
    for path in _READS:
        yield "GET", path, {"id": ids[0]}
    yield "POST", f"{_OURS}/marks", {"json": {"marks": [{"id": ids[0], "mark": 5}]}}
    yield "GET", "/?sort=predicted&marked=false", {}
    for path, name in (("marks/import", "marks.csv"), ("catalogue", "works.csv")):
        with (folder / name).open("rb") as file:
            yield "POST", f"{_OURS}/{path}", {"data": {"file": file}}
    yield "PUT", f"{_OURS}/jury/scale", {"json": {"low": 0, "high": 100}}
    yield "PUT", f"{_OURS}/jury/round", {"json": {"ids": ids[::2]}}
    yield "PATCH", "/api/evaluations/{id}", {"id": ids[0], "json": {"ineligible": "Late"}}
    yield "PATCH", "/api/evaluations", {"json": {"ids": ids, "metadata": {"room": "A"}}}
    yield "DELETE", "/api/evaluations/{id}", {"id": ids[0]}
    yield "POST", "/api/deletions", {"json": {"ids": ids}}
