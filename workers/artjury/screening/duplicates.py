"""Keeps the `duplicate` flags true as works come, change their pictures and go.

Of two works with one picture, the one that was entered later is the copy. A worker looks only after
it has stored its own works, so of two workers with a copy each, at least one sees both.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from artjury.screening.fingerprint import Fingerprint
from artjury.screening.likeness import Likeness, compare
from artjury.screening.reasons import copy_of
from artjury.screening.stored import Known, StoredCodes
from artjury.storage.listing import Query
from artjury.storage.revise import revise
from artjury.storage.store import Store
from artjury.storage.work import Work
from artjury_contracts.flags import Flag

_NEIGHBOURS, _CANDIDATES, _MOST_BITS = 64, 3, 165
_MOST_REMEMBERED = 4000

Match = tuple[str, Likeness]


class Verdict(NamedTuple):
    work: Work
    """As it is now stored."""
    changed: bool


class Duplicates:
    """Any number of processes may each have one."""

    def __init__(self, store: Store) -> None:
        self._store, self._codes, self._turn = store, StoredCodes(store), asyncio.Lock()
        self._checked: dict[str, Known] = {}

    async def start(self) -> None:
        """Reads the stored codes, which the first check would otherwise wait for."""
        async with self._turn:
            await self._codes.catch_up()

    async def check(self, written: Iterable[Work]) -> dict[str, Verdict]:
        """Takes works as they were just stored. The verdicts may be of other works too."""
        verdicts: dict[str, Verdict] = {}
        if works := [work for work in written if self._is_news(work)]:
            async with self._turn:
                due = {work.id for work in works} | await self._codes.catch_up()
                doubted = await self._doubted(works)
                while suspects := await self._suspects(due | doubted, doubted):
                    due, doubted = set(), await self._settle(suspects, verdicts)
                self._remember(works)
        return verdicts

    async def _doubted(self, works: list[Work]) -> set[str]:
        """Their own flags, and those that name a work which has lost a picture."""
        doubted = {work.id for work in works if work.picture.duplicate}
        if ids := {work.id for work in works if work.floor or len(work.pictures) > 1}:
            async for page in self._store.scan(Query(copy_of=tuple(ids))):
                doubted.update(copy.id for copy in page)
        return doubted

    def _is_news(self, work: Work) -> bool:
        if not (shown := work.shown) or not shown.image:
            return bool(work.floor)
        last = self._checked.get(work.id)
        checked = last and (last.since, last.picture) == (work.picture.since, shown.image.sha256)
        return bool(shown.aansps) and not checked

    def _remember(self, works: list[Work]) -> None:
        """So that the second half of an evaluation causes no second search."""
        for work in works:
            self._checked.pop(work.id, None)
            if known := self._codes.known.get(work.id):
                self._checked[work.id] = known
        while len(self._checked) > _MOST_REMEMBERED:
            del self._checked[next(iter(self._checked))]

    async def _suspects(self, ids: set[str], doubted: set[str]) -> dict[str, set[str]]:
        """The doubted works and those that match, each with the earlier work that it matches."""
        suspects: dict[str, set[str]] = defaultdict(set)
        for id in ids:
            if near := self._codes.near(id, _NEIGHBOURS, _MOST_BITS):
                own = self._codes.known[id]
                if earlier := [other.id for other in near if other < own]:
                    suspects[id].update(earlier[:_CANDIDATES])
                for later in [other for other in near if other > own][:_CANDIDATES]:
                    suspects[later.id].add(id)
        matches = await self._matches(suspects) if suspects else {}
        return {id: set() for id in doubted} | {id: {of} for id, (of, _) in matches.items()}

    async def _settle(
        self, suspects: dict[str, set[str]], verdicts: dict[str, Verdict]
    ) -> set[str]:
        """Adds to `verdicts`. Returns the ids that another writer has put in doubt meanwhile."""
        known = self._codes.known
        before = {
            id: work for id, work in (await self._store.works(suspects)).items() if work.shown
        }
        for id, work in before.items():
            suspects[id].update(_named_by(work.picture.duplicate))
        seen = {id: known.get(id) for id in set(suspects).union(*suspects.values())}
        flags = await self._flags(suspects)
        wrong = {id for id, work in before.items() if work.picture.duplicate != flags.get(id)}
        verdicts |= {id: Verdict(work, False) for id, work in before.items() if id not in verdicts}
        if not wrong:
            return set()

        def corrected(work: Work) -> Work:
            as_read = work.picture == before[work.id].picture
            return work.with_duplicate(flags.get(work.id)) if as_read else work

        written = await revise(self._store, wrong, corrected)
        verdicts |= {work.id: Verdict(work, True) for work in written}
        # Whoever deleted an original a moment ago could not yet find the flag that names it.
        late = await self._codes.catch_up()
        return late | {
            work.id
            for work in written
            if work.picture.duplicate != flags.get(work.id)
            or any(seen[id] != known.get(id) for id in (work.id, *_named_by(flags.get(work.id))))
        }

    async def _flags(self, suspects: Mapping[str, Collection[str]]) -> dict[str, Flag]:
        matches = await self._matches(suspects)
        works = await self._store.evaluations({*matches, *(of for of, _ in matches.values())})
        return {
            id: Flag(kind="duplicate", of=of, detail=copy_of(works[of], works[id], likeness))
            for id, (of, likeness) in matches.items()
            if id in works and of in works
        }

    async def _matches(self, suspects: Mapping[str, Collection[str]]) -> dict[str, Match]:
        known = self._codes.known
        earlier = {
            known[id]: sorted(
                known[of] for of in originals if of in known and known[of] < known[id]
            )
            for id, originals in suspects.items()
            if id in known
        }
        pictures = {work.picture for work in set(earlier).union(*earlier.values())}
        features = await self._store.features(pictures, vectors=False)
        prints = {sha256: one.fingerprint for sha256, one in features.items() if one.fingerprint}
        return await asyncio.to_thread(_first_matches, earlier, prints)


def _named_by(flag: Flag | None) -> list[str]:
    return [flag.of] if flag and flag.of else []


def _first_matches(
    earlier: Mapping[Known, list[Known]], prints: Mapping[str, str]
) -> dict[str, Match]:
    matches = {}
    for work, originals in earlier.items():
        for original in originals:
            ours, theirs = prints.get(work.picture), prints.get(original.picture)
            if ours and theirs and (likeness := _as_copy(ours, theirs)):
                matches[work.id] = original.id, likeness
                break
    return matches


@lru_cache(256)
def _as_copy(ours: str, theirs: str) -> Likeness | None:
    likeness = compare(Fingerprint.parse(ours), Fingerprint.parse(theirs))
    return likeness if likeness and likeness.is_copy else None
