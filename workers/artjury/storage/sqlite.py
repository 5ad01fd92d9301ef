"""The store in one SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from artjury.storage.database import Database
from artjury.storage.listing import KEYS, Query, Score, listing_of, score_in, score_key
from artjury.storage.store import Entry, KeyValue, Tally, Tombstone
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Style

# At 100,000 works, sorting this many matches costs as much as walking an order to find 48.
_FEW = 2000

# A tombstone is a row with nothing after `sending`. The document comes last, so that a search
# reads the short columns without it.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS evaluations (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, revision INTEGER NOT NULL, sending TEXT NOT NULL,
    rendition TEXT, style TEXT, status TEXT,
    words TEXT, sent TEXT, aansps TEXT, aeki TEXT, title TEXT, document TEXT
);
CREATE INDEX IF NOT EXISTS by_rendition ON evaluations (rendition) WHERE rendition NOTNULL;
CREATE INDEX IF NOT EXISTS by_status ON evaluations (status, style);
CREATE TABLE IF NOT EXISTS words (word TEXT, number INT, PRIMARY KEY (word, number)) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS words_added AFTER INSERT ON evaluations BEGIN
    INSERT INTO words SELECT value, new.number FROM json_each(new.words);
END;
CREATE TRIGGER IF NOT EXISTS words_changed AFTER UPDATE ON evaluations
WHEN old.words IS NOT new.words BEGIN
    DELETE FROM words WHERE number = old.number
    AND word IN (SELECT value FROM json_each(old.words));
    INSERT INTO words SELECT value, new.number FROM json_each(new.words);
END;
CREATE TABLE IF NOT EXISTS notes (
    key TEXT PRIMARY KEY, revision INTEGER NOT NULL, value TEXT NOT NULL, rendition TEXT
);
CREATE INDEX IF NOT EXISTS notes_by_rendition ON notes (rendition);
""" + "".join(
    f"""
CREATE INDEX IF NOT EXISTS by_{key} ON evaluations ({key});
CREATE INDEX IF NOT EXISTS by_style_{key} ON evaluations (style, {key}) WHERE style NOTNULL;"""
    for key in KEYS
)
_DERIVED = ("rendition", "style", "status", "words", *KEYS, "document")
_READ = """SELECT id, revision, sending, document FROM evaluations
           WHERE id IN (SELECT value FROM json_each(?))"""
_SWAP = f"""INSERT INTO evaluations
            VALUES (NULL, :id, :revision + 1, :sending, :{", :".join(_DERIVED)})
            ON CONFLICT DO UPDATE SET revision = revision + 1, sending = :sending,
            {", ".join(f"{name} = :{name}" for name in _DERIVED)}
            WHERE revision = :revision"""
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
        rows = [_row(id, entry) for id, entry in entries.items()]

        def write(db: sqlite3.Connection) -> set[str]:
            return {str(row["id"]) for row in rows if not db.execute(_SWAP, row).rowcount}

        return await self._database.run(write)

    async def find(self, query: Query) -> list[Evaluation]:
        documents = await self._database.run(lambda db: _find(db, query))
        return [Evaluation.model_validate_json(document) for document in documents]

    async def tally(self) -> list[Tally]:
        query = """SELECT style, status, count(*) FROM evaluations
                   WHERE status NOTNULL GROUP BY status, style"""
        rows = await self._database.run(lambda db: db.execute(query).fetchall())
        return [Tally(style and Style(style), status, works) for style, status, works in rows]

    async def ranking(self, style: Style, score: Score) -> list[float]:
        query = f"SELECT {score} FROM evaluations WHERE style = ? AND {score} > ? ORDER BY {score}"
        scored = [style, score_key(0)]
        rows = await self._database.run(lambda db: db.execute(query, scored).fetchall())
        return [score_in(key) for (key,) in rows]

    async def read_value(self, key: str) -> KeyValue:
        query = "SELECT value, revision FROM notes WHERE key = ?"
        row = await self._database.run(lambda db: db.execute(query, [key]).fetchone())
        return KeyValue(json.loads(row[0]), row[1]) if row else KeyValue({}, 0)

    async def swap_value(self, key: str, note: KeyValue, rendition: str | None = None) -> bool:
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


def _row(id: str, entry: Entry) -> dict[str, Any]:
    record = entry.record
    row = {"id": id, "revision": entry.revision, "sending": record.sending}
    if isinstance(record, Tombstone):
        return row | dict.fromkeys(_DERIVED)
    listing = listing_of(record)
    return {
        **row,
        **listing,
        "words": json.dumps(listing["words"], ensure_ascii=False),
        "rendition": record.image and record.image.sha256,
        "style": record.style and record.style.label,
        "status": record.status,
        "document": record.model_dump_json(),
    }


def _find(db: sqlite3.Connection, query: Query) -> list[str]:
    """Sort the matches of a filter if they are few. If not, walk the order until a page is full.

    SQLite cannot make that choice itself, as it keeps no statistics of single values.
    """
    key, (beyond, order) = query.key, (">", "ASC") if query.ascending else ("<", "DESC")
    tests = {
        f"{key} {beyond} ?": query.after,
        "style = ?": query.style,
        "status = ?": query.status,
    }
    where = [(test, value) for test, value in tests.items() if value]
    where += [("instr(words, ?)", f'"{term}') for term in query.terms]
    source = f"evaluations INDEXED BY by_{'style_' if query.style else ''}{key}"
    if (few := _few_matches(db, query)) is not None:
        source = "evaluations NOT INDEXED"
        where.append(("number IN (SELECT value FROM json_each(?))", few))
    statement = f"""SELECT document FROM evaluations WHERE number IN (
        SELECT number FROM {source} WHERE {key} NOTNULL {"".join(f" AND {t}" for t, _ in where)}
        ORDER BY {key} {order} LIMIT {query.limit}) ORDER BY {key} {order}"""
    return [document for (document,) in db.execute(statement, [value for _, value in where])]


def _few_matches(db: sqlite3.Connection, query: Query) -> str | None:
    """The numbers of the rows that pass the first filter that few pass, as a JSON array."""
    filters = [("words WHERE word >= ?1 AND word < ?1 || char(0x10FFFF)", t) for t in query.terms]
    if query.status:
        filters.append(("evaluations WHERE status = ?1", query.status))
    for source, value in filters:
        some = f"SELECT number FROM {source} LIMIT {_FEW}"
        [(count, numbers)] = db.execute(
            f"SELECT count(*), json_group_array(number) FROM ({some})", [value]
        )
        if count < _FEW:
            return str(numbers)
    return None
