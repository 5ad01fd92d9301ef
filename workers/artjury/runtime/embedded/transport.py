"""The transport with no broker: each reader's backlog waits in SQLite, and only a window of it
is in memory. So a slow stage holds up no other, and work survives a restart."""

import asyncio
import sqlite3
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Self

from artjury.runtime import metrics
from artjury.runtime.inbox import Inbox
from artjury.runtime.transport import DEAD_LETTER_READER, Outgoing, Record, Subscription
from artjury.storage.database import Database
from artjury_contracts.failures import ServiceDown
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, sending_of, sent_at

# The clock is shared by all processes and never runs backwards, so their sendings are ordered.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS clock AS SELECT 0 AS time_ms, 0 AS sequence;
CREATE TABLE IF NOT EXISTS {place}.queue (
    position INTEGER PRIMARY KEY AUTOINCREMENT, reader TEXT, value BLOB, stamp TEXT
);
CREATE INDEX IF NOT EXISTS {place}.queue_by_reader ON queue (reader, position);
"""
_TICK = "UPDATE clock SET time_ms = max(time_ms, ?), sequence = sequence + ? RETURNING *"
_PATIENCE = 1.0
_STUCK_AFTER = 300


class EmbeddedTransport:
    """Unless `durable`, the queue is this process's own and ends with it."""

    def __init__(self, path: Path, readers: Mapping[str, Topic], *, durable: bool) -> None:
        self._database = Database(path, _SCHEMA.format(place="main" if durable else "temp"))
        self._readers: dict[Topic, list[str]] = defaultdict(list)
        for reader, topic in {**readers, DEAD_LETTER_READER: Topic.DEAD_LETTERS}.items():
            self._readers[topic].append(reader)
        self._arrivals: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        def insert(db: sqlite3.Connection) -> list[Sending]:
            [(time_ms, last)] = db.execute(_TICK, (time.time_ns() // 10**6, len(records)))
            stamps = [
                record.stamp or sending_of(time_ms, 0, sequence)
                for sequence, record in enumerate(records, start=last - len(records))
            ]
            rows = (
                (reader, record.value, stamp)
                for record, stamp in zip(records, stamps, strict=True)
                for reader in self._readers[record.topic]
            )
            db.executemany("INSERT INTO queue (reader, value, stamp) VALUES (?, ?, ?)", rows)
            return stamps

        stamps = await self._database.run(insert)
        for topic in {record.topic for record in records}:
            for reader in self._readers[topic]:
                self._arrivals[reader].set()
        return stamps

    @asynccontextmanager
    async def subscribe(self, reader: str, topic: Topic, slots: int) -> AsyncIterator[Subscription]:
        subscription = _Subscription(self._database, reader, slots, self._arrivals[reader])
        try:
            async with asyncio.TaskGroup() as tasks:
                fetching = tasks.create_task(subscription.fetch())
                yield subscription
                fetching.cancel()
        finally:
            await subscription.commit()

    async def backlog(
        self, reader: str, topic: Topic, *, consume: bool
    ) -> AsyncIterator[list[Record]]:
        [(end,)] = await self._database.run(
            lambda db: db.execute("SELECT coalesce(max(position), 0) FROM queue").fetchall()
        )
        page = await _read(self._database, reader, after=0, limit=100)
        while page := [record for record in page if record.receipt <= end]:
            yield page
            if consume:
                await _delete(self._database, [record.receipt for record in page])
            page = await _read(self._database, reader, after=page[-1].receipt, limit=100)

    async def ping(self) -> None:
        await self.publish([])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._database.close()


class _Subscription:
    def __init__(self, database: Database, reader: str, slots: int, arrival: asyncio.Event) -> None:
        self._database = database
        self._reader = reader
        self._arrival = arrival
        self._inbox = Inbox[Record](slots)
        self._finished: list[int] = []
        self._position = 0
        self._turned = self._measured = time.monotonic()

    async def take(self) -> Record | None:
        return await self._inbox.take()

    def finish(self, record: Record) -> None:
        self._finished.append(record.receipt)

    def stop(self) -> None:
        self._inbox.close()

    def stuck(self) -> bool:
        return time.monotonic() - self._turned > _STUCK_AFTER

    async def fetch(self) -> None:
        while True:
            self._turned = time.monotonic()
            try:
                await self._fetch_page()
                if self._turned - self._measured >= _PATIENCE:
                    await self.commit()
                    await self._measure()
            except ServiceDown:
                await asyncio.sleep(_PATIENCE)

    async def _fetch_page(self) -> None:
        if room := await self._inbox.room(_PATIENCE):
            self._arrival.clear()
            if page := await _read(self._database, self._reader, self._position, room):
                self._position = page[-1].receipt
                self._inbox.fill(page)
            if len(page) < room:
                # The timeout finds what another process wrote, such as replayed dead letters.
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PATIENCE):
                        await self._arrival.wait()

    async def commit(self) -> None:
        if finished := self._finished[:]:
            await _delete(self._database, finished)
            del self._finished[: len(finished)]

    async def _measure(self) -> None:
        query = "SELECT count(*) FROM queue WHERE reader = ?"
        [(lag,)] = await self._database.run(lambda db: db.execute(query, [self._reader]).fetchall())
        oldest = await _read(self._database, self._reader, after=0, limit=1)
        metrics.LAG.labels(self._reader).set(lag)
        metrics.OLDEST.labels(self._reader).set(
            time.time() - sent_at(oldest[0].stamp) if oldest else 0
        )
        self._measured = time.monotonic()


async def _read(database: Database, reader: str, after: int, limit: int) -> list[Record]:
    query = """SELECT value, stamp, position FROM queue
               WHERE reader = ? AND position > ? ORDER BY position LIMIT ?"""
    return await database.run(
        lambda db: list(map(Record._make, db.execute(query, (reader, after, limit))))
    )


async def _delete(database: Database, positions: list[int]) -> None:
    await database.run(
        lambda db: db.executemany("DELETE FROM queue WHERE position = ?", zip(positions)).close()
    )
