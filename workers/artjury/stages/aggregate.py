"""Stage 6: join the halves, store the evaluation, and publish it once it is finished."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.again import missed_correction
from artjury.stages.cleanup import clean_up
from artjury.stages.joiner import Joiner
from artjury.stages.resources import Resources
from artjury_contracts.messages import Deleted, Deletion, Outcome

_BATCH = 512


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Any]]:
    store = resources.store
    await store.ping()
    stored = Batcher("aggregate", Joiner(store).join, _BATCH)

    async def handle(outcome: Outcome) -> Outputs:
        work = await stored(outcome)
        await clean_up(store, resources.images, work, outcome)
        if isinstance(outcome, Deleted):
            return [Deletion(id=outcome.id, sending=outcome.sending)]
        shown = work.shown
        if shown and shown.sending == outcome.sending and shown.status != "pending":
            return [shown, *filter(None, [missed_correction(work)])]
        return []

    yield Stage(handle, slots=2 * _BATCH, probe=store.ping)
