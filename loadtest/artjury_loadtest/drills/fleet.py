"""Drills on how a fleet scales and lasts."""

import asyncio

from artjury_loadtest.drills.fixture import DrillFixture, Figures, unfinished
from artjury_loadtest.fleet import Worker, eventually
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import at_random


async def scaling(fixture: DrillFixture) -> Figures:
    """Equation 12 of the AEKI paper: 1 to 4 critique workers, at 1 s a call.

    The backlog grows with the workers, so the speed-up is a ratio of rates.
    """
    fixture.standin.latency = 1
    await fixture.start_all_but("critique")
    figures, rates = Figures(), []
    for workers in range(1, 5):
        await fixture.start("critique")
        found = await fixture.backfill(440 * workers)
        rates.append(found["throughput"])
        efficiency = rates[-1] / (workers * rates[0])
        figures[f"uploads/s with {workers}"] = rates[-1], not found["misses"]
        figures[f"efficiency with {workers}"] = efficiency, efficiency >= 0.9
    return figures


async def rebalance(fixture: DrillFixture) -> Figures:
    """Two score workers under load. A third joins, the first stops and the second is killed."""

    async def scored(worker: Worker) -> float:
        return await worker.metric("artjury_messages_total", stage="score")

    async def has_scored_ten(worker: Worker) -> bool:
        return await scored(worker) >= 10

    await fixture.start_all_but("score")
    first, second = await fixture.start("score", count=2)
    replay = asyncio.create_task(fixture.replay(rate=1 if fixture.real_models else 20, seconds=120))
    await eventually(lambda: has_scored_ten(first), 120)
    await asyncio.sleep(10)
    one, other = await scored(first), await scored(second)
    [third] = await fixture.start("score")
    await eventually(lambda: has_scored_ten(third), 120)
    await first.stop()
    await asyncio.sleep(10)
    second.kill()
    before = await scored(third)
    figures = unfinished(await replay)
    after, share = await scored(third) - before, min(one, other) / (one + other)
    return figures | {
        "smaller share of the first two": (share, share > 0.25),
        "scored by the last one alone": (after, after > 0),
    }


async def capacity(fixture: DrillFixture) -> Figures:
    """The capacity that a light load predicts, against what a backlog then shows."""
    fixture.standin.latency = 1
    await fixture.start_all_but("critique")
    await fixture.start("critique", count=2)
    await fixture.backfill(16)  # Models are slow on their first batches.
    if fixture.real_models:  # Only bursts show what batching gains.
        light = await fixture.replay("--shape", "burst", rate=3, seconds=20)
    else:
        light = await fixture.replay(rate=6, seconds=40)
    predicted = light["capacity"]
    backlog = round(predicted * (30 if fixture.real_models else 60))
    measured = (await fixture.backfill(backlog))["throughput"]
    error = predicted / measured - 1
    return {
        "predicted uploads/s": (predicted, True),
        "measured uploads/s": (measured, True),
        "error": (error, abs(error) <= 0.2),
    }


async def soak(fixture: DrillFixture) -> Figures:
    """20 minutes with 30% of replies faulty. The provider and MongoDB each go away twice."""
    standin = fixture.standin
    standin.latency, standin.choose_fault = 0.3, at_random(0.3)
    roles = {
        "intake, prompt, aggregate": await fixture.start_all_but("style", "score", "critique"),
        "style, score": await fixture.start("style", "score"),
        "critique": await fixture.start("critique", count=2),
    }
    names = {
        f"127.0.0.1:{worker.port}": f"{role} {number}"
        for role, workers in roles.items()
        for number, worker in enumerate(workers, 1)
    }
    options = "--patience", 300, *(f"--watch={address}" for address in names)
    rate = 0.5 if fixture.real_models else 4
    replay = asyncio.create_task(fixture.replay(*options, rate=rate, seconds=1200))
    # An outage fills every slot, and the allocator keeps that memory. So there is one of each
    # before the early reading, and the second shows whether they add up.
    for calm in (60, 420):
        await asyncio.sleep(calm)
        await _outages(fixture)
    found = await replay
    figures = unfinished(found) | {"results published twice": (found["doubles"], True)}
    for each in found["memory"]:
        name, growth = names[each["worker"]], each["late"] / each["early"] - 1
        figures[f"{name}: MB at the end"] = each["late"], True
        figures[f"{name}: growth"] = growth, growth < 0.05
    return figures


async def _outages(fixture: DrillFixture) -> None:
    usual, fixture.standin.choose_fault = fixture.standin.choose_fault, lambda _: Fault.OVERLOADED
    await asyncio.sleep(60)
    fixture.standin.choose_fault = usual
    await asyncio.sleep(60)
    await asyncio.to_thread(fixture.mongo.stop)
    await asyncio.sleep(60)
    await asyncio.to_thread(fixture.mongo.start)
