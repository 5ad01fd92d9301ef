"""A juror's turn: one picture to mark. It is known by its hash, since an id may name its artist."""

import asyncio
import hashlib
import time
from collections import defaultdict

from pydantic import BaseModel

from artjury.jury.scale import Scale, check, steps
from artjury.service.juries import Juries, Snapshot
from artjury.service.jurors import Juror, read_round
from artjury.service.marks import Comment, Mark, juror_key, remove_marks, save_marks
from artjury_contracts.failures import BadItem

# Every so many turns, a juror gets a work that another has marked. Without works in common,
# neither their agreement nor their harshness could be told.
_SHARED_EVERY = 4
_PATIENCE = 0.5


class Turn(BaseModel):
    """All that a juror is ever told."""

    picture: str | None
    comment: str = ""
    last: str | None
    """The picture that Undo brings back."""
    done: int
    works: int
    scale: Scale
    steps: list[dict[str, float | str]]


class Answer(BaseModel, extra="forbid"):
    mark: float | None
    comment: Comment = ""
    scale: Scale | None = None
    """The one that the page showed."""


class Marking:
    """What one juror may see and has marked, as the store has it now."""

    def __init__(
        self, juries: Juries, juror: Juror, snapshot: Snapshot, ids: list[str] | None, order: str
    ) -> None:
        self._juries, self._juror, self._snapshot, self._order = juries, juror, snapshot, order
        self.pictures: dict[str, list[str]] = defaultdict(list)
        """The works that show each picture."""
        for id in snapshot.works if ids is None else dict.fromkeys(ids):
            if (work := snapshot.works.get(id)) and work.eligible:
                self.pictures[work.picture].append(id)
        shown = [
            mark for mark in snapshot.marks if mark.work in self.pictures.get(mark.picture, ())
        ]
        key = juror_key(juror.name)
        self._own = [mark for mark in shown if juror_key(mark.juror) == key]
        self._marked = {mark.picture for mark in shown}

    @classmethod
    async def of(cls, juries: Juries, juror: Juror) -> "Marking":
        round = await read_round(juries.store, juror.collection)
        snapshot = await juries.snapshot(juror.collection)
        return await asyncio.to_thread(cls, juries, juror, snapshot, round.ids, round.order)

    async def turn(self) -> Turn:
        seen = {mark.work for mark in self._own}
        waiting = {picture for picture, ids in self.pictures.items() if not seen.issuperset(ids)}
        done = len(self.pictures) - len(waiting)
        last = max(self._own, key=lambda mark: mark.time, default=None)
        shared = done % _SHARED_EVERY == _SHARED_EVERY - 1
        return Turn(
            picture=await self._choose(waiting, shared) if waiting else None,
            last=last.picture if last else None,
            done=done,
            works=len(self.pictures),
            scale=self._snapshot.scale,
            steps=[step._asdict() for step in steps(*self._snapshot.scale)],
        )

    async def give(self, picture: str, answer: Answer) -> None:
        if picture not in self.pictures:
            raise BadItem("That work has been withdrawn, so the mark was not kept.")
        scale = self._snapshot.scale
        if answer.scale not in (None, scale):
            raise BadItem("The scale has just changed. Please mark this work again.")
        value = None if answer.mark is None else check(answer.mark, scale)
        marks = [
            Mark(id, picture, self._juror.name, value, scale, answer.comment, time.time())
            for id in self.pictures[picture]
        ]
        await save_marks(self._juries.store, self._juror.collection, marks)

    async def undo(self, picture: str) -> Turn:
        """The turn of that picture again, with the comment as it was."""
        marks = [mark for mark in self._own if mark.picture == picture]
        await remove_marks(self._juries.store, self._juror.collection, marks)
        turn = await (await self.of(self._juries, self._juror)).turn()
        if picture not in self.pictures:
            return turn
        comment = marks[0].comment if marks else ""
        return turn.model_copy(update={"picture": picture, "comment": comment})

    async def _choose(self, waiting: set[str], shared: bool) -> str:
        if self._order == "suggested":
            among = (waiting & self._marked if shared else None) or waiting
            verdict = await self._juries.verdict(self._juror.collection, _PATIENCE)
            ids = {self.pictures[picture][0]: picture for picture in among}
            for id in await asyncio.to_thread(verdict.suggested, ids, 1):
                return ids[id]
        among = (waiting & self._marked if shared else waiting - self._marked) or waiting
        return await asyncio.to_thread(min, among, key=self._place_in_shuffle)

    def _place_in_shuffle(self, picture: str) -> bytes:
        """Each juror has an order of their own, the same on every device."""
        return hashlib.blake2s((self._juror.name + picture).encode()).digest()


async def worth_marking(juries: Juries, collection: str, count: int) -> list[str]:
    """Within the round: works that nobody has seen, or else those that not every juror has."""
    snapshot, round = await juries.snapshot(collection), await read_round(juries.store, collection)
    jurors = defaultdict(set)
    for mark in snapshot.marks:
        jurors[mark.work].add(juror_key(mark.juror))
    everyone = set().union(*jurors.values())
    listed = snapshot.works.keys() if round.ids is None else snapshot.works.keys() & round.ids
    ids = [id for id in listed if snapshot.works[id].eligible]
    among = [id for id in ids if id not in jurors] or [id for id in ids if jurors[id] != everyone]
    return await asyncio.to_thread((await juries.verdict(collection)).suggested, among, count)
