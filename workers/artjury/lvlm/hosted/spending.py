"""What each lane has spent, kept in stored values that all workers share, and the caps on it."""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass

from pydantic import BaseModel

from artjury.runtime.lanes import LANE
from artjury.storage.store import KeyValue, KeyValueStore
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.upload import Lane

_KEYS: dict[Lane, str] = {"live": "spending", "backfill": "spending:backfill"}
_OPTIONS: dict[Lane, str] = {"live": "--cap", "backfill": "--backfill-cap"}


class _Reservation(BaseModel):
    amount: float
    expires: float


class Ledger(BaseModel):
    spent: float = 0
    reserved: dict[str, _Reservation] = {}
    cap: float | None = None
    """Set by `artjury spending`, in place of the settings' cap."""


@dataclass
class Bill:
    cost: float = 0


class Account:
    """One lane's spending."""

    def __init__(self, values: KeyValueStore, lane: Lane, cap: float | None) -> None:
        self._values, self._lane, self._key, self._cap = values, lane, _KEYS[lane], cap
        self._writing = asyncio.Lock()
        self._unsettled: dict[str, float] = {}
        self._denied = 0.0

    async def ledger(self) -> Ledger:
        return Ledger.model_validate((await self._values.read_value(self._key)).value)

    def cap(self, ledger: Ledger) -> float | None:
        return self._cap if ledger.cap is None else ledger.cap

    async def set_cap(self, cap: float | None) -> None:
        """For every worker, from its next call. None gives each its settings' cap again."""
        while True:
            value, revision = await self._values.read_value(self._key)
            if await self._values.swap_value(self._key, KeyValue(value | {"cap": cap}, revision)):
                return

    @asynccontextmanager
    async def reserve(self, most: float, seconds: float) -> AsyncIterator[Bill]:
        """Set `most` aside for a call of at most `seconds`, then book the bill in its place."""
        name, bill = uuid.uuid4().hex, Bill()
        try:
            while most and not await self._book(name, most, seconds):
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
        self._require_room(await self.ledger(), max(most, self._denied))

    async def _book(self, name: str = "", most: float = 0, seconds: float = 0) -> bool:
        """Write the waiting bills, and reserve if the calls in flight leave room for that."""
        async with self._writing:
            while name or self._unsettled:
                stored, bills = await self._values.read_value(self._key), dict(self._unsettled)
                ledger, now = Ledger.model_validate(stored.value), time.time()
                ledger.spent += sum(bills.values())
                ledger.reserved = {
                    holder: held
                    for holder, held in ledger.reserved.items()
                    if holder not in bills and held.expires > now
                }
                if name:
                    if (cap := self.cap(ledger)) is None:
                        return True
                    self._require_room(ledger, most)
                    ledger.reserved[name] = _Reservation(amount=most, expires=now + seconds)
                    if ledger.spent + sum(each.amount for each in ledger.reserved.values()) > cap:
                        return False
                changed = KeyValue(ledger.model_dump(), stored.revision)
                if await self._values.swap_value(self._key, changed):
                    for holder in bills:
                        del self._unsettled[holder]
                    break
            return True

    def _require_room(self, ledger: Ledger, most: float) -> None:
        if (cap := self.cap(ledger)) is not None and most and ledger.spent + most > cap:
            self._denied = most
            raise Misconfigured(
                f"The {self._lane} lane's spending cap of {cap:g} is reached: {ledger.spent:.4f} "
                f"is spent, and the next call may cost {most:.4f}. To go on, run "
                f"`artjury spending {_OPTIONS[self._lane]} AMOUNT`."
            )


class Spending:
    """Where live work has a cap, a backfill spends nothing until it is given one of its own."""

    def __init__(
        self, values: KeyValueStore, cap: float | None, backfill_cap: float | None = None
    ) -> None:
        if cap is not None and backfill_cap is None:
            backfill_cap = 0
        self.accounts: dict[Lane, Account] = {
            "live": Account(values, "live", cap),
            "backfill": Account(values, "backfill", backfill_cap),
        }

    def reserve(self, most: float, seconds: float) -> AbstractAsyncContextManager[Bill]:
        return self.accounts[LANE.get()].reserve(most, seconds)

    async def check(self, most: float) -> None:
        await self.accounts[LANE.get()].check(most)

    async def settle(self) -> None:
        for account in self.accounts.values():
            await account.settle()
