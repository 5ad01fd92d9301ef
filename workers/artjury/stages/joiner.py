"""Merges batches of outcomes into the store, safely beside other workers."""

from collections.abc import Mapping, Sequence

from artjury.stages.merge import Stored, merge
from artjury.storage.store import Entry, Store
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.messages import Outcome

_MOST_REMEMBERED = 2000


class Joiner:
    """Guesses that a record is new, or as this worker last wrote it, and so seldom reads.

    A wrong guess does no harm: its write fails on the revision, and the record is then read.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: dict[str, Entry] = {}

    async def join(self, outcomes: Sequence[Outcome]) -> list[Stored]:
        """The record as each outcome left it."""
        ids = {outcome.id for outcome in outcomes}
        guesses = {id: self._pending.pop(id) for id in ids & self._pending.keys()}
        results: dict[int, Stored] = {}
        written, _ = await self._write(outcomes, ids, guesses, results)
        # Only a write proves a guess, so a record that seemed to need none is read too.
        ids -= written
        while ids:
            _, ids = await self._write(outcomes, ids, await self._store.read(ids), results)
        return [results[index] for index in range(len(outcomes))]

    async def _write(
        self,
        outcomes: Sequence[Outcome],
        ids: set[str],
        before: Mapping[str, Entry],
        results: dict[int, Stored],
    ) -> tuple[set[str], set[str]]:
        """Fills in `results`. Returns the ids that were written, and those that lost a race."""
        after: dict[str, Entry] = {}
        for index, outcome in enumerate(outcomes):
            if outcome.id in ids:
                entry = after.get(outcome.id) or before.get(outcome.id)
                record, revision = entry or (None, 0)
                results[index] = merged = merge(record, outcome)
                if merged is not record:
                    after[outcome.id] = Entry(merged, revision)
        lost = await self._store.swap(after) if after else set()
        for id, (record, revision) in after.items():
            if id not in lost and isinstance(record, Evaluation) and record.status == "pending":
                self._pending[id] = Entry(record, revision + 1)
        while len(self._pending) > _MOST_REMEMBERED:
            del self._pending[next(iter(self._pending))]
        return after.keys() - lost, lost
