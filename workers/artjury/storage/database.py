"""An SQLite file, used from the event loop without blocking it."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from artjury_contracts.failures import Misconfigured, ServiceDown

T = TypeVar("T")
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


class Database:
    def __init__(self, path: Path, schema: str | Callable[[sqlite3.Connection], None]) -> None:
        """`schema` is a script, or a function that may refuse the file before it is touched."""
        self._path = path
        self._schema = schema
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path, timeout=30)
        try:
            connection.execute("PRAGMA secure_delete = ON")
            if callable(self._schema):
                self._schema(connection)
            else:
                connection.executescript(f"PRAGMA journal_mode = WAL; {self._schema}")
        except BaseException:
            connection.close()
            raise
        return connection

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` as one transaction, on the connection's own thread."""

        def transaction() -> T:
            try:
                with self._connection as connection:
                    return work(connection)
            except (sqlite3.DatabaseError, OSError) as error:
                busy = getattr(error, "sqlite_errorcode", 0) & 0xFF in _BUSY
                kind = ServiceDown if busy else Misconfigured
                raise kind(f"{self._path} cannot be used: {error}") from error

        return await asyncio.wrap_future(self._thread.submit(transaction))

    async def close(self) -> None:
        if "_connection" in vars(self):
            await asyncio.wrap_future(self._thread.submit(self._connection.close))
        self._thread.shutdown(wait=False)
