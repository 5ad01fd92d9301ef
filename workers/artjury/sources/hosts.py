"""Takes turns at each picture host, at a pace that it accepts. No host waits for another."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from artjury.runtime.lanes import PrioritySlots
from artjury.runtime.slots import step_aside
from artjury.runtime.waits import waiting
from artjury_contracts.failures import BadItem, Throttled, TryFailed

_FIRST_AT_ONCE, _MOST_AT_ONCE, _MOST_FOR_ALL_HOSTS = 8, 48, 128
_SHORTEST_GAP, _LONGEST_GAP = 0.25, 60
_QUICKENING = 0.97
"""A refusal doubles the gap between requests, and 23 answers undo that."""
_LONGEST_SILENCE = 5 * 60
_LONGEST_REFUSAL = 6 * 3600
_MEMORY = 120


class Unanswered(TryFailed):
    """The host could not be reached, or took too long."""


def _now() -> float:
    return asyncio.get_running_loop().time()


class Hosts:
    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._downloads = PrioritySlots(_MOST_FOR_ALL_HOSTS)
        self._tidied = 0.0

    @asynccontextmanager
    async def turn(self, name: str) -> AsyncIterator[None]:
        """Wait for leave to ask this host. What is raised inside tells how it answered."""
        step_aside()
        host, asked = self._host(name), _now()
        async with host.requests:
            await host.keep_pace(asked)
            async with self._downloads:
                with host.learning(), waiting(f"{name} is slow to send a picture"):
                    yield

    def _host(self, name: str) -> "_Host":
        if _now() - self._tidied > _MEMORY:
            self._hosts = {key: host for key, host in self._hosts.items() if host.in_use()}
            self._tidied = _now()
        if name not in self._hosts:
            self._hosts[name] = _Host(name)
        return self._hosts[name]


class _Host:
    def __init__(self, name: str) -> None:
        self.requests = PrioritySlots(_FIRST_AT_ONCE)
        self._name = name
        self._starting = PrioritySlots(1)
        self._gap = 0.0
        self._next_start = self._used_at = _now()
        self._refused_at = self._given_up_at = -float("inf")
        self._silent_since: float | None = None
        self._refusing_since: float | None = None
        self._request = ""

    def in_use(self) -> bool:
        return bool(self.requests.taken) or _now() < max(self._next_start, self._used_at) + _MEMORY

    async def keep_pace(self, asked: float) -> None:
        async with self._starting:
            if asked < self._given_up_at:
                minutes = _LONGEST_SILENCE // 60
                raise BadItem(f"{self._name} has answered no request for {minutes} minutes")
            while (delay := self._next_start - _now()) > 0:
                if self._next_start - (self._refusing_since or _now()) > _LONGEST_REFUSAL:
                    hours = _LONGEST_REFUSAL // 3600
                    raise BadItem(f"{self._name} turns requests away for more than {hours} hours")
                with waiting(f"{self._name} asked for {self._request}"):
                    await asyncio.sleep(delay)
            self._next_start = _now() + self._gap

    @contextmanager
    def learning(self) -> Iterator[None]:
        started = _now()
        try:
            yield
        except Throttled as refusal:
            self._refused(started, refusal.wait)
            raise Throttled(str(refusal)) from None  # The wait is now kept here, for all.
        except Unanswered:
            self._silent_since = self._silent_since or started
            if _now() - self._silent_since > _LONGEST_SILENCE:
                self._given_up_at = _now()
            raise
        except Exception:
            self._answered(started)
            raise
        else:
            self._answered(started)
        finally:
            self._used_at = _now()

    def _answered(self, started: float) -> None:
        self._silent_since = self._refusing_since = None
        if started > self._refused_at:
            self.requests.size = min(self.requests.size + 1, _MOST_AT_ONCE)
            self._gap = self._gap * _QUICKENING if self._gap > 0.002 else 0

    def _refused(self, started: float, wait: float) -> None:
        self._silent_since, self._refusing_since = None, self._refusing_since or started
        self._request = f"{wait:g} s of patience" if wait else "a slower pace"
        # A request that began before the last refusal says nothing of the new pace.
        if started > self._refused_at:
            self._refused_at = _now()
            self._gap = min(max(2 * self._gap, _SHORTEST_GAP), _LONGEST_GAP)
            self.requests.size = 1
        self._next_start = max(self._next_start, _now() + max(wait, self._gap))
