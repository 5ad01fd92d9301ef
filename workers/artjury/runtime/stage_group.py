"""The stages of one process: each starts as soon as it can, and all stop together."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, NamedTuple

import structlog

from artjury.runtime.lanes import LANES
from artjury.runtime.retry import wait_for_service
from artjury.runtime.runner import GRACE, Runner
from artjury.runtime.stage import Stage
from artjury.runtime.traces import exporting_traces
from artjury.runtime.transport import Transport
from artjury.runtime.waits import STAGE, waiting
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.topics import Topic


class StageSpec(NamedTuple):
    name: str
    topic: Topic
    start: Callable[[], AbstractAsyncContextManager[Stage[Any]]]
    grace: float = GRACE
    """Seconds to finish after a stop, unless the settings say."""


class StageGroup:
    def __init__(
        self, specs: Sequence[StageSpec], settings: WorkerSettings, *, fail_fast: bool = False
    ) -> None:
        self._specs = specs
        self._settings = settings
        self._fail_fast = fail_fast
        self._runners: dict[str, Runner] = {}
        self._stop = asyncio.Event()

    @asynccontextmanager
    async def working(self, transport: Transport) -> AsyncIterator[None]:
        """Leaving the context drains the stages. An exception cancels them instead."""
        async with exporting_traces(), asyncio.TaskGroup() as group:
            tasks = {
                spec.name: group.create_task(self._run(spec, transport)) for spec in self._specs
            }
            yield
            self._stop.set()
            for name in tasks.keys() - self._runners.keys():
                tasks[name].cancel()

    def ready(self) -> bool:
        """Every stage has warm models and is reading its topic."""
        reading = sum(len(runner.subscriptions) for runner in self._runners.values())
        return reading == len(LANES) * len(self._specs) and not self._stop.is_set()

    def alive(self) -> bool:
        return not any(each.stuck() for r in self._runners.values() for each in r.subscriptions)

    async def _run(self, spec: StageSpec, transport: Transport) -> None:
        STAGE.set(spec.name)
        structlog.contextvars.bind_contextvars(stage=spec.name)
        async with AsyncExitStack() as stack:
            with waiting("starting. A model is downloaded the first time, and loaded each time"):
                starting = wait_for_service(spec.start, fail_fast=self._fail_fast)
                stage = await stack.enter_async_context(starting)
            runner = self._runners[spec.name] = Runner(
                spec.name, spec.topic, stage, transport, self._settings, fail_fast=self._fail_fast
            )
            await runner.run(self._stop, spec.grace)
