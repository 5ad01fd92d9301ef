"""`artjury-loadtest screening`."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np

from artjury.display.table import print_table
from artjury.screening.heads import shipped_weights
from artjury.settings.load import Settings, load_settings
from artjury.settings.storage import MongoSettings
from artjury.stages.resources import Resources
from artjury.training.features import Extractor
from artjury.training.screening.corpus import Corpus, embeddings_of
from artjury_loadtest.screening.rates import print_rates
from artjury_loadtest.screening.trial import Trial, fill, run_trial, screened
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
    pictures = screened(entries, embeddings, shipped_weights())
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
    timings = {
        "Screening a picture, processor time": [one.seconds for one in pictures],
        f"A duplicate check among {works:,} works": trial.checks,
        f"Similar works among {works:,}": trial.searches,
    }
    print_table(
        ["Milliseconds", "Median", "Mean", "95th percentile"],
        [
            [name, *(f"{1000 * x:.1f}" for x in (np.median(s), np.mean(s), np.quantile(s, 0.95)))]
            for name, s in timings.items()
        ],
    )
    print(f"Similar works hold {trial.recall:.1%} of the eight nearest by an exact search.")
    print(f"Reading the codes at start-up took {trial.start_up:.1f} s.")
