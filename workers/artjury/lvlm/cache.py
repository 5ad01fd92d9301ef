"""The answer cache. One worker claims a question, and every other waits for its answer."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from artjury.lvlm.hosted.wire import Json
from artjury.runtime.metrics import LVLM_CACHE
from artjury.storage.store import KeyValue, KeyValueStore
from artjury_contracts.evaluation import Call
from artjury_contracts.failures import ServiceDown

CLAIM_SECONDS = 12.0
"""A claim that is not renewed for so long is a dead worker's."""


class Answer(BaseModel):
    """As it is cached. An open one keeps what earlier tries cost, and what was wrong."""

    state: Literal["open", "claimed", "answered", "refused"] = "open"
    value: Json = {}
    model: str = ""
    call: Call = Call(tries=0)
    invalid: int = 0
    truncated: bool = False
    fault: str = ""

    def from_cache(self) -> "Answer":
        LVLM_CACHE.labels("hit").inc()
        return self.model_copy(update={"call": self.call.model_copy(update={"cached": True})})


Fill = Callable[[Answer], Awaitable[None]]
"""Fills the answer in, and leaves it answered or refused, or raises."""


class _Claim:
    def __init__(self, values: KeyValueStore, key: str, rendition: str) -> None:
        self._values, self._key, self._rendition = values, key, rendition

    async def take(self) -> Answer:
        """The finished answer, or else an open one that is now ours to finish."""
        seen, since, pause = -1, 0.0, 0.02
        while True:
            stored = await self._values.read_value(self._key)
            answer = Answer.model_validate(stored.value)
            if answer.state in ("answered", "refused"):
                return answer
            # Timed on our own clock, so that neither skew nor a store outage steals a claim.
            if stored.revision != seen:
                seen, since = stored.revision, time.monotonic()
            if answer.state == "claimed" and time.monotonic() - since < CLAIM_SECONDS:
                await asyncio.sleep(pause := min(2 * pause, 0.5))
            elif await self._write(answer.model_copy(update={"state": "claimed"}), seen):
                return answer.model_copy(update={"state": "open"})

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(CLAIM_SECONDS / 4)
            with suppress(ServiceDown):
                stored = await self._values.read_value(self._key)
                if stored.value.get("state") == "claimed":
                    await self._values.swap_value(self._key, stored, self._rendition)

    async def release(self, answer: Answer) -> bool:
        """False if the store is down. An answer that went with its rendition stays deleted."""
        with suppress(ServiceDown):
            while True:
                stored = await self._values.read_value(self._key)
                ours = stored.value.get("state") in ("claimed", "open")
                if not ours or await self._write(answer, stored.revision):
                    return True
        return False

    async def _write(self, answer: Answer, revision: int) -> bool:
        stored = KeyValue(answer.model_dump(mode="json"), revision)
        return await self._values.swap_value(self._key, stored, self._rendition)


class Cache:
    def __init__(self, values: KeyValueStore) -> None:
        self._values = values
        self._flights: dict[str, asyncio.Task[Answer]] = {}
        self._unsaved: dict[str, tuple[_Claim, Answer]] = {}
        self._saver = asyncio.create_task(self._keep_saving())

    async def once(self, key: str, rendition: str, work: Fill) -> Answer:
        """Cancelling this, as a rebalance does, leaves the call running: it is paid for."""
        # No local names the task: a failure's traceback would then hold the picture in a cycle.
        if key in self._flights:
            return (await asyncio.shield(self._flights[key])).from_cache()
        self._flights[key] = asyncio.create_task(self._obtain(key, rendition, work))
        self._flights[key].add_done_callback(lambda _: self._land(key))
        return await asyncio.shield(self._flights[key])

    async def close(self) -> None:
        tasks = [self._saver, *self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._save()

    def _land(self, key: str) -> None:
        flight = self._flights.pop(key)
        if not flight.cancelled():
            flight.exception()  # Marks it as seen, in case that every waiter has gone.

    async def _obtain(self, key: str, rendition: str, work: Fill) -> Answer:
        claim = _Claim(self._values, key, rendition)
        answer = self._unsaved[key][1] if key in self._unsaved else await claim.take()
        if answer.state != "open":
            return answer.from_cache()
        LVLM_CACHE.labels("miss").inc()
        self._unsaved.pop(key, None)
        keeper = asyncio.create_task(claim.keep())
        try:
            await work(answer)
        finally:
            keeper.cancel()
            self._unsaved[key] = claim, answer
            await self._save_one(key)
        return answer

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(CLAIM_SECONDS / 12)
            await self._save()

    async def _save(self) -> None:
        waiting = self._unsaved.keys() - self._flights.keys()
        await asyncio.gather(*map(self._save_one, waiting))

    async def _save_one(self, key: str) -> None:
        if (unsaved := self._unsaved.get(key)) is None:
            return
        claim, answer = unsaved
        if await claim.release(answer) and self._unsaved.get(key) is unsaved:
            del self._unsaved[key]
