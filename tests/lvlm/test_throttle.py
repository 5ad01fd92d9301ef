"""The throttle over minutes of simulated time."""

import asyncio
import math
import random
import selectors
import time
from collections import deque

import pytest

from artjury.lvlm.hosted.throttle import Throttle
from artjury.runtime.lanes import LANE
from artjury_contracts.failures import Throttled


class Skipping(selectors.DefaultSelector):
    """Moves the clock on where an event loop would sleep."""

    now = 1000.0

    def select(self, timeout=None):
        self.now += (timeout or 0) + 1e-6
        return []


@pytest.fixture
def simulate(monkeypatch):
    selector = Skipping()
    monkeypatch.setattr(time, "monotonic", lambda: selector.now)
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner:
        yield runner.run


def sliding(calls, window):
    admitted = deque([-math.inf] * calls, maxlen=calls)

    def wait(now):
        if now < admitted[0] + window:
            return math.ceil(admitted[0] + window - now)
        return admitted.append(now)

    return wait


def bucket(calls, window):
    full_at = 0

    def wait(now):
        nonlocal full_at
        if (after := max(full_at, now) + window / calls) > now + window:
            return math.ceil(after - now - window)
        full_at = after
        return None

    return wait


async def press(quota, seconds, *, latency, workers=3):
    """Calls accepted a second, and the share answered 429, in the last two thirds of the time."""
    dice, began, settled = random.Random(0), time.monotonic(), []

    async def call(throttle):
        async with throttle.turn():
            await asyncio.sleep(dice.uniform(0.002, 0.02))
            wait = quota(now := time.monotonic() - began)
            if now > seconds / 3:
                settled.append(wait is None)
            if wait is not None:
                raise Throttled("429", wait=wait)
            await asyncio.sleep(latency * dice.uniform(0.8, 1.2))

    async def keep_calling(throttle):
        while True:
            try:
                await call(throttle)
            except Throttled as throttled:
                await asyncio.sleep(throttled.wait + dice.uniform(0.1, 0.3))

    throttles = [Throttle(8, None) for _ in range(workers)]
    callers = asyncio.gather(*map(keep_calling, throttles * 32))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(callers, seconds)
    return sum(settled) / (seconds * 2 / 3), settled.count(False) / len(settled)


@pytest.mark.parametrize("kind", [sliding, bucket])
@pytest.mark.parametrize(("calls", "window", "latency"), [(20, 1, 0.05), (10, 1, 1), (50, 5, 0.2)])
def test_three_workers_settle_under_one_quota(simulate, kind, calls, window, latency):
    accepted, throttled = simulate(press(kind(calls, window), 120, latency=latency))
    assert accepted >= 0.85 * calls / window and throttled < 0.05


def test_the_pace_recovers_when_a_quota_is_lifted(simulate):
    quota = sliding(2, 1)
    accepted, _ = simulate(press(lambda now: quota(now) if now < 20 else None, 600, latency=1))
    assert accepted > 0.9 * 3 * 8


def test_429s_that_the_pace_does_not_cause_do_not_choke_it(simulate):
    dice = random.Random(1)
    noise = lambda _: 0 if dice.random() < 0.1 else None  # noqa: E731
    assert simulate(press(noise, 120, latency=0.5, workers=1))[0] > 0.5 * 8 / 0.5


def test_callers_start_in_order_and_within_both_limits(simulate):
    throttle, starts = Throttle(concurrency=3, per_minute=600), {}

    async def call(number):
        await asyncio.sleep(number * 0.013)
        async with throttle.turn():
            starts[number] = time.monotonic()
            await asyncio.sleep(1)

    async def call_all():
        await asyncio.gather(*map(call, range(40)))

    simulate(call_all())
    assert list(starts) == list(range(40))
    assert all(starts[number + 1] - starts[number] >= 0.1 for number in range(39))
    assert all(starts[number + 3] - starts[number] >= 1 for number in range(37))


def test_live_calls_go_first_and_a_backfill_uses_the_rest_of_the_quota(simulate):
    throttle, waits = Throttle(concurrency=8, per_minute=120), {"live": [], "backfill": []}

    async def call(lane, after):
        LANE.set(lane)
        await asyncio.sleep(after)
        asked = time.monotonic()
        async with throttle.turn():
            waits[lane].append(time.monotonic() - asked)
            await asyncio.sleep(1)

    async def call_all():
        backfill = [call("backfill", 0) for _ in range(100)]
        await asyncio.gather(*backfill, *(call("live", 3.1 * number) for number in range(1, 11)))

    simulate(call_all())
    assert max(waits["live"]) < 1.1
    assert max(waits["backfill"]) < 1.1 * 110 / 2
