import asyncio
import threading

import pytest
import torch
from PIL.Image import Resampling

from artjury.pictures.blank import blank_rendition
from artjury.runtime.lanes import LANE
from artjury.vision.canvas import Canvas
from artjury.vision.compute import give_way, run_in_background, run_model
from artjury.vision.cpu import CpuEngine, side_by_side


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


async def test_a_live_picture_does_not_wait_for_the_end_of_a_backfills_batch():
    order, started, queued = [], threading.Event(), threading.Event()

    def network(pixels):
        started.set()
        queued.wait()
        order.append("live" if pixels.shape[1] == 8 else "backfill")
        return torch.zeros(1, 1)

    live, backfill = (
        CpuEngine(network, Canvas(side, Resampling.NEAREST, True), None) for side in (8, 16)
    )

    async def batch():
        LANE.set("backfill")
        return await run_model(backfill.run, [blank_rendition()] * 2 * backfill.batch_size)

    running = asyncio.create_task(batch())
    await asyncio.to_thread(started.wait)
    arriving = asyncio.create_task(run_model(live.run, [blank_rendition()]))
    await asyncio.sleep(0)
    queued.set()
    assert [len(await arriving), len(await running)] == [1, 2 * backfill.batch_size]
    assert order.index("live") <= backfill.batch_size // 2


async def test_long_jobs_run_at_once_on_shares_of_the_cores_and_give_way():
    together = threading.Barrier(3, timeout=30)

    def job():
        together.wait()
        return torch.get_num_threads()

    jobs = asyncio.create_task(run_in_background(side_by_side, [job, job]))
    while together.n_waiting < 2:
        await asyncio.sleep(0.01)
    await run_model(together.wait)
    assert await jobs == [max(torch.get_num_threads() // 2, 1)] * 2
