"""The tasks that take one lane's records, each working on one at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass, field
from typing import Any

from artjury.runtime.transport import Record, Subscription

_MOST_BYTES_ASIDE = 2**28
_TASK_BYTES = 10_000


@dataclass(eq=False)
class Slot:
    owner: "Slots"
    record_bytes: int = 0
    aside: bool = False
    idle: list[asyncio.Task[Any]] = field(default_factory=list)
    """Its tasks that only wait, and so have nothing to finish before a stop."""


SLOT: ContextVar[Slot | None] = ContextVar("slot", default=None)


def step_aside() -> None:
    """Give this message's slot to the next, before waiting for something that only it needs.

    It goes on as before, except that a stop abandons it. Some 25,000 may be aside at once.
    """
    if (slot := SLOT.get()) and not slot.aside:
        slot.owner.replace(slot)


class Slots:
    def __init__(
        self,
        count: int,
        subscription: Subscription,
        process: Callable[[Record], Awaitable[None]],
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._subscription = subscription
        self._process = process
        self._tasks = tasks
        self._context: Context = copy_context()
        self._running: dict[Slot, asyncio.Task[None]] = {}
        self._bytes_aside = 0
        for _ in range(count):
            self._add()

    def replace(self, slot: Slot) -> None:
        if self._bytes_aside < _MOST_BYTES_ASIDE:
            slot.aside = True
            self._bytes_aside += slot.record_bytes
            self._add()

    async def drain(self, grace: float) -> int:
        """Begin nothing more, and finish what is under way. Returns how many that cut short."""
        self._subscription.stop()
        deadline = asyncio.get_running_loop().time() + grace
        while self._running and asyncio.get_running_loop().time() < deadline:
            for slot, task in self._running.items():
                for needless in [task] if slot.aside else slot.idle:
                    needless.cancel()
            await asyncio.wait(self._running.values(), timeout=0.05)
        return sum(task.cancel() for task in self._running.values())

    def _add(self) -> None:
        slot = Slot(self)
        task = self._tasks.create_task(self._serve(slot), context=self._context.copy())
        task.add_done_callback(lambda _: self._running.pop(slot))
        self._running[slot] = task

    async def _serve(self, slot: Slot) -> None:
        SLOT.set(slot)
        while not slot.aside and (record := await self._subscription.take()):
            # The record is held both as it came and parsed.
            slot.record_bytes = _TASK_BYTES + 3 * len(record.value or b"")
            await self._process(record)
            self._subscription.finish(record)
        if slot.aside:
            self._bytes_aside -= slot.record_bytes
