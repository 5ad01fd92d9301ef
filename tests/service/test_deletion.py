"""Deleted means gone, and nothing goes that is used or awaited."""

import json

from artjury.storage.store import Note
from artjury_contracts.styles import Style
from artjury_contracts.topics import Topic


async def test_every_picture_of_an_id_goes_with_all_that_was_kept_about_it(pipeline, draw):
    store = pipeline.store
    works = [await pipeline.evaluated("a", draw("a.png", colour)) for colour in ("teal", "red")]
    pictures = {work.image.sha256 for work in works}
    await store.swap_notes([Note(sha, {}, 0, "answers", None, sha) for sha in pictures])
    assert pipeline.files("renditions") == (await store.features(pictures)).keys() == pictures
    deletion = await pipeline.service.delete(works[1])
    await pipeline.work_off()
    assert not pipeline.files("renditions")
    assert not await store.features(pictures)
    assert not await store.list_notes("answers")
    assert not [claim for sha in pictures for claim in await store.claims(sha)]
    last = pipeline.published[-1]
    assert last.topic is Topic.DELETIONS
    assert json.loads(last.value) == {"schema_version": 1, "id": "a", "sending": deletion}


async def test_a_twin_that_waits_behind_a_backlog_keeps_the_picture(pipeline, draw):
    file = draw("a.png", "teal")
    first, second = [await pipeline.evaluated(id, file) for id in "ab"]
    marks = [Note(id, {}, 0, "marks", id, first.image.sha256) for id in "ab"]
    await pipeline.store.swap_notes(marks)
    await pipeline.service.restyle(first, Style.CUBISM)
    await pipeline.service.delete(second)
    await pipeline.work_off(but=["intake"])
    await pipeline.work_off()
    assert ((await pipeline.shown("a")).status, pipeline.given_up) == ("complete", [])
    assert [note.key for note in await pipeline.store.list_notes("marks")] == ["a"]


async def test_a_twin_that_the_store_has_not_heard_of_keeps_the_picture(pipeline, draw):
    first = await pipeline.evaluated("a", file := draw("a.png", "teal"))
    await pipeline.send("b", file)
    await pipeline.work_off(but=["aggregate", "style"])
    await pipeline.service.delete(first)
    await pipeline.deliver(*pipeline.waiting.pop())
    await pipeline.work_off()
    assert ((await pipeline.shown("b")).status, pipeline.given_up) == ("complete", [])


async def test_an_original_goes_once_it_is_rendered_and_a_redelivery_does_no_harm(pipeline, draw):
    await pipeline.send("a", draw("a.png", "teal"))
    upload = pipeline.waiting[0]
    assert pipeline.files("originals")
    await pipeline.work_off()
    assert not pipeline.files("originals")
    await pipeline.deliver(*upload)
    await pipeline.work_off()
    assert ((await pipeline.shown("a")).status, pipeline.given_up) == ("complete", [])


async def test_a_deletion_behind_a_backlog_spares_the_original_of_a_later_sending(pipeline, draw):
    (broken := draw("broken.png", "red")).write_bytes(b"no picture")
    file = draw("a.png", "teal")
    await pipeline.service.delete(await pipeline.evaluated("a", broken))
    await pipeline.send("a", file)
    assert len(pipeline.files("originals")) == 2
    await pipeline.work_off(but=["intake"])
    assert len(pipeline.files("originals")) == 1
    await pipeline.work_off()
    assert (await pipeline.shown("a")).status == "complete"


async def test_a_deleted_file_stays_deleted_until_it_is_asked_for(pipeline, evaluate, draw):
    [work], _ = await evaluate(file := draw("a.png", "teal"))
    await pipeline.service.delete(work)
    await pipeline.work_off()
    assert await evaluate(file, model="another") == ([], ["deleted"])
    assert await evaluate(draw("moved/a.png", "teal")) == ([], ["deleted"])
    [back], states = await evaluate(file, revive=True)
    assert (back.id, back.status, states) == (work.id, "complete", ["new"])
    assert await evaluate(file) == ([back], ["known"])


async def test_another_file_at_a_deleted_ones_path_is_evaluated(pipeline, evaluate, draw):
    [work], _ = await evaluate(draw("e001.png", "teal"))
    await pipeline.service.delete(work)
    await pipeline.work_off()
    [new], states = await evaluate(draw("e001.png", "red"))
    assert (new.status, states) == ("complete", ["new"])
