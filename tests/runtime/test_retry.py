import asyncio
from unittest.mock import AsyncMock

import pytest

from artjury.runtime.retry import Retrier, TriesUsedUp
from artjury.runtime.waits import current_pauses
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.failures import BadItem, Misconfigured, ServiceDown, Throttled, TryFailed

QUICK = WorkerSettings(tries=3, backoff=1e-6, max_backoff=1e-6)


def paused():
    return [pause.cause for pause in current_pauses()]


async def test_a_bad_item_is_not_tried_again():
    attempt = AsyncMock(side_effect=BadItem("torn"))
    with pytest.raises(BadItem, match="torn"):
        await Retrier("test", QUICK, None).run(attempt)
    assert attempt.await_count == 1


@pytest.mark.parametrize("failure", [TryFailed("500"), KeyError("a bug")])
async def test_a_poisonous_item_uses_up_its_tries_and_pauses_nothing(failure):
    attempt = AsyncMock(side_effect=failure)
    with pytest.raises(TriesUsedUp, match="3 tries"):
        await Retrier("poisoned", QUICK, probe=AsyncMock()).run(attempt)
    assert attempt.await_count == 3
    assert not paused()


@pytest.mark.parametrize("failure", [Throttled("429"), Misconfigured("cap")])
async def test_what_is_not_the_items_fault_never_counts(failure):
    attempt = AsyncMock(side_effect=[failure] * 20 + ["done"])
    assert await Retrier("test", QUICK, probe=AsyncMock()).run(attempt) == "done"


async def test_an_outage_pauses_the_stage_and_condemns_no_item():
    seen = []

    async def probe():
        seen.append(paused())
        await call()

    async def call():
        await asyncio.sleep(0)
        if len(seen) < 30:
            raise TryFailed("503")
        return "done"

    retrier = Retrier("outage", QUICK.model_copy(update={"tries": 1}), probe)
    assert await asyncio.gather(*(retrier.run(call) for _ in range(10))) == ["done"] * 10
    assert seen[1:] == [["503"]] * 29
    assert not paused()


async def test_bad_configuration_stops_an_attended_run():
    attempt = AsyncMock(side_effect=Misconfigured("bad key"))
    with pytest.raises(Misconfigured):
        await Retrier("test", QUICK, attempt, fail_fast=True).run(attempt)


async def test_the_services_wait_hint_is_obeyed(monkeypatch):
    monkeypatch.setattr(asyncio, "sleep", sleep := AsyncMock())
    attempt = AsyncMock(side_effect=[Throttled("429", wait=36), "done"])
    await Retrier("test", QUICK, None).run(attempt)
    assert 36 <= sleep.await_args.args[0] < 37


async def test_a_service_that_is_down_for_one_item_only_uses_up_its_tries():
    retrier = Retrier("test", QUICK, probe=AsyncMock())

    async def others_succeed():
        await retrier.run(AsyncMock())
        raise ServiceDown("the key is denied")

    with pytest.raises(TriesUsedUp, match="the key is denied"):
        await retrier.run(others_succeed)


@pytest.mark.parametrize("blameless", [False, True])
async def test_an_outage_that_the_probe_misses_pauses_the_stage_and_says_why(blameless):
    retrier = Retrier("test", QUICK, probe=AsyncMock(), blameless=blameless)
    seen = []

    async def attempt():
        seen.append(paused())
        if blameless:
            await retrier.run(AsyncMock())
        if len(seen) < 20:
            raise ServiceDown("over quota")

    await retrier.run(attempt)
    assert seen[1:] == [["over quota"]] * 19
    assert not paused()


async def test_an_outage_that_the_probe_misses_stops_an_attended_run():
    attempt = AsyncMock(side_effect=ServiceDown("over quota"))
    with pytest.raises(ServiceDown, match="over quota"):
        await Retrier("test", QUICK, AsyncMock(), fail_fast=True).run(attempt)
