"""The one retry rule: an outage condemns no item, and a poisonous item pauses no stage."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, asynccontextmanager
from itertools import count
from typing import TypeVar

import structlog

from artjury.runtime import metrics
from artjury.runtime.stage import Probe
from artjury.runtime.waits import waiting
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.failures import (
    BadItem,
    Misconfigured,
    ServiceDown,
    Throttled,
    TryFailed,
    describe,
)

T = TypeVar("T")
log = structlog.get_logger()


class TriesUsedUp(BadItem):
    """Every try failed while the service was working."""


class Retrier:
    """Shared by all the items that depend on one service.

    When `fail_fast`, a person is watching: what only a person can mend is raised, not waited out.
    """

    def __init__(
        self,
        stage: str,
        settings: WorkerSettings,
        probe: Probe | None,
        *,
        fail_fast: bool = False,
        blameless: bool = False,
    ) -> None:
        """When `blameless`, no item can be the cause of a `ServiceDown`."""
        self._stage = stage
        self._settings = settings
        self._probe = probe
        self._fatal = (Misconfigured,) if fail_fast else ()
        self._never_counted = ServiceDown if blameless else Misconfigured
        self._probing = asyncio.Lock()
        self._outages = self._successes = 0
        self._outage: str | None = None
        self._quiet_until = 0.0

    async def run(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises only `BadItem`, which `TriesUsedUp` is too."""
        tries = unexplained = 0
        successes = self._successes
        with ExitStack() as paused:
            for failures in count():
                if self._outage:
                    with waiting(self._outage, idle=True):
                        async with self._probing:
                            pass
                outages = self._outages
                try:
                    result = await attempt()
                except (BadItem, *self._fatal):
                    raise
                except Exception as error:
                    paused.close()
                    cause = describe(error)
                    if isinstance(error, Throttled) or await self._outlast_outage(outages, cause):
                        pass
                    elif self._is_the_items_fault(error, successes):
                        if (tries := tries + 1) >= self._settings.tries:
                            raise TriesUsedUp(f"{cause} ({tries} tries)") from error
                    else:
                        # The probe sees nothing wrong, so the item itself goes on probing.
                        if self._fatal and (unexplained := unexplained + 1) >= self._settings.tries:
                            raise
                        paused.enter_context(waiting(cause, paused=True))
                        self._report(cause)
                    successes = self._successes
                    wait = self._backoff(failures) + getattr(error, "wait", 0)
                    expected = isinstance(error, TryFailed | ServiceDown)
                    log.info("retrying", cause=cause, wait=round(wait, 2), exc_info=not expected)
                else:
                    break
                metrics.RETRIES.labels(self._stage).inc()
                with waiting(f"{cause.removesuffix('.')}. Trying again", idle=True):
                    await asyncio.sleep(wait)
        self._successes += 1
        return result

    def _is_the_items_fault(self, error: Exception, successes_before: int) -> bool:
        """Asked when the probe passes. A service that seems down must also have served others."""
        if isinstance(error, ServiceDown):
            return not isinstance(error, self._never_counted) and self._successes > successes_before
        return True

    def _backoff(self, failures: int) -> float:
        longest = self._settings.backoff * 2.0 ** min(failures, 20)
        return min(longest, self._settings.max_backoff) * random.uniform(0.5, 1)

    async def _outlast_outage(self, outages_before: int, failure: str) -> bool:
        """Whether an outage explains the failure. If one does, it is over when this returns."""
        with waiting(failure, idle=True):
            async with self._probing:
                if outages_before == self._outages and (cause := await self._fault()):
                    await self._pause(cause)
        return outages_before != self._outages

    async def _pause(self, cause: str) -> None:
        try:
            with waiting(cause, paused=True) as wait:
                for probes in count():
                    self._outage = wait.cause
                    self._report(wait.cause)
                    await asyncio.sleep(self._backoff(probes))
                    if not (fault := await self._fault()):
                        break
                    wait.cause = fault
        finally:
            self._outage = None
        self._outages += 1
        self._quiet_until = 0
        log.warning("resumed", upload=None)

    def _report(self, cause: str) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + self._settings.max_backoff
            # A person who is watching is shown the wait itself.
            say = log.info if self._fatal else log.error
            say("paused, keeping the backlog", cause=cause, upload=None)

    async def _fault(self) -> str | None:
        try:
            if self._probe:
                await self._probe()
        except self._fatal:
            raise
        except Exception as error:
            return describe(error)
        return None


@asynccontextmanager
async def wait_for_service(
    connect: Callable[[], AbstractAsyncContextManager[T]], *, fail_fast: bool = False
) -> AsyncIterator[T]:
    """Waits for a service that is down at start-up. Bad configuration is raised at once."""
    async with AsyncExitStack() as stack:
        while True:
            try:
                connected = await stack.enter_async_context(connect())
                break
            except ServiceDown as error:
                if isinstance(error, Misconfigured) or fail_fast:
                    raise
                log.error("waiting to start", cause=describe(error))
                with waiting(describe(error), paused=True):
                    await asyncio.sleep(2)
        yield connected
