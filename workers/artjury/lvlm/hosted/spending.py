"""What has been spent, kept in one stored value that all workers share, and the cap on it."""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from pydantic import BaseModel

from artjury.storage.store import KeyValue, KeyValueStore
from artjury_contracts.failures import Misconfigured, ServiceDown

KEY = "spending"


class _Reservation(BaseModel):
    amount: float
    expires: float


class _Ledger(BaseModel):
    spent: float = 0
    reserved: dict[str, _Reservation] = {}


@dataclass
class Bill:
    cost: float = 0


class Spending:
    def __init__(self, values: KeyValueStore, cap: float | None) -> None:
        self._values, self._cap = values, cap
        self._writing = asyncio.Lock()
        self._unsettled: dict[str, float] = {}
        self._denied = 0.0

    @asynccontextmanager
    async def reserve(self, most: float, seconds: float) -> AsyncIterator[Bill]:
        """Set `most` aside for a call of at most `seconds`, then book the bill in its place."""
        name, bill = uuid.uuid4().hex, Bill()
        try:
            while self._cap is not None and most and not await self._book(name, most, seconds):
                await asyncio.sleep(random.uniform(0.1, 0.3))
            yield bill
        finally:
            if most:
                self._unsettled[name] = bill.cost
                await self.settle()

    async def settle(self) -> None:
        """If the store is down, the bills wait for the next write. The answer is not lost."""
        with suppress(ServiceDown):
            await self._book()

    async def check(self, most: float) -> None:
        """Raises `Misconfigured` if the cap has no room for such a call, or for one it denied."""
        await self._book()
        ledger = _Ledger.model_validate((await self._values.read_value(KEY)).value)
        self._require_room(ledger, max(most, self._denied))

    async def _book(self, name: str = "", most: float = 0, seconds: float = 0) -> bool:
        """Write the waiting bills, and reserve if the calls in flight leave room for that."""
        async with self._writing:
            while name or self._unsettled:
                stored, bills = await self._values.read_value(KEY), dict(self._unsettled)
                ledger, now = _Ledger.model_validate(stored.value), time.time()
                ledger.spent += sum(bills.values())
                ledger.reserved = {
                    holder: held
                    for holder, held in ledger.reserved.items()
                    if holder not in bills and held.expires > now
                }
                if name:
                    self._require_room(ledger, most)
                    ledger.reserved[name] = _Reservation(amount=most, expires=now + seconds)
                    held = sum(each.amount for each in ledger.reserved.values())
                    if self._cap is not None and ledger.spent + held > self._cap:
                        return False
                if await self._values.swap_value(
                    KEY, KeyValue(ledger.model_dump(), stored.revision)
                ):
                    for holder in bills:
                        del self._unsettled[holder]
                    break
            return True

    def _require_room(self, ledger: _Ledger, most: float) -> None:
        if self._cap is not None and most and ledger.spent + most > self._cap:
            self._denied = most
            raise Misconfigured(
                f"The spending cap of {self._cap:g} is reached: {ledger.spent:.4f} is spent, and "
                f"the next call may cost {most:.4f}. Raise ARTJURY_LVLM__SPENDING_CAP to go on."
            )
