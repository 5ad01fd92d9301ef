"""An SQLite file, used from the event loop without blocking it."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from artjury_contracts.failures import ServiceDown

T = TypeVar("T")


class Database:
    def __init__(self, path: Path, schema: str) -> None:
        self._path = path
        self._schema = schema
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path, timeout=30)
        connection.executescript(f"PRAGMA journal_mode = WAL; {self._schema}")
        return connection

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` as one transaction, on the connection's own thread."""

        def transaction() -> T:
            try:
                with self._connection as connection:
                    return work(connection)
            except (sqlite3.DatabaseError, OSError) as error:
                raise ServiceDown(f"{self._path} cannot be used: {error}") from error

        return await asyncio.wrap_future(self._thread.submit(transaction))

    async def close(self) -> None:
        if "_connection" in vars(self):
            await asyncio.wrap_future(self._thread.submit(self._connection.close))
        self._thread.shutdown(wait=False)
