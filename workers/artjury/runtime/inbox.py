"""The bounded queue between a transport's fetching loop and a stage's slots."""

import asyncio
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class Inbox(Generic[T]):
    def __init__(self, slots: int) -> None:
        self.items: deque[T] = deque()
        self._capacity = 2 * max(slots, 32)
        self._takers: deque[asyncio.Future[None]] = deque()
        self._half_empty = asyncio.Event()
        self._closed = False

    async def room(self, timeout: float) -> int:
        """How many more fit, after waiting for the inbox to be half empty. 0 if it is not."""
        if self._full():
            self._half_empty.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._half_empty.wait()
        return 0 if self._full() else self._capacity - len(self.items)

    def _full(self) -> bool:
        return self._closed or len(self.items) > self._capacity // 2

    def fill(self, items: Iterable[T]) -> None:
        self.items.extend(items)
        self._wake(len(self.items))

    async def take(self) -> T | None:
        while not self.items and not self._closed:
            self._takers.append(arrival := asyncio.get_running_loop().create_future())
            await arrival
        if self._closed:
            return None
        item = self.items.popleft()
        if len(self.items) == self._capacity // 2:
            self._half_empty.set()
        return item

    def close(self) -> None:
        self._closed = True
        self._wake(len(self._takers))

    def _wake(self, takers: int) -> None:
        while takers and self._takers:
            if not (arrival := self._takers.popleft()).done():
                arrival.set_result(None)
                takers -= 1
