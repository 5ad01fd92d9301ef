import asyncio
import threading

import pytest

from artjury.runtime.lanes import LANE
from artjury.vision.compute import give_way, run_in_background, run_model


async def test_calls_share_one_thread_that_is_not_the_loops():
    threads = await asyncio.gather(
        *(run(threading.get_ident) for run in (run_model, run_in_background, run_model))
    )
    assert len(set(threads)) == 1
    assert threading.get_ident() not in threads


async def test_a_waiting_call_runs_when_a_background_job_gives_way():
    order, started, go_on = [], threading.Event(), threading.Event()

    def long_job():
        started.set()
        go_on.wait()
        give_way()
        order.append("long job")

    calls = [asyncio.create_task(run_in_background(long_job))]
    await asyncio.to_thread(started.wait)
    calls.append(asyncio.create_task(run_in_background(order.append, "next job")))
    calls.append(asyncio.create_task(run_model(order.append, "score")))
    cancelled = asyncio.create_task(run_model(order.append, "cancelled"))
    await asyncio.sleep(0)
    cancelled.cancel()
    await asyncio.wait([cancelled])
    give_way()
    assert order == []
    go_on.set()
    await asyncio.gather(*calls)
    assert order == ["score", "long job", "next job"]


async def test_an_error_reaches_its_own_caller_alone():
    with pytest.raises(ValueError, match="'x'"):
        await run_model(int, "x")
    assert await run_model(int, "7") == 7


async def test_live_work_goes_first_and_a_live_job_gives_no_way_to_a_backfill():
    order, queued = [], threading.Event()

    def long_job():
        give_way()
        order.append("live job")

    async def backfill():
        LANE.set("backfill")
        await run_model(order.append, "backfill")

    calls = [run_model(queued.wait), backfill(), run_in_background(long_job)]
    calls = asyncio.gather(*calls, run_model(order.append, "live"))
    await asyncio.sleep(0)
    queued.set()
    await calls
    assert order == ["live", "live job", "backfill"]
