"""Stage 6: join the halves, store the evaluation, and publish it once it is finished."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.joiner import Joiner
from artjury.stages.resources import Resources
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.messages import Deleted, Failed, Outcome
from artjury_contracts.upload import sent_at

_BATCH = 512


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Any]]:
    store, images = resources.store, resources.images
    await store.ping()
    stored = Batcher("aggregate", Joiner(store).join, _BATCH)

    async def erase(sha256: str, before: float) -> None:
        if not await store.uses(sha256) and await images.delete_rendition(sha256, before=before):
            await store.forget(sha256)

    async def handle(outcome: Outcome) -> Outputs:
        record = await stored(outcome)
        if isinstance(record, Evaluation):
            finished = record.sending == outcome.sending and record.status != "pending"
            return [record] if finished else []
        if isinstance(outcome, Deleted):
            await images.delete_originals(outcome.id, before=sent_at(record.sending))
        if not isinstance(outcome, Failed) and outcome.image:
            # Work that was under way at the deletion may have left a picture or an answer since.
            late = not isinstance(outcome, Deleted)
            await erase(outcome.image.sha256, time.time() if late else sent_at(record.sending))
        return []

    yield Stage(handle, slots=2 * _BATCH, probe=store.ping)
