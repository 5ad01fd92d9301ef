"""`artjury-loadtest jury`."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from cyclopts import App

from artjury.cli.options import Flag
from artjury.display.table import print_table
from artjury.jury.report import srocc
from artjury.settings.load import Settings, load_settings
from artjury.settings.storage import MongoSettings
from artjury.settings.web import WebSettings
from artjury.stages.resources import Resources
from artjury_loadtest.jury import accuracy
from artjury_loadtest.jury.trial import Trial, put_works
from artjury_loadtest.services import servers

if TYPE_CHECKING:
    from artjury_loadtest.jury.rated import Rated

app = App(name="jury", help="Measure how well and how fast a collection's own jury is learnt.")


@app.command
async def learning(*tables: Path, draws: int = 30, shuffles: int = 40) -> None:
    """Predict a collection from 40 random marks, and search it for its best tenth.

    Parameters
    ----------
    tables
        Each has `file` and `mark`. Embeddings are cached in the data folder.
    draws
        Of 40 works to mark.
    shuffles
        Draws with shuffled marks, from which the report should learn nothing.
    """
    rows = []
    for rated in _read(tables, panel=False):
        marks = rated.marks[:, 0]
        async with _trial(rated) as trial:
            rows.append(
                [
                    rated.name,
                    srocc(rated.totals, marks),
                    *await accuracy.from_few_marks(trial, marks, draws),
                    await accuracy.best_tenth_found(trial, marks),
                    await accuracy.called_nothing(trial, marks, shuffles, shuffled=True),
                    await accuracy.called_nothing(trial, marks, draws, shuffled=False),
                ]
            )
    header = ["Total alone", "40 marks", "Standard error", "Interval holds", "Best tenth found"]
    print_table(["Set", *header, "Nothing learnt: shuffled", "Real"], rows)


@app.command
async def panel(first: Path, second: Path, /, *, draws: int = 100) -> None:
    """Give each work 2 of 6 jurors, and compare with all the other people.

    Parameters
    ----------
    first
        Has `file`, and a column for each person. Its total is fitted to the second's marks.
    second
        Likewise, and the other way round.
    draws
        Of the 6 jurors. The figures differ by about 0.07 from one to the next.
    """
    from artjury_loadtest.jury.rated import with_total_from

    rows, halves = [], _read((first, second), panel=True)
    for rated in map(with_total_from, halves, reversed(halves)):
        async with _trial(rated) as trial:
            total = srocc(rated.totals, rated.marks.mean(1))
            rows.append(
                [rated.name, total, *await accuracy.from_a_panel(trial, rated.marks, draws)]
            )
    print_table(["Set", "Total alone", "Plain mean", "Jury's mark", "Predicted"], rows)


@app.command
async def speed(*, works: int = 10_000, marks: int = 2000, mongo: Flag = False) -> None:
    """Time a new mark's way into the ranking, in seconds.

    Parameters
    ----------
    works
        Made up, in one collection.
    marks
        Stored beforehand.
    mongo
        Start a MongoDB of its own, in place of SQLite.
    """
    from artjury_loadtest.jury.speed import fill, measure

    with _own_store(mongo) as settings, ProcessPoolExecutor(1, get_context("spawn")) as process:
        async with Resources(settings) as resources:
            await fill(resources.store, works, marks)
        timing = await asyncio.wrap_future(process.submit(measure, settings, works))
    header = ["Works", "Marks", "First ranking", "Processor", "A new mark", "Processor", "MB"]
    print_table(header, [(works, marks, *timing)])


def _read(tables: tuple[Path, ...], *, panel: bool) -> list["Rated"]:
    from artjury.training.features import Extractor
    from artjury_loadtest.jury.rated import read_rated

    settings = load_settings()
    extractor = Extractor(settings.models, settings.data_dir)
    return [read_rated(table, extractor, panel=panel) for table in tables]


@contextmanager
def _own_store(mongo: bool = False) -> Iterator[Settings]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="artjury-")))
        uri = f"mongodb://{stack.enter_context(servers.mongo(folder)).address}" if mongo else None
        yield Settings.model_construct(
            data_dir=folder / "data",
            mongo=MongoSettings.model_validate({"uri": uri}),
            web=WebSettings(port=0),
        )


@asynccontextmanager
async def _trial(rated: "Rated") -> AsyncIterator[Trial]:
    from artjury.vision.embedder import SERVED

    with _own_store() as settings:
        async with Resources(settings) as resources:
            await put_works(
                resources.store, rated.name, 0, SERVED.name, rated.embeddings, rated.totals
            )
            scale = float(rated.marks.min()), float(rated.marks.max())
            yield Trial(resources.store, settings.data_dir, rated.name, len(rated.marks), scale)
