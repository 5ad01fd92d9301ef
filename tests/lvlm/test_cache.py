"""No answer is paid for twice. Two critics on one store stand for two workers."""

import asyncio
import hashlib

import pytest

from artjury.lvlm import cache
from artjury.storage.store import KeyValue


@pytest.fixture(autouse=True)
def short_claims(monkeypatch):
    monkeypatch.setattr(cache, "CLAIM_SECONDS", 0.8)


async def until_asked(rig):
    while not rig.asked:
        await asyncio.sleep(0.005)


async def test_a_second_run_makes_no_call(rig):
    runs = []
    for _ in range(2):
        critic = await rig.critic()
        runs.append([await rig.critique(critic, number) for number in range(5)])
    assert len(rig.asked) == 5
    for first, second in zip(*runs, strict=True):
        assert second.call.cached and second.sub_scores == first.sub_scores


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"provider": "qwen"}, 2),
        ({"model": "other"}, 2),
        ({"temperature": 0.3}, 2),
        ({"extra_body": {"seed": 1}}, 2),
        ({"api_key": "a-rotated-key", "concurrency": 2, "input_price": 1, "output_price": 1}, 1),
    ],
)
async def test_only_what_could_change_an_answer_asks_again(rig, change, calls):
    await rig.critique(await rig.critic())
    await rig.critique(await rig.critic(**change))
    assert len(rig.asked) == calls


async def test_duplicates_in_three_workers_make_one_call_even_if_it_outlasts_a_claim(rig):
    rig.server.latency = 2 * cache.CLAIM_SECONDS
    critics = [await rig.critic() for _ in range(3)]
    critiques = await asyncio.gather(*(rig.critique(critic) for critic in critics * 4))
    assert len(rig.asked) == 1
    assert sum(not critique.call.cached for critique in critiques) == 1


async def test_a_dead_workers_claim_expires(rig):
    await rig.store.swap_value("question", KeyValue({"state": "claimed"}, 0), "rendition")

    async def work(answer):
        answer.state = "answered"

    survivor = cache.Cache(rig.store)
    answer = await asyncio.wait_for(survivor.once("question", "rendition", work), 5)
    await survivor.close()
    assert answer.state == "answered"


async def test_a_call_outlives_the_task_that_wanted_it(rig):
    rig.server.latency = 0.1
    revoked = asyncio.create_task(rig.critique(await rig.critic()))
    await until_asked(rig)
    revoked.cancel()
    assert (await rig.critique(await rig.critic())).call.cached
    assert len(rig.asked) == 1


async def test_a_store_outage_after_the_call_loses_neither_the_answer_nor_the_bill(rig):
    rig.server.latency = 0.05
    critic = await rig.critic(input_price=2, output_price=10)
    asking = asyncio.create_task(rig.critique(critic))
    await until_asked(rig)
    rig.store.down = True
    assert not (await asking).call.cached
    assert (await rig.critique(critic)).call.cached
    rig.store.down = False
    assert (await rig.critique(await rig.critic())).call.cached
    await critic.probe()
    assert (await rig.store.read_value("spending")).value["spent"] == pytest.approx(0.004)
    assert len(rig.asked) == 1


@pytest.mark.parametrize("in_flight", [False, True])
async def test_an_answer_is_deleted_with_its_rendition(rig, in_flight):
    rig.server.latency = 0.05
    critic = await rig.critic()
    asking = asyncio.create_task(rig.critique(critic))
    await (until_asked(rig) if in_flight else asking)
    await rig.store.forget(hashlib.sha256(rig.picture()).hexdigest())
    await asking
    assert not (await rig.critique(critic)).call.cached
