"""Duplicates as `aggregate` flags and publishes them, on both stores."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from PIL import ImageEnhance

from artjury.settings.load import Settings
from artjury.stages import aggregate
from artjury.stages.resources import Resources
from artjury.storage.revise import revise
from artjury_contracts.curation import Curation
from artjury_contracts.evaluation import Evaluation
from tests.screening.pictures import deleted, painted, sent

HARBOUR, MEADOW = painted(1), painted(2)
CROPPED, BRIGHT = HARBOUR.crop((30, 10, 580, 430)), ImageEnhance.Brightness(HARBOUR).enhance(1.2)
A = sent("a", 1, HARBOUR, metadata={"title": "Harbour"})
B, C = sent("b", 2, CROPPED), sent("c", 3, BRIGHT)


@pytest.fixture
async def start_worker(store):
    """A worker takes one batch of outcomes, and returns the evaluations that it publishes."""

    async def start_worker():
        resources = Resources(Settings())
        resources.store = store
        await resources.images.mark()
        stage = await stack.enter_async_context(aggregate.start(resources))

        async def worker(outcomes):
            outputs = await asyncio.gather(*map(stage.handle, outcomes))
            return [one for each in outputs for one in each if isinstance(one, Evaluation)]

        return worker

    async with AsyncExitStack() as stack:
        yield start_worker


@pytest.fixture
async def worker(start_worker):
    return await start_worker()


def named(works):
    return [(work.id, *(flag.of for flag in work.flags)) for work in works]


async def stored(store):
    return sorted(named((await store.evaluations("abcd")).values()))


async def test_a_copy_is_published_once_with_its_flag_and_the_original_with_none(worker):
    published = await worker(B + sent("d", 4, MEADOW) + A)
    assert named(published) == [("b", "a"), ("d",), ("a",)]
    assert published[0].flags[0].detail == "a cropped copy of Harbour"


async def test_a_new_worker_finds_the_original_in_another_collection(worker, start_worker):
    await worker(A)
    [copy] = await (await start_worker())(sent("b", 2, BRIGHT.reduce(2), collection="open"))
    assert copy.flags[0].detail == "a smaller, brighter copy of Harbour, in the collection default"


async def test_a_copy_that_overtook_its_original_is_published_again_before_it(worker):
    assert named(await worker(B)) == [("b",)]
    assert named(await worker(A)) == [("b", "a"), ("a",)]


async def test_of_two_that_are_entered_together_the_smaller_is_the_copy(worker):
    published = await worker(sent("b", 1.1, CROPPED) + sent("a", 1.2, HARBOUR))
    assert named(published) == [("b", "a"), ("a",)]


async def test_workers_that_each_get_a_copy_at_once_agree(store, start_worker):
    workers = [await start_worker() for _ in range(3)]
    for turn, order in enumerate(["cba", "bac"]):
        batches = [sent(id, 10 * turn + "abc".index(id) + 1, HARBOUR) for id in order]
        published = await asyncio.gather(*(w(b) for w, b in zip(workers, batches, strict=True)))
        assert await stored(store) == [("a",), ("b", "a"), ("c", "a")]
        assert {("b", "a"), ("c", "a")} <= {one for each in published for one in named(each)}
        await workers[0]([one for id in "abc" for one in deleted(id, 10 * turn + 9)])


async def test_many_copies_in_one_batch_leave_only_the_first_unflagged(worker):
    batch = [one for number in range(12, 0, -1) for one in sent(f"w{number}", number, HARBOUR)]
    assert [work.id for work in await worker(batch) if not work.flags] == ["w1"]


async def test_a_rerun_does_not_make_the_original_the_copy(store, worker, start_worker):
    await worker(A + B)
    again = await (await start_worker())(sent("b", 5, CROPPED) + sent("a", 6, HARBOUR))
    assert sorted(named(again)) == await stored(store) == [("a",), ("b", "a")]


@pytest.mark.parametrize("ending", [deleted("a", 9), sent("a", 9, MEADOW)])
async def test_when_the_original_goes_its_first_copy_takes_its_place(store, worker, ending):
    await worker(A + B + C)
    published = named(await worker(ending))
    assert {("b",), ("c", "b")} <= set(published)
    assert (await stored(store))[-2:] == [("b",), ("c", "b")]


async def test_no_flag_names_an_original_that_is_deleted_as_the_copy_arrives(store, start_worker):
    one, other = await start_worker(), await start_worker()
    await one(A)
    await asyncio.gather(other(B), one(deleted("a", 9)))
    assert await stored(store) == [("b",)]


async def test_a_cleared_flag_keeps_nothing_of_a_deleted_original(store, worker):
    await worker(A + B)
    await revise(store, "b", lambda work: work.with_curation(Curation(cleared=["duplicate"])))
    await worker(deleted("a", 9))
    assert "Harbour" not in repr(await store.works("b"))
