"""Merges batches of outcomes into the store, safely beside other workers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from artjury.stages.merge import merge
from artjury.storage.store import Features, Store
from artjury.storage.work import Work
from artjury_contracts.messages import Outcome, Scored

_MOST_REMEMBERED = 2000


class Joiner:
    """Guesses that a work is new, or as this worker last wrote it, and so seldom reads.

    A wrong guess does no harm: its write fails on the revision, and the work is then read.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: dict[str, Work] = {}

    async def join(self, outcomes: Sequence[Outcome]) -> list[Work]:
        """The work as each outcome left it."""
        # First, so that whoever sees a scored work finds its features.
        if features := _features(outcomes):
            await self._store.put_features(features)
        ids = {outcome.id for outcome in outcomes}
        guesses = {id: self._pending.pop(id) for id in ids & self._pending.keys()}
        results: dict[int, Work] = {}
        written, _ = await self._write(outcomes, ids, guesses, results)
        # Only a write proves a guess, so a work that seemed to need none is read too.
        ids -= written
        while ids:
            _, ids = await self._write(outcomes, ids, await self._store.works(ids), results)
        return [results[index] for index in range(len(outcomes))]

    async def _write(
        self,
        outcomes: Sequence[Outcome],
        ids: set[str],
        before: Mapping[str, Work],
        results: dict[int, Work],
    ) -> tuple[set[str], set[str]]:
        """Fills in `results`. Returns the ids that were written, and those that lost a race."""
        after: dict[str, Work] = {}
        for index, outcome in enumerate(outcomes):
            if outcome.id in ids:
                work = after.get(outcome.id) or before.get(outcome.id) or Work(outcome.id)
                results[index] = merged = merge(work, outcome)
                if merged is not work:
                    after[outcome.id] = merged
        lost = await self._store.save(list(after.values())) if after else set()
        for id, work in after.items():
            if id not in lost and work.shown and work.shown.status == "pending":
                self._pending[id] = replace(work, revision=work.revision + 1)
        while len(self._pending) > _MOST_REMEMBERED:
            del self._pending[next(iter(self._pending))]
        return after.keys() - lost, lost


def _features(outcomes: Sequence[Outcome]) -> dict[str, Features]:
    return {
        one.image.sha256: Features(one.embedding.model, one.embedding.vector, one.fingerprint)
        for one in outcomes
        if isinstance(one, Scored) and one.embedding
    }
