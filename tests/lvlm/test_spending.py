"""The spending cap. At these prices an answer of the stand-in costs 0.004."""

import asyncio

import pytest

from artjury.lvlm.hosted.spending import Account, Spending
from artjury.runtime.lanes import LANE
from artjury_contracts.failures import Misconfigured, Throttled, TryFailed
from artjury_loadtest.standin.faults import Fault

FLEX = ["openai", "gemini"]
PRICES = {"input_price": 2, "output_price": 10, "max_tokens": 300}


async def spent(rig):
    return (await rig.store.read_value("spending")).value["spent"]


async def test_three_workers_stop_at_the_cap_and_go_on_once_it_is_raised(rig):
    rig.server.latency = 0.02
    critics = [await rig.critic(**PRICES, spending_cap=0.1) for _ in range(3)]
    outcomes = await asyncio.gather(
        *(rig.critique(critics[number % 3], number) for number in range(60)), return_exceptions=True
    )
    assert sum(isinstance(each, Misconfigured) for each in outcomes) == 60 - len(rig.asked)
    assert 0.08 < await spent(rig) == pytest.approx(len(rig.asked) * 0.004)
    assert await spent(rig) <= 0.1
    for critic in critics:
        with pytest.raises(Misconfigured, match=r"spending cap of 0\.1 is reached"):
            await critic.probe()

    await Account(rig.store, "live", None).set_cap(1)
    await critics[0].probe()
    await asyncio.gather(*(rig.critique(critics[0], number) for number in range(60)))
    assert len(rig.asked) == 60


async def in_backfill(work):
    async def run():
        LANE.set("backfill")
        return await work

    return await asyncio.create_task(run())


async def test_a_backfill_at_its_cap_holds_up_no_live_critique(rig):
    critic = await rig.critic(**PRICES, spending_cap=1)
    for attempt in (rig.critique(critic), critic.probe()):
        with pytest.raises(Misconfigured, match="--backfill-cap"):
            await in_backfill(attempt)
    await critic.probe()
    await rig.critique(critic, 1)
    await Account(rig.store, "backfill", None).set_cap(1)
    await in_backfill(rig.critique(critic))
    assert await spent(rig) == pytest.approx(0.004)


async def test_a_backfill_pays_half_where_there_is_a_flex_tier(rig, provider):
    critic = await rig.critic(provider, **PRICES)
    backfilled, live = await in_backfill(rig.critique(critic)), await rig.critique(critic, 1)
    assert live.call.cost == pytest.approx(0.004)
    assert backfilled.call.cost == pytest.approx(0.002 if provider in FLEX else 0.004)
    assert (await rig.critique(critic)).call.cached


@pytest.mark.parametrize("provider", FLEX)
async def test_a_model_with_no_flex_tier_is_asked_in_the_usual_one(rig, provider):
    critic = await rig.critic(provider, **PRICES)
    rig.script(Fault.NO_FLEX)
    for number in (0, 1):
        critique = await in_backfill(rig.critique(critic, number))
        assert critique.call.cost == pytest.approx(0.004)


@pytest.mark.parametrize("provider", FLEX)
async def test_a_full_flex_tier_costs_no_try_and_slows_no_live_call(rig, provider):
    critic = await rig.critic(provider)
    rig.script(*[Fault.FLEX_FULL] * 15)
    async with asyncio.timeout(10):
        for number in range(15):
            with pytest.raises(Throttled, match="flex tier has no room"):
                await in_backfill(rig.critique(critic, number))
        await rig.critique(critic)


async def test_cached_answers_are_served_at_the_cap(rig):
    await rig.critique(await rig.critic(**PRICES))
    assert (await rig.critique(await rig.critic(**PRICES, spending_cap=0))).call.cached


@pytest.mark.parametrize(
    ("fault", "billed"),
    [
        (Fault.LATE_ERROR, False),
        (Fault.DROPPED, True),
        (Fault.EMPTY, True),
        (Fault.HTML, False),
        (Fault.OVERLOADED, False),
    ],
)
async def test_a_reply_that_was_lost_is_taken_to_be_billed(rig, fault, billed):
    rig.script(fault)
    with pytest.raises(TryFailed):
        await rig.critique(await rig.critic(**PRICES, spending_cap=1))
    assert (await spent(rig) >= 0.004) == billed


async def test_a_dead_workers_reservation_holds_others_back_until_it_expires(rig):
    never_settled = Spending(rig.store, cap=1).reserve(0.9, seconds=0.3)
    started = asyncio.get_running_loop().time()
    await never_settled.__aenter__()
    async with Spending(rig.store, cap=1).reserve(0.9, seconds=60):
        assert 0.29 < asyncio.get_running_loop().time() - started < 5
    await never_settled.__aexit__(None, None, None)
