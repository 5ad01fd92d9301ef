import asyncio

from artjury.runtime.batching import Batcher
from artjury_contracts.failures import ServiceDown


async def in_batches(work, items, size):
    batches = []

    async def run(batch):
        batches.append(batch)
        return [work(item) for item in batch]

    batched = Batcher("test", run, size)
    return await asyncio.gather(*map(batched, items), return_exceptions=True), batches


async def test_what_arrives_together_runs_together():
    results, batches = await in_batches(str, range(5), size=3)
    assert results == list("01234")
    assert batches == [[0, 1, 2], [3, 4]]


async def test_a_bad_item_fails_alone():
    results, _ = await in_batches(lambda n: 12 // n, [4, 3, 0, 2, 1], size=8)
    assert isinstance(results.pop(2), ZeroDivisionError)
    assert results == [3, 4, 6, 12]


async def test_an_outage_is_not_tried_item_by_item():
    def down(item):
        raise ServiceDown("away")

    results, batches = await in_batches(down, range(4), size=4)
    assert [type(result) for result in results] == [ServiceDown] * 4
    assert len(batches) == 1
