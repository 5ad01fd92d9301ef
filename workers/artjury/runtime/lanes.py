"""The two lanes. Live work goes first, and a backfill takes what it leaves."""

import asyncio
from collections import deque
from contextvars import ContextVar

from artjury_contracts.upload import Lane

LANES: tuple[Lane, ...] = ("live", "backfill")
"""In order of priority."""

LANE: ContextVar[Lane] = ContextVar("lane", default="live")
"""The lane of the message in hand. The runner sets it around each handler."""


def in_lane(name: str, lane: Lane) -> str:
    """The name of a topic or a reader in this lane."""
    return name if lane == "live" else f"{name}.{lane}"


class PrioritySlots:
    """A semaphore that serves live work first, and each lane in order of arrival."""

    def __init__(self, size: int) -> None:
        self.size = size
        """A change takes effect when a slot is next given back."""
        self.taken = 0
        self._queues: dict[Lane, deque[asyncio.Future[None]]] = {lane: deque() for lane in LANES}

    async def __aenter__(self) -> None:
        self._queues[LANE.get()].append(turn := asyncio.get_running_loop().create_future())
        self._hand_out()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self.taken -= 1
        self._hand_out()

    def _hand_out(self) -> None:
        for queue in self._queues.values():
            while queue and self.taken < self.size:
                if not (turn := queue.popleft()).done():
                    turn.set_result(None)
                    self.taken += 1
