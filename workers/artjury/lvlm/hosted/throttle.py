"""Paces calls, live ones first, and finds this process's share of a quota.

Replicas do not talk to each other. A run of 429s means that the quota is spent: the process
waits as told, and takes what it was lately granted for its pace. A lone 429 only trims the pace.
Between 429s the pace grows, slowly and then fast, so few calls go on finding the limit.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from asyncio_throttle.throttler import Throttler

from artjury.lvlm.hosted.wire import TurnedAway
from artjury.runtime.lanes import LANE, LANES, PrioritySlots
from artjury.runtime.waits import waiting
from artjury_contracts.failures import Throttled

_TRIM = 0.93
_CYCLE = 50
"""Calls in which the pace regains one trim."""
_RECENT = 12
_SLOWEST, _FASTEST = 0.05, 1000


@dataclass
class _Start:
    time: float
    refused: bool = False


class Throttle:
    def __init__(self, concurrency: int, per_minute: float | None) -> None:
        # A flex call may take minutes, so no live one waits for its slot.
        self._slots = {lane: asyncio.Semaphore(concurrency) for lane in LANES}
        # Throttler's waiters poll, in no order. Behind this lock there is only one.
        self._queue = PrioritySlots(1)
        self._cause = "keeping to `lvlm.concurrency` and `lvlm.requests_per_minute`"
        self._throttler = Throttler(rate_limit=1)
        self._ceiling = per_minute / 60 if per_minute else math.inf
        self._starts: deque[_Start] = deque(maxlen=1000)
        self._held_until = self._cut_at = self._peak = self._streak = 0.0
        self._set_rate(self._ceiling)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for leave to call. A `Throttled` raised inside slows every later call."""
        async with AsyncExitStack() as held:
            with waiting(self._cause, idle=True):
                await held.enter_async_context(self._slots[LANE.get()])
                start = await self._admit()
            try:
                yield
            except TurnedAway:
                raise
            except Throttled as throttled:
                start.refused, self._cause = True, f"keeping to the quota, since {throttled}"
                self._slow_down(start, throttled.wait)
                raise
            self._speed_up()

    async def _admit(self) -> _Start:
        async with self._queue:
            while True:
                if self.rate < math.inf:
                    await self._throttler.acquire()  # type: ignore[no-untyped-call]
                if (hold := self._held_until - time.monotonic()) <= 0:
                    break
                await asyncio.sleep(hold)
            self._starts.append(start := _Start(time.monotonic()))
            return start

    def _speed_up(self) -> None:
        # At a crawl, time counts in place of calls, or recovery would take hours.
        before = (self._streak / _CYCLE) ** 3
        self._streak += max(1, 0.5 / self.rate)
        regained = min((self._streak / _CYCLE) ** 3 - before, 5)
        self._set_rate(self.rate / _TRIM**regained)

    def _slow_down(self, start: _Start, wait: float) -> None:
        now, recent = time.monotonic(), list(self._starts)[-_RECENT:]
        pace = min(self.rate, len(recent) / max(now - recent[0].time, 1e-3))
        refusals = [each.refused for each in recent]
        if sum(refusals[-4:]) >= 3:
            self._held_until = max(self._held_until, now + (wait or 1))
            granted = self._granted(now + max(wait, 1))
            if granted < pace / 2 or all(refusals[-5:]):
                self._peak = 0
                self._cut(min(self.rate, granted))
        # A call that began before the last cut says nothing of the new pace.
        if start.time > self._cut_at and len(recent) == _RECENT:
            self._trim(pace, sum(refusals))

    def _trim(self, pace: float, refusals: int) -> None:
        self._peak = max(self._peak, pace)
        if pace < 0.4 * self._peak:
            # A much lower pace has not stopped the 429s, so the pace is not their cause.
            self._cut(1.5 * self._peak)
        else:
            self._cut(pace * _TRIM ** min(refusals, 3))

    def _cut(self, per_second: float) -> None:
        self._set_rate(max(per_second, _SLOWEST))
        self._cut_at, self._streak = time.monotonic(), 0

    def _granted(self, until: float) -> float:
        """The best rate of accepted calls over any stretch that ends at `until`."""
        times = [start.time for start in reversed(self._starts) if not start.refused]
        rates = (count / (until - since) for count, since in enumerate(times, 1))
        return max(rates, default=math.inf)

    def _set_rate(self, per_second: float) -> None:
        self.rate = min(per_second if per_second < _FASTEST else math.inf, self._ceiling)
        # Timers are too coarse to space single calls at more than 20 a second.
        self._throttler.rate_limit = math.ceil(min(self.rate, _FASTEST) / 20)
        self._throttler.period = self._throttler.rate_limit / min(self.rate, _FASTEST)
        self._throttler.retry_interval = self._throttler.period / 25
