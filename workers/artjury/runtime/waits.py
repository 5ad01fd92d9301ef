"""What the stages of this process are waiting for, so that a person can be told."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from artjury.runtime.lanes import LANE
from artjury.runtime.slots import SLOT
from artjury.runtime.transport import Pause
from artjury_contracts.upload import Lane

STAGE: ContextVar[str] = ContextVar("stage", default="")
"""The stage that the running code belongs to."""


@dataclass(eq=False)
class Wait:
    stage: str
    lane: Lane
    cause: str
    """A phrase for people. It may be changed while the wait lasts."""
    paused: bool
    """Whether all of the stage's work in this lane is held, and not only some messages."""
    since: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.since


_waits: dict[Wait, None] = {}


@contextmanager
def waiting(cause: str, *, paused: bool = False, idle: bool = False) -> Iterator[Wait]:
    """Shows the cause for as long as the context lasts.

    A message that is `idle` or `paused` has nothing under way, so a stop does not wait for it.
    """
    wait = Wait(STAGE.get(), LANE.get(), cause, paused)
    slot = SLOT.get() if idle or paused else None
    task = asyncio.current_task() if slot else None
    _waits[wait] = None
    if slot and task:
        slot.idle.append(task)
    try:
        yield wait
    finally:
        del _waits[wait]
        if slot and task:
            slot.idle.remove(task)


def current_waits(longer_than: float = 0) -> list[Wait]:
    """For each stage and lane, its pause, or else the latest of its waits that are this long."""
    chosen: dict[tuple[str, Lane], Wait] = {}
    for wait in sorted(_waits, key=lambda wait: (not wait.paused, -wait.since)):
        if wait.seconds >= longer_than:
            chosen.setdefault((wait.stage, wait.lane), wait)
    return list(chosen.values())


def current_pauses() -> list[Pause]:
    causes = {(wait.stage, wait.lane): wait.cause for wait in _waits if wait.paused}
    return [Pause(*where, cause) for where, cause in causes.items()]
