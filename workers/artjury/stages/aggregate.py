"""Stage 6: join the halves, store the evaluation, and publish it once it is finished."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.merge import Record, merge
from artjury.stages.resources import Resources
from artjury.storage.store import Entry, Store
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.messages import Deleted, Failed, Outcome
from artjury_contracts.upload import sent_at

_BATCH = 512


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Any]]:
    store, images = resources.store, resources.images
    await store.ping()
    stored = Batcher("aggregate", partial(_store_all, store), _BATCH)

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


async def _store_all(store: Store, outcomes: Sequence[Outcome]) -> list[Record]:
    """The record as each outcome left it. One read and one write serve the whole batch."""
    results: dict[int, Record] = {}
    ids = {outcome.id for outcome in outcomes}
    while ids:
        before = await store.read(ids)
        after: dict[str, Entry] = {}
        for index, outcome in enumerate(outcomes):
            if outcome.id in ids:
                record, revision = after.get(outcome.id) or before.get(outcome.id, (None, 0))
                results[index] = merged = merge(record, outcome)
                if merged is not record:
                    after[outcome.id] = Entry(merged, revision)
        ids = await store.swap(after) if after else set()
    return [results[index] for index in range(len(outcomes))]
