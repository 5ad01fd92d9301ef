"""The spending cap. At these prices an answer of the stand-in costs 0.004."""

import asyncio

import pytest

from artjury.lvlm.hosted.spending import Spending
from artjury_contracts.failures import Misconfigured, TryFailed
from artjury_loadtest.standin.faults import Fault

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

    raised = await rig.critic(**PRICES, spending_cap=1)
    await raised.probe()
    await asyncio.gather(*(rig.critique(raised, number) for number in range(60)))
    assert len(rig.asked) == 60


async def test_cached_answers_are_served_at_the_cap(rig):
    await rig.critique(await rig.critic(**PRICES))
    assert (await rig.critique(await rig.critic(**PRICES, spending_cap=0))).call.cached


@pytest.mark.parametrize(
    ("fault", "billed"),
    [(Fault.DROPPED, True), (Fault.EMPTY, True), (Fault.HTML, False), (Fault.OVERLOADED, False)],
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
