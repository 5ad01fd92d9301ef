import asyncio
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from artjury.runtime.batching import Batcher
from artjury.runtime.lanes import LANE, LANES, PrioritySlots


@given(st.lists(st.tuples(st.sampled_from(LANES), st.booleans())), st.integers(1, 3))
def test_slots_serve_live_work_first_and_none_is_lost_to_a_cancellation(arrivals, size):
    async def served():
        slots, order = PrioritySlots(0), []

        async def work(number, lane):
            LANE.set(lane)
            async with slots:
                assert slots.taken <= size
                order.append(number)
                await asyncio.sleep(0)

        tasks = [asyncio.create_task(work(n, lane)) for n, (lane, _) in enumerate(arrivals)]
        await asyncio.sleep(0)
        slots.size = size
        last = asyncio.create_task(work(len(tasks), "backfill"))
        await asyncio.sleep(0)
        for task, (_, cancelled) in zip(tasks, arrivals, strict=True):
            if cancelled:
                task.cancel()
        for task in [*tasks, last]:
            with suppress(asyncio.CancelledError):
                await task
        assert slots.taken == 0
        return [number for number in order if number < len(tasks)]

    kept = [(LANES.index(lane), n) for n, (lane, cancelled) in enumerate(arrivals) if not cancelled]
    assert asyncio.run(served()) == [number for _, number in sorted(kept)]


async def test_a_live_item_waits_for_no_batch_of_a_backfill():
    async def run(batch):
        if LANE.get() == "backfill":
            await asyncio.Event().wait()
        return [batch] * len(batch)

    async def backfill(item):
        LANE.set("backfill")
        await batched(item)

    batched = Batcher("test", run, 4)
    behind = asyncio.gather(*map(backfill, range(10)))
    await asyncio.sleep(0)
    assert await batched("live") == ["live"]
    behind.cancel()
