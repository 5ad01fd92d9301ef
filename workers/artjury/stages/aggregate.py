"""Stage 6: join the halves, store the evaluation, and publish it once it is finished."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.screening.duplicates import Duplicates
from artjury.stages.again import missed_correction
from artjury.stages.cleanup import clean_up
from artjury.stages.joiner import Joiner
from artjury.stages.resources import Resources
from artjury.stages.results import Joined, with_results
from artjury_contracts.messages import Deleted, Deletion, Outcome

# A live outcome may wait for one batch of a backfill at each step, so they are kept small.
_BATCH = 64


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Any]]:
    store = resources.store
    await store.ping()
    joiner, duplicates = Joiner(store), Duplicates(store)
    await duplicates.start()

    async def join(outcomes: list[Outcome]) -> list[Joined]:
        works = await joiner.join(outcomes)
        return with_results(outcomes, works, await duplicates.check(works))

    stored = Batcher("aggregate", join, _BATCH)

    async def handle(outcome: Outcome) -> Outputs:
        work, results = await stored(outcome)
        await clean_up(store, resources.images, work, outcome)
        if isinstance(outcome, Deleted):
            return [*results, Deletion(id=outcome.id, sending=outcome.sending)]
        finished = any(result.id == outcome.id for result in results)
        again = missed_correction(work) if finished else None
        return [*results, again] if again else results

    yield Stage(handle, slots=2 * _BATCH, probe=store.ping)
