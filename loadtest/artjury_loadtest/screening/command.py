"""`artjury-loadtest screening`."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np

from artjury.display.table import print_table
from artjury.settings.load import Settings, load_settings
from artjury.settings.storage import MongoSettings
from artjury.stages.resources import Resources
from artjury.training.features import Extractor
from artjury.training.screening.corpus import Corpus, embeddings_of
from artjury_loadtest.screening.rates import print_rates
from artjury_loadtest.screening.trial import Timing, Trial, fill, run_trial, screened
from artjury_loadtest.services import servers


def screening(folder: Path, /, *, works: int = 100_000, mongo: bool = False) -> None:
    """Print how often each flag is right on pictures that it was not fitted to, and the timings.

    Parameters
    ----------
    folder
        Holds art, drawings, photographs and graphics, each with a folder for each source.
    works
        How many made-up works are in the store beforehand.
    mongo
        Use a MongoDB of its own, and not SQLite.
    """
    own = load_settings()
    corpus = Corpus(folder)
    entries = corpus.real() + corpus.copies() + corpus.faults_to_measure()
    embeddings = embeddings_of(entries, Extractor(own.models, own.data_dir))
    pictures, screenings = screened(entries, embeddings)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        uri = f"mongodb://{stack.enter_context(servers.mongo(scratch)).address}" if mongo else None
        # Nothing of the user's own settings: made-up works must never reach a real store.
        database = MongoSettings.model_validate({"uri": uri, "database": uuid4().hex})
        settings = Settings.model_construct(data_dir=scratch, mongo=database)

        async def run() -> Trial:
            async with Resources(settings) as resources:
                await fill(resources.store, works)
                return await run_trial(resources.store, pictures, works)

        trial = asyncio.run(run())
    print_rates(entries, trial.works)
    new = zip(trial.checks, trial.works, strict=True)
    timings = {
        "Screening a picture": screenings,
        "A duplicate check": trial.checks,
        "The same, where it finds none": Timing(
            turn for turn, work in new if not any(flag.of for flag in work.flags)
        ),
        "Similar works": trial.searches,
        "Reading the codes at start-up": trial.start_up,
    }
    print_table(
        [f"Milliseconds, at {works:,} works", "Median", "95th percentile", "Mean processor time"],
        [[name, *_milliseconds(timing)] for name, timing in timings.items()],
    )
    print(f"Similar works hold {trial.recall:.1%} of the eight nearest by an exact search.")


def _milliseconds(timing: Timing) -> list[str]:
    clock, processor = 1000 * np.array(timing).T
    return [f"{figure:,.1f}" for figure in (*np.quantile(clock, [0.5, 0.95]), processor.mean())]
