"""Lets a stage handle one message at a time while its model or database sees batches."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from artjury.runtime import metrics
from artjury.runtime.lanes import LANE
from artjury.runtime.slots import SLOT
from artjury_contracts.failures import ServiceDown
from artjury_contracts.upload import Lane

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Each lane runs one batch at a time, and its next is whatever arrived meanwhile.

    So nothing lingers, and a live item never makes up the numbers of a backfill's batch.
    """

    def __init__(
        self, stage: str, run: Callable[[list[Item]], Awaitable[Sequence[Result]]], size: int
    ) -> None:
        self._run = run
        self._size = size
        self._sizes = metrics.BATCH_SIZE.labels(stage)
        self._waiting: dict[Lane, deque[tuple[Item, asyncio.Future[Result]]]] = defaultdict(deque)
        self._draining: dict[Lane, asyncio.Task[None]] = {}

    async def __call__(self, item: Item) -> Result:
        lane = LANE.get()
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting[lane].append((item, result))
        if lane not in self._draining or self._draining[lane].done():
            self._draining[lane] = asyncio.create_task(self._drain(lane))
        return await result

    async def _drain(self, lane: Lane) -> None:
        SLOT.set(None)  # A batch is not the work of the message that happened to start it.
        while waiting := self._waiting[lane]:
            await self._settle([waiting.popleft() for _ in range(min(self._size, len(waiting)))])

    async def _settle(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        batch = [(item, future) for item, future in batch if not future.done()]
        if not batch:
            return
        self._sizes.observe(len(batch))
        try:
            results = await self._run([item for item, _ in batch])
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, ServiceDown):
                # Halving finds the item at fault, so that it fails alone.
                await self._settle(batch[: len(batch) // 2])
                await self._settle(batch[len(batch) // 2 :])
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
