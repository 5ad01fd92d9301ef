"""`artjury-loadtest gallery`: do the pages stay as fast when the store grows?"""

import asyncio
import random
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import aiohttp

from artjury.display.table import print_table
from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.settings.storage import MongoSettings
from artjury.settings.web import WebSettings
from artjury.storage.store import Store
from artjury.storage.work import Work
from artjury.web.app import listening
from artjury_contracts.categories import Attribute, Category
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Principle, Style
from artjury_contracts.upload import sending_of
from artjury_loadtest.services import servers

SMALL = 1000
PATHS = [
    "/",
    "/?sort=aansps",
    "/?sort=title&after=m",
    "/?style=cubism&sort=aeki",
    "/?status=partial&sort=aansps",
    "/?where=age+group=12-14&sort=aansps",
    "/?where=age+group=adult&where=medium=ink&style=realism",
    "/?where=artist=entrant7x",
    "/?sort=title&before=m",
    "/?search=untitled",
    "/?search=harbour&sort=aansps",
    "/?search=entrant7x",
    "/?search=nowhere",
    "/?search=harbour+meadow",
    "/works/work-500",
    "/works/work-501",
    "/api/evaluations",
    "/api/evaluations/work-500",
]
_SUBJECTS = ["Untitled"] * 5 + ["Harbour", "Meadow", "Mother", "Orchard", "Storm", "Window"]
_CATEGORY = Category.OIL_CLASSICISM_LANDSCAPE


def made_up(number: int) -> Evaluation:
    """Half are of one style, as in a real open call. Each entrant has five works."""
    chance = random.Random(number)
    style = Style.REALISM if number % 2 else chance.choice(list(Style))
    mark = chance.uniform(0, 10)
    aansps = {
        "category": _CATEGORY,
        "category_chosen_by": "model",
        "total": mark,
        "attributes": dict.fromkeys(_CATEGORY.attributes, mark),
        "basis": dict.fromkeys(["total", *Attribute], "model-labelled"),
    }
    aeki = {
        "weights": dict.fromkeys(Principle, 0.25),
        "sub_scores": dict.fromkeys(Principle, overall := chance.uniform(0, 100)),
        "overall": overall,
        "critique": "A sentence of a critique, at about the usual length of one. " * 12,
        "call": {},
    }
    names = dict.fromkeys(["model", "checkpoint", "provider", "matrix", "prompt_version"], "none")
    return Evaluation.model_validate(
        {
            "id": f"work-{number}",
            "sending": sending_of(1_800_000_000_000, 0, number),
            "source": f"/entries/IMG_{number}.jpg",
            "status": "complete" if number % 17 else "partial",
            "image": {"sha256": chance.randbytes(32).hex(), "width": 4000, "height": 3000},
            "style": {"label": style, "confidence": 0.8, "uncertain": False},
            "aansps": aansps | names,
            "aeki": aeki | names if number % 17 else None,
            "metadata": {
                "title": f"{chance.choice(_SUBJECTS)} {chance.randrange(100)}",
                "artist": f"Entrant{number // 5}x",
                "medium": chance.choice(["Oil on canvas", "Ink", "Pastel"]),
                "age group": chance.choice(["Under 12", "12-14", "15-18", "Adult"]),
            },
        }
    )


async def fill(store: Store, works: int) -> None:
    await store.ping()
    for start in range(0, works, 500):
        batch = map(made_up, range(start, min(start + 500, works)))
        await store.save([Work.of(work) for work in batch])


@asynccontextmanager
async def _site(
    folder: Path, mongo: str | None, works: int
) -> AsyncIterator[aiohttp.ClientSession]:
    # Nothing of the user's own settings: made-up works must never reach a real store.
    settings = Settings.model_construct(
        data_dir=folder / uuid4().hex,
        mongo=MongoSettings.model_validate({"uri": mongo, "database": uuid4().hex}),
        web=WebSettings(port=0),
    )
    async with open_service(settings, run_stages=False) as service:
        await fill(service.store, works)
        async with (
            listening(service) as url,
            aiohttp.ClientSession(
                url, raise_for_status=True, timeout=aiohttp.ClientTimeout()
            ) as client,
        ):
            await asyncio.sleep(3)  # As long as it takes a person to open the address.
            yield client


async def _milliseconds(client: aiohttp.ClientSession, path: str) -> float:
    start = time.perf_counter()
    async with client.get(path) as response:
        await response.read()
    return (time.perf_counter() - start) * 1000


async def compare(small: aiohttp.ClientSession, large: aiohttp.ClientSession) -> None:
    rows = []
    for path in PATHS:
        turns = [[await _milliseconds(site, path) for site in (small, large)] for _ in range(31)]
        few, many = map(statistics.median, zip(*turns, strict=True))
        rows.append((path, f"{few:.1f}", f"{many:.1f}", f"{many / few:.2f}", round(turns[0][1])))
    print_table(["Page", "Small", "Large", "Ratio", "First request"], rows)


async def gallery(*, works: int = 100_000, mongo: bool = False, export: bool = False) -> None:
    """Time the pages over 1,000 made-up works and over many. Prints medians in milliseconds.

    Parameters
    ----------
    works
        In the large store.
    mongo
        Start a MongoDB of its own, in place of SQLite.
    export
        Time the large store's CSV export too.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="artjury-")))
        uri = f"mongodb://{stack.enter_context(servers.mongo(folder)).address}" if mongo else None
        async with _site(folder, uri, SMALL) as small, _site(folder, uri, works) as large:
            await compare(small, large)
            if export:
                seconds = await _milliseconds(large, "/api/export.csv") / 1000
                print(f"The CSV export of {works:,} works took {seconds:.1f} s.")
