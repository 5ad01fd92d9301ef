"""The store in one SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

from artjury.database import Database
from artjury.storage.store import Entry, Note, Tombstone
from artjury_contracts.evaluation import Evaluation

# A tombstone is a row with no document.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS evaluations (
    id TEXT PRIMARY KEY, revision INTEGER NOT NULL, sending TEXT NOT NULL, document TEXT,
    rendition TEXT AS (document ->> '$.image.sha256')
);
CREATE INDEX IF NOT EXISTS evaluations_by_rendition ON evaluations (rendition);
CREATE TABLE IF NOT EXISTS notes (
    key TEXT PRIMARY KEY, revision INTEGER NOT NULL, value TEXT NOT NULL, rendition TEXT
);
CREATE INDEX IF NOT EXISTS notes_by_rendition ON notes (rendition);
"""
_READ = """SELECT id, revision, sending, document FROM evaluations
           WHERE id IN (SELECT value FROM json_each(?))"""
_SWAP = """INSERT INTO evaluations VALUES (:id, :revision + 1, :sending, :document)
           ON CONFLICT DO UPDATE SET revision = revision + 1, sending = :sending,
           document = :document WHERE revision = :revision"""
_SWAP_NOTE = """INSERT INTO notes VALUES (:key, :revision + 1, :value, :rendition)
                ON CONFLICT DO UPDATE SET revision = revision + 1, value = :value,
                rendition = :rendition WHERE revision = :revision"""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _SCHEMA)

    async def read(self, ids: Collection[str]) -> dict[str, Entry]:
        rows = await self._database.run(
            lambda db: db.execute(_READ, [json.dumps(list(ids))]).fetchall()
        )
        return {
            id: Entry(
                Evaluation.model_validate_json(document) if document else Tombstone(sending),
                revision,
            )
            for id, revision, sending, document in rows
        }

    async def swap(self, entries: Mapping[str, Entry]) -> set[str]:
        rows = [
            {
                "id": id,
                "revision": revision,
                "sending": record.sending,
                "document": record.model_dump_json() if isinstance(record, Evaluation) else None,
            }
            for id, (record, revision) in entries.items()
        ]

        def write(db: sqlite3.Connection) -> set[str]:
            return {str(row["id"]) for row in rows if not db.execute(_SWAP, row).rowcount}

        return await self._database.run(write)

    async def read_note(self, key: str) -> Note:
        query = "SELECT value, revision FROM notes WHERE key = ?"
        row = await self._database.run(lambda db: db.execute(query, [key]).fetchone())
        return Note(json.loads(row[0]), row[1]) if row else Note({}, 0)

    async def swap_note(self, key: str, note: Note, rendition: str | None = None) -> bool:
        row = {
            "key": key,
            "revision": note.revision,
            "value": json.dumps(note.value),
            "rendition": rendition,
        }
        return await self._database.run(lambda db: db.execute(_SWAP_NOTE, row).rowcount > 0)

    async def uses(self, rendition: str) -> bool:
        query = "SELECT 1 FROM evaluations WHERE rendition = ? LIMIT 1"
        return bool(await self._database.run(lambda db: db.execute(query, [rendition]).fetchall()))

    async def forget(self, rendition: str) -> None:
        query = "DELETE FROM notes WHERE rendition = ?"
        await self._database.run(lambda db: db.execute(query, [rendition]).close())

    async def ping(self) -> None:
        await self._database.run(lambda db: db.execute("PRAGMA user_version = 1").close())

    async def close(self) -> None:
        await self._database.close()
