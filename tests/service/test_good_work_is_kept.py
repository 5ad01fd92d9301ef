"""No later sending, failure or interruption costs a result, or what a person entered."""

import asyncio
import json
from unittest.mock import patch

import pytest

from artjury.service.interruption import journal_of_run, withdraw_abandoned
from artjury.stages import critique
from artjury.stages.merge import merge
from artjury.stages.pipeline import STAGES
from artjury.storage.listing import Query
from artjury.storage.store import Note
from artjury.storage.work import Work
from artjury_contracts.collection import Collection
from artjury_contracts.curation import Edit
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Announced
from artjury_contracts.styles import Style
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Upload, sending_of
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually


def without_lvlm():
    return patch.dict(STAGES, critique=(Topic.PROMPTED, critique.start))


async def test_a_run_with_no_lvlm_keeps_the_critique_and_the_corrected_style(
    pipeline, evaluate, draw
):
    [first], _ = await evaluate(file := draw("a.png", "teal"))
    await pipeline.service.restyle(first, Style.CUBISM)
    await pipeline.work_off()
    with without_lvlm():
        [again], _ = await evaluate(file, provider="none")
    assert again.sending > first.sending
    assert (again.status, again.earlier, again.style.label) == ("complete", None, Style.CUBISM)
    assert (again.aeki.critique, again.aeki.call.cached) == (first.aeki.critique, True)


async def test_a_kept_critique_is_weighted_for_the_new_style(pipeline, draw):
    first = await pipeline.evaluated("a", file := draw("a.png", "teal"), style="baroque")
    again = await pipeline.evaluated("a", file, style="cubism", keep_critique=True)
    assert (again.aeki.sub_scores, again.aeki.call.cached) == (first.aeki.sub_scores, True)
    assert again.aeki.weights != first.aeki.weights


async def test_a_correction_shows_at_once_while_the_critic_is_out_of_credit(pipeline, draw):
    first = await pipeline.evaluated("a", draw("a.png", "teal"), style="baroque")
    await pipeline.service.restyle(first, Style.CUBISM)
    await pipeline.work_off(but=["critique"])
    shown = await pipeline.shown("a")
    assert (shown.status, shown.earlier, shown.aeki) == ("pending", first.sending, first.aeki)
    assert await pipeline.store.find(Query(style="cubism")) == [shown]


@pytest.mark.parametrize(("held", "sendings"), [("intake", 1), ("aggregate", 2)])
async def test_a_style_can_be_corrected_before_the_picture_is_read(pipeline, draw, held, sendings):
    await pipeline.send("a", draw("a.png", "teal"), style="baroque")
    await pipeline.deliver(*pipeline.waiting.pop())
    await pipeline.work_off(but=[held])
    await pipeline.service.restyle(await pipeline.shown("a"), Style.CUBISM)
    await pipeline.work_off()
    assert sum(one.topic is Topic.UPLOADS for one in pipeline.published) == sendings
    cubist = await pipeline.evaluated("b", draw("a.png", "teal"), style="cubism")
    assert (await pipeline.shown("a")).aeki == cubist.aeki


async def test_a_person_can_leave_the_style_to_the_model_whatever_the_upload_says(pipeline, draw):
    first = await pipeline.evaluated("a", file := draw("a.png", "teal"), style="baroque")
    await pipeline.service.restyle(first, None)
    assert (await pipeline.evaluated("a", file, style="baroque")).style.chosen_by == "model"


@pytest.mark.parametrize("bad", [{"image": "gone.png"}, {"image": "a.png", "problem": "row 2"}])
async def test_a_failed_sending_says_so_beside_the_earlier_results(pipeline, draw, bad):
    first = await pipeline.evaluated("a", draw("a.png", "teal"), metadata={"title": "Fog"})
    [sending] = await pipeline.service.submit([Upload(id="a", tag="second", **bad)])
    await pipeline.work_off()
    shown = await pipeline.shown("a")
    assert (shown.status, shown.sending, shown.tag) == ("failed", sending, "second")
    assert (shown.earlier, shown.errors[0].stage) == (first.sending, "intake")
    assert (shown.aansps, shown.aeki, shown.metadata) == (first.aansps, first.aeki, first.metadata)
    results = [one.value for one in pipeline.published if one.topic is Topic.RESULTS]
    assert json.loads(results[-1]) == shown.model_dump(mode="json")


@pytest.fixture
def stuck_run(pipeline, evaluate, draw, monkeypatch, settings):
    """A second run, in which the critic never answers: of one old work and one new."""

    async def stuck_run():
        [first], _ = await evaluate(old := draw("a.png", "teal"))
        monkeypatch.setattr(fake_models.Models, "critique", lambda *_: asyncio.Event().wait())
        run = asyncio.create_task(evaluate(old, draw("b.png", "red"), model="another"))

        async def both_wait():
            works = await pipeline.store.find(Query(status="pending"))
            return len(works) == 2 and all(work.aansps for work in works)

        await eventually(both_wait)
        return first, run

    return stuck_run


async def test_an_interrupted_run_leaves_nothing_pending(pipeline, stuck_run):
    first, run = await stuck_run()
    run.cancel()
    await asyncio.gather(run, return_exceptions=True)
    new, old = await pipeline.store.find(Query())
    assert old == first
    assert (new.status, new.errors[0].cause[:19]) == ("partial", "the run was stopped")


async def test_the_next_process_tidies_up_after_a_killed_run_but_not_a_live_one(
    pipeline, evaluate, draw, settings
):
    [first], _ = await evaluate(file := draw("a.png", "teal"))
    [sending] = await pipeline.service.submit([Upload(id=first.id, image=str(file))])
    await pipeline.work_off(but=["intake"])
    async with journal_of_run(pipeline.service.resources) as journal:
        journal.add({first.id: sending})
        await withdraw_abandoned(pipeline.service.resources)
        assert (await pipeline.shown(first.id)).status == "pending"
        [live] = (settings.data_dir / "runs").glob("*.jsonl")
        live.with_stem("killed").write_bytes(live.read_bytes())
        await withdraw_abandoned(pipeline.service.resources)
        assert await pipeline.shown(first.id) == first
    assert not list(live.parent.iterdir())


async def test_next_years_file_at_the_same_path_keeps_last_years_work(pipeline, evaluate, draw):
    service = pipeline.service
    [last], _ = await evaluate(draw("e001.png", "teal"))
    [last] = await service.edit([last.id], Edit(metadata={"artist": "Ann"}, ineligible="late"))
    mark = Note("mark", {}, 0, "marks", last.id, last.image.sha256)
    await pipeline.store.swap_notes([mark])
    [new], states = await evaluate(draw("e001.png", "red"))
    assert (new.id, states, new.metadata, new.ineligible) == (last.id, ["replaces"], {}, None)
    assert await service.replaced(last.id) == [last]
    await service.restore(last.id, last.image.sha256)
    await pipeline.work_off()
    back = await pipeline.shown(last.id)
    assert (back.image, back.metadata, back.ineligible) == (last.image, last.metadata, "late")
    assert (back.aeki.critique, back.aeki.call.cached) == (last.aeki.critique, True)
    assert await service.replaced(last.id) == [new]
    assert len(await pipeline.store.list_notes("marks")) == 1


async def test_a_better_photograph_under_a_chosen_id_is_the_same_entry(pipeline, draw):
    await pipeline.send("a", draw("a.png", "teal"), metadata={"Title": "Fgo", "phone": "1"})
    await pipeline.work_off(but=["intake"])
    await pipeline.service.edit(["a"], Edit(metadata={"title": "Fog", "phone": None}))
    await pipeline.work_off()
    [first] = await pipeline.service.edit(["a"], Edit(critique="Bold.", ineligible="late"))
    assert (first.aeki.critique, first.edited) == ("Bold.", ["metadata", "critique"])
    new = await pipeline.evaluated("a", draw("b.png", "red"), metadata={"Title": "Fgo"})
    assert (new.metadata, new.ineligible, new.edited) == ({"Title": "Fog"}, "late", ["metadata"])


async def test_edits_that_outgrow_the_limit_are_refused(pipeline, draw):
    await pipeline.evaluated("a", draw("a.png", "teal"))
    await pipeline.service.edit(["a", "absent"], Edit(metadata={"one": "x" * 40_000}))
    with pytest.raises(BadItem, match="larger than"):
        await pipeline.service.edit(["a"], Edit(metadata={"two": "x" * 40_000}))
    assert list((await pipeline.shown("a")).metadata) == ["one"]


async def test_feedback_addresses_the_uploads_audience_or_else_the_collections(pipeline, draw):
    await pipeline.service.save_collection(Collection(name="class", audience="child"))
    file = draw("a.png", "teal")
    works = [
        await pipeline.evaluated("a", file),
        await pipeline.evaluated("b", file, collection="class"),
        await pipeline.evaluated("c", file, collection="class", audience="student"),
    ]
    assert [work.feedback.audience for work in works] == ["curator", "child", "student"]
    await pipeline.service.restyle(works[2], Style.CUBISM)
    await pipeline.work_off()
    again = await pipeline.shown("c")
    assert (again.collection, again.feedback.audience) == ("class", "student")


@pytest.mark.parametrize("secret", ["?jwt=hush", "?v=2&hmac=hush", "#hush", ";jsessionid=hush"])
def test_no_parameter_of_a_url_is_stored(secret):
    upload = Upload(id="a", image=f"https://ann:hush@example.org/a.png{secret}")
    work = merge(Work("a"), Announced(id="a", sending=sending_of(1, 0, 0), upload=upload))
    assert work.shown.source == "https://example.org/a.png"
