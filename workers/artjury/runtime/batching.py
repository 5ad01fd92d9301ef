"""Lets a stage handle one message at a time while its model or database sees batches."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from artjury.runtime import metrics
from artjury_contracts.failures import ServiceDown

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """One batch runs at a time, and the next is whatever arrived meanwhile: nothing lingers."""

    def __init__(
        self, stage: str, run: Callable[[list[Item]], Awaitable[Sequence[Result]]], size: int
    ) -> None:
        self._run = run
        self._size = size
        self._sizes = metrics.BATCH_SIZE.labels(stage)
        self._waiting: deque[tuple[Item, asyncio.Future[Result]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if not self._draining or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await result

    async def _drain(self) -> None:
        while self._waiting:
            count = min(self._size, len(self._waiting))
            await self._settle([self._waiting.popleft() for _ in range(count)])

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
