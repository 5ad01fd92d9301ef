"""Sendings, failures, edits and deletions in any order, with messages late and twice."""

import os
import random
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

from artjury.storage.store import Note
from artjury_contracts.curation import Edit
from artjury_contracts.messages import Deleted
from artjury_contracts.styles import Style
from artjury_contracts.upload import Upload

IDS = "ab"


@dataclass
class Owed:
    """What an id has had since its last deletion, and so must still have."""

    finished: bool = False
    critiqued: set = field(default_factory=set)
    title: str | None = None
    ineligible: str | None = None
    styles: dict = field(default_factory=dict)
    marks: set = field(default_factory=set)


class Story:
    def __init__(self, pipeline, files, seed):
        self.pipeline, self.service, self.files = pipeline, pipeline.service, files
        self.chance = random.Random(seed)
        self.owed = defaultdict(Owed)
        self.deleted = dict.fromkeys(IDS, "")
        self.asked_to_delete = dict.fromkeys(IDS, "")

    async def act(self):
        id, chance, service = self.chance.choice(IDS), self.chance, self.service
        shown, owed = await self.pipeline.shown(id), self.owed[id]
        picture = shown and shown.image and shown.image.sha256
        match chance.choice([*["send"] * 4, "bad", "edit", "restyle", "mark", "restore", "delete"]):
            case "send":
                file, keep = chance.choice(self.files), chance.random() < 0.4
                await self.pipeline.send(id, file, keep_critique=keep, metadata={"title": "Sent"})
            case "bad":
                await service.submit([Upload(id=id, image="gone.png")])
            case "edit" if shown:
                owed.title, owed.ineligible = str(chance.random()), chance.choice(["late", None])
                edit = Edit(metadata={"title": owed.title}, ineligible=owed.ineligible)
                await service.edit([id], edit)
            case "restyle" if picture:
                owed.styles[picture] = chance.choice(list(Style))
                await service.restyle(shown, owed.styles[picture])
            case "mark" if picture:
                owed.marks.add(key := f"{id}/{picture}")
                await self.pipeline.store.swap_notes([Note(key, {}, 0, id, id, picture)])
            case "restore" if replaced := await service.replaced(id):
                await service.restore(id, chance.choice(replaced).image.sha256)
            case "delete" if shown:
                self.asked_to_delete[id] = await service.delete(shown)

    async def deliver(self):
        waiting, luck = self.pipeline.waiting, self.chance.random()
        name, record = waiting.pop(self.chance.randrange(len(waiting)))
        if luck > 0.9:
            waiting.append((name, record))
        fail = luck < 0.08 and name != "aggregate"
        message = await self.pipeline.deliver(name, record, fail=fail)
        if isinstance(message, Deleted) and message.sending > self.deleted[message.id]:
            self.deleted[message.id] = message.sending
            self.owed[message.id] = Owed()
        await self.check(message.id)

    async def check(self, id):
        work, owed = await self.service.work(id), self.owed[id]
        if not work:
            assert owed == Owed()
            assert not await self.pipeline.store.list_notes(id)
            return
        shown = work.shown
        assert all(one.sending > self.deleted[id] for one in work.sendings)
        assert not owed.finished or shown.aansps or shown.aeki
        results = [one for one in (shown, *work.replaced) if one.image]
        assert owed.critiqued <= {one.image.sha256 for one in results if one.aeki}
        for one in results:
            assert not one.aeki or one.aeki.critique.startswith(one.image.sha256)
            if one.style and one.image.sha256 in owed.styles:
                assert one.style.label == owed.styles[one.image.sha256]
            if one.status in ("complete", "partial"):
                owed.finished = True
                owed.critiqued |= {one.image.sha256} if one.aeki else set()
        if owed.title:
            assert (shown.metadata["title"], shown.ineligible) == (owed.title, owed.ineligible)
        assert owed.marks <= {note.key for note in await self.pipeline.store.list_notes(id)}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "3"))))
async def test_nothing_good_is_lost_and_nothing_deleted_is_left(pipeline, draw, seed):
    files = [draw(f"{colour}.png", colour) for colour in ("teal", "red", "gold")]
    story = Story(pipeline, files, seed)
    for _ in range(30):
        await story.act()
        for _ in range(story.chance.randrange(12)):
            if pipeline.waiting:
                await story.deliver()
    while pipeline.waiting:
        await story.deliver()

    for message, cause in pipeline.given_up:
        assert "no longer" not in cause or message.sending < story.asked_to_delete[message.id]
    works = await pipeline.store.works(IDS)
    assert all(work.shown.status != "pending" for work in works.values() if work.shown)
    used = {sha256 for work in works.values() for sha256 in work.pictures if sha256}
    assert pipeline.files("renditions") == used

    await pipeline.service.delete_all([work.shown for work in works.values() if work.shown])
    await pipeline.work_off()
    assert not pipeline.files("renditions") | pipeline.files("originals")
    assert not await pipeline.store.features(used)
    assert not [note for id in IDS for note in await pipeline.store.list_notes(id)]
