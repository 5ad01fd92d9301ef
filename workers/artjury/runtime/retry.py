"""The one retry rule: an outage condemns no item, and a poisonous item pauses no stage."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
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

    When `fail_fast`, a person is watching, so `Misconfigured` is raised and not waited out.
    """

    def __init__(
        self, stage: str, settings: WorkerSettings, probe: Probe | None, *, fail_fast: bool = False
    ) -> None:
        self._stage = stage
        self._settings = settings
        self._probe = probe
        self._fatal = (Misconfigured,) if fail_fast else ()
        self._probing = asyncio.Lock()
        self._outages = 0
        self._paused = False

    async def run(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises only `BadItem`, which `TriesUsedUp` is too."""
        failures = tries = 0
        while True:
            if self._paused:
                async with self._probing:
                    pass
            outages = self._outages
            try:
                return await attempt()
            except (BadItem, *self._fatal):
                raise
            except Exception as error:
                cause = describe(error)
                if not isinstance(error, Throttled):
                    await self._await_service(outages)
                    if outages == self._outages and not isinstance(error, ServiceDown):
                        tries += 1
                if tries >= self._settings.tries:
                    raise TriesUsedUp(f"{cause} ({tries} tries)") from error
                wait = self._backoff(failures) + (error.wait if isinstance(error, TryFailed) else 0)
                expected = isinstance(error, TryFailed | ServiceDown)
                log.info("retrying", cause=cause, wait=round(wait, 2), exc_info=not expected)
            metrics.RETRIES.labels(self._stage).inc()
            failures += 1
            await asyncio.sleep(wait)

    def _backoff(self, failures: int) -> float:
        longest = self._settings.backoff * 2.0 ** min(failures, 20)
        return min(longest, self._settings.max_backoff) * random.uniform(0.5, 1)

    async def _await_service(self, outages_before: int) -> None:
        """Return once a probe passes, or an outage that explains the failure is over."""
        async with self._probing:
            if outages_before != self._outages or not (cause := await self._fault()):
                return
            self._paused = True
            with (
                metrics.PAUSED.labels(self._stage).track_inprogress(),
                waiting(cause, paused=True) as wait,
            ):
                for probes in count():
                    wait.cause = cause
                    log.error("paused, keeping the backlog", cause=cause, upload=None)
                    await asyncio.sleep(self._backoff(probes))
                    if not (cause := await self._fault()):
                        break
            self._outages += 1
            self._paused = False
            log.warning("resumed", upload=None)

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
                await asyncio.sleep(2)
        yield connected
