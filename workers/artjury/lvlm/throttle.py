"""Paces calls, first come first served, and finds this process's share of a quota.

Replicas do not talk to each other. Each cuts its pace on a 429, and regains it slowly at first
and then ever faster, so that only a few calls in a hundred are spent on finding the limit.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from asyncio_throttle import Throttler

from artjury.failures import Throttled

_GROWTH = 4e-5
_LIGHTEST_CUT, _DEEPEST_CUT = 0.95, 0.7
_RUN = 3
"""So many 429s in a row mean that the quota is spent, and not just that the pace is high."""
_FUTILE = 6
"""If lone 429s go on at a pace so many times lower, the pace is not their cause."""
_SLOWEST, _FASTEST = 1 / 60, 10_000


class Throttle:
    def __init__(self, concurrency: int, per_minute: float | None) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        # Throttler's waiters poll, in no order. Behind this lock there is only one.
        self._queue = asyncio.Lock()
        self._throttler = Throttler(rate_limit=1)
        self._ceiling = per_minute / 60 if per_minute else math.inf
        self._starts: deque[float] = deque(maxlen=16)
        self._refused: deque[int] = deque(maxlen=64)
        self._tickets = self._last_cut = self._streak = 0
        self._held_until = self._peak = 0.0
        self._set_rate(self._ceiling)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for leave to call. A `Throttled` raised inside slows every later call."""
        async with self._slots:
            ticket = await self._admit()
            try:
                yield
            except Throttled as throttled:
                self._slow_down(ticket, throttled.wait)
                raise
            self._streak += 1
            self._set_rate(self.rate * (1 + _GROWTH * self._streak))

    async def _admit(self) -> int:
        async with self._queue:
            if self.rate < math.inf:
                await self._throttler.acquire()
            while (hold := self._held_until - time.monotonic()) > 0:
                await asyncio.sleep(hold)
            self._starts.append(time.monotonic())
            self._tickets += 1
            return self._tickets

    def _slow_down(self, ticket: int, wait: float) -> None:
        self._refused.append(ticket)
        spent = all(ticket - back in self._refused for back in range(_RUN))
        if spent:
            self._held_until = max(self._held_until, time.monotonic() + (wait or 1))
        # A call that began before the last cut says nothing of the new pace, and nor does a
        # provider that refuses everything.
        if ticket > self._last_cut and self._streak:
            self._cut()
        if spent:
            self._peak = self.rate

    def _cut(self) -> None:
        elapsed = time.monotonic() - self._starts[0]
        pace = min(self.rate, len(self._starts) / max(elapsed, 1 / _FASTEST))
        accepted = self._streak / (self._streak + 1)
        self._peak = max(self._peak, pace)
        pace *= min(max(accepted, _DEEPEST_CUT), _LIGHTEST_CUT)
        self._set_rate(2 * self._peak if pace < self._peak / _FUTILE else max(pace, _SLOWEST))
        self._last_cut, self._streak = self._tickets, 0

    def _set_rate(self, per_second: float) -> None:
        self.rate = min(per_second if per_second < _FASTEST else math.inf, self._ceiling)
        self._throttler.period = 1 / self.rate
        self._throttler.retry_interval = self._throttler.period / 25
