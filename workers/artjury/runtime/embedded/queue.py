"""The table in which records wait, with a row for each of a record's readers."""

import json
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

from artjury.runtime.transport import Outgoing, Record
from artjury.storage.database import Database
from artjury_contracts.upload import Sending, sending_of

# The clock is shared by all processes and never runs backwards, so their sendings are ordered.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS clock AS SELECT 0 AS time_ms, 0 AS sequence;
CREATE TABLE IF NOT EXISTS {place}.queue (
    position INTEGER PRIMARY KEY AUTOINCREMENT, reader TEXT, value BLOB, stamp TEXT
);
CREATE INDEX IF NOT EXISTS {place}.queue_by_reader ON queue (reader, position);
CREATE TABLE IF NOT EXISTS {place}.traces (position INTEGER PRIMARY KEY, trace TEXT);
"""
_TICK = "UPDATE clock SET time_ms = max(time_ms, ?), sequence = sequence + ? RETURNING *"
_INSERT = "INSERT INTO queue (reader, value, stamp) VALUES (?, ?, ?)"
_READ = """SELECT value, stamp, position, trace FROM queue LEFT JOIN traces USING (position)
           WHERE reader = ? AND position > ? ORDER BY position LIMIT ?"""


class Queue:
    def __init__(self, path: Path, *, durable: bool) -> None:
        self._database = Database(path, _SCHEMA.format(place="main" if durable else "temp"))

    async def append(self, routed: Sequence[tuple[Outgoing, list[str]]]) -> list[Sending]:
        """Takes each record with its readers, and returns their stamps."""

        def insert(db: sqlite3.Connection) -> list[Sending]:
            [(time_ms, last)] = db.execute(_TICK, (time.time_ns() // 10**6, len(routed)))
            stamps = []
            for sequence, (record, readers) in enumerate(routed, start=last - len(routed)):
                stamps.append(stamp := record.stamp or sending_of(time_ms, 0, sequence))
                for reader in readers:
                    position = db.execute(_INSERT, (reader, record.value, stamp)).lastrowid
                    if record.trace:
                        trace = json.dumps(record.trace)
                        db.execute("INSERT INTO traces VALUES (?, ?)", (position, trace))
            return stamps

        return await self._database.run(insert)

    async def read(self, reader: str, after: int, limit: int) -> list[Record]:
        rows = await self._database.run(
            lambda db: db.execute(_READ, (reader, after, limit)).fetchall()
        )
        return [
            Record(value, stamp, at, json.loads(t) if t else None) for value, stamp, at, t in rows
        ]

    async def delete(self, positions: list[int]) -> None:
        def delete(db: sqlite3.Connection) -> None:
            for table in ("queue", "traces"):
                db.executemany(f"DELETE FROM {table} WHERE position = ?", zip(positions))

        await self._database.run(delete)

    async def count(self, reader: str) -> int:
        return await self._number("SELECT count(*) FROM queue WHERE reader = ?", reader)

    async def end(self) -> int:
        return await self._number("SELECT coalesce(max(position), 0) FROM queue")

    async def close(self) -> None:
        await self._database.close()

    async def _number(self, query: str, *values: str) -> int:
        return await self._database.run(lambda db: int(db.execute(query, values).fetchone()[0]))
