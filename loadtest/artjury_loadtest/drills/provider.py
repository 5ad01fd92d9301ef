"""Drills on what a paid provider does to the critique stage."""

import asyncio
import base64
import json

from artjury.lvlm.hosted.spending import Account
from artjury.stages.resources import Resources
from artjury.storage.browsing import every
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.topics import Topic
from artjury_loadtest.drills.fixture import KEY, DrillFixture, Figures, unfinished
from artjury_loadtest.fleet import eventually
from artjury_loadtest.replay.tap import open_tap
from artjury_loadtest.standin.dialects import INPUT_TOKENS, OUTPUT_TOKENS
from artjury_loadtest.standin.faults import Fault, answer
from artjury_loadtest.standin.server import at_random

_PRICES = {"ARTJURY_LVLM__INPUT_PRICE": "2", "ARTJURY_LVLM__OUTPUT_PRICE": "10"}
_COST = (2 * INPUT_TOKENS + 10 * OUTPUT_TOKENS) / 1e6
_CAP = "ARTJURY_LVLM__SPENDING_CAP"


async def faults(fixture: DrillFixture) -> Figures:
    """1,000 uploads with 30% of replies faulty, the same again, then errors that quote the key."""
    standin, counts = fixture.standin, fixture.standin.counts
    standin.latency, standin.choose_fault = 0.1, at_random(0.3)
    await fixture.start_all_but("critique")
    [critic] = await fixture.start("critique")
    figures = unfinished(await fixture.backfill(1000))
    figures["share of replies faulty"] = (share := 1 - counts["ok"] / counts.total()), share > 0.27

    calls, recording = counts.total(), fixture.fleet.folder / "stream.jsonl"
    await fixture.command("record", recording)
    again = json.loads(await fixture.command("replay", recording, "--json"))
    figures["calls of the second run"] = counts.total() - calls, counts.total() == calls
    figures["complete in the second run"] = again["complete"], again["complete"] == 1000

    lasting = [Fault.BAD_KEY] * 3
    standin.choose_fault = lambda asked: (
        lasting.pop() if lasting else Fault.BAD_PICTURE if "Sub_Scores" in asked.prompt else None
    )
    dead = (await fixture.backfill(1))["partial"]
    figures["dead letters provoked"] = dead, dead == 1
    megabytes = await critic.metric("process_resident_memory_bytes") / 1e6
    return figures | await _audit(fixture) | {"critique worker, MB": (megabytes, megabytes < 150)}


async def _audit(fixture: DrillFixture) -> Figures:
    settings = fixture.fleet.settings
    texts = [worker.log.read_text() for worker in fixture.fleet.workers]
    for topic in Topic:
        async with open_tap(settings.kafka, topic, 0) as tap:
            texts += [seen.value.decode() async for seen in tap.until_now()]
    async with Resources(settings) as resources:
        stored = [evaluation async for evaluation in every(resources.store, Query())]
        wrong = sum([not await _is_the_valid_answer(each, resources) for each in stored])
    leaks = sum(KEY in text for text in [*texts, *map(str, stored)])
    return {"wrong answers stored": (wrong, not wrong), "places with the key": (leaks, not leaks)}


async def _is_the_valid_answer(evaluation: Evaluation, resources: Resources) -> bool:
    if not (evaluation.aeki and evaluation.image):
        return evaluation.status != "complete"
    picture = base64.b64encode(await resources.images.rendition(evaluation.image.sha256)).decode()
    valid = json.loads(answer("", picture, None))["Sub_Scores"]
    return list(evaluation.aeki.sub_scores.values()) == list(valid.values())


async def quota(fixture: DrillFixture) -> Figures:
    """Three workers on 100 calls in 5 s, until a spending cap stops them. Then it is raised."""
    standin, cap = fixture.standin, 1800 * _COST
    standin.latency, standin.quota, standin.window = 0.5, 100, 5
    await fixture.start_all_but("critique")
    critics = await fixture.start("critique", count=3, **_PRICES, **{_CAP: str(cap)})
    backfill = asyncio.create_task(fixture.backfill(2700, "--patience", 120))

    async def calling() -> bool:
        return bool(standin.counts)

    async def paused() -> bool:
        # One that has finished its own partitions has nothing to pause for.
        return any([await critic.metric("artjury_paused") for critic in critics])

    await eventually(calling, 300)
    await asyncio.sleep(15)
    before = standin.counts.copy()
    await asyncio.sleep(60)
    settled = standin.counts - before
    await eventually(paused, 120)
    await asyncio.sleep(5)
    billed = standin.counts["ok"] * _COST
    async with Resources(fixture.fleet.settings) as resources:
        booked = (await (account := Account(resources.store, "live", cap)).ledger()).spent
        await account.set_cap(2 * cap)
    used, throttled = settled["ok"] / 1200, settled["over_quota"] / settled.total()
    return unfinished(await backfill) | {
        "share of the quota used": (used, used >= 0.85),
        "share answered 429": (throttled, throttled < 0.05),
        "billed at the pause, over the cap": (billed / cap, billed <= cap),
        "booked over billed": (booked / billed, abs(booked - billed) < _COST / 2),
        "answers paid for twice": (standin.counts["ok"] - 2700, standin.counts["ok"] == 2700),
    }
