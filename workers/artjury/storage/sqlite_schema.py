"""The tables of the SQLite store, a work's rows in them, and the way from older versions."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from artjury.storage.format import VERSION, check_version, from_version_1, history_of
from artjury.storage.listing import KEYS, listing_of
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation

# The documents have a table of their own, so that a search reads only short rows. A deleted
# work has no keys and no evaluation.
_TABLES = [
    """CREATE TABLE IF NOT EXISTS works (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, revision INTEGER NOT NULL, changed INTEGER,
        collection TEXT, style TEXT, status TEXT, words TEXT,
        sent TEXT, aansps TEXT, aeki TEXT, title TEXT, summary TEXT
    )""",
    """CREATE TABLE IF NOT EXISTS documents (
        number INTEGER PRIMARY KEY, evaluation TEXT, history TEXT
    )""",
    "CREATE INDEX IF NOT EXISTS works_by_change ON works (changed)",
    "CREATE INDEX IF NOT EXISTS works_by_status ON works (status)",
    *(f"CREATE INDEX IF NOT EXISTS works_by_{key} ON works ({key})" for key in KEYS),
    *(
        f"""CREATE INDEX IF NOT EXISTS works_by_{column}_{key} ON works ({column}, {key})
            WHERE {column} NOTNULL"""
        for column in ("collection", "style")
        for key in KEYS
    ),
    """CREATE TABLE IF NOT EXISTS terms (
        term TEXT, number INT, PRIMARY KEY (term, number)
    ) WITHOUT ROWID""",
    """CREATE TRIGGER IF NOT EXISTS terms_added AFTER INSERT ON works BEGIN
        INSERT INTO terms SELECT value, new.number FROM json_each(new.words);
    END""",
    """CREATE TRIGGER IF NOT EXISTS terms_changed AFTER UPDATE ON works
    WHEN old.words IS NOT new.words BEGIN
        DELETE FROM terms WHERE number = old.number AND term IN (
            SELECT value FROM json_each(old.words) EXCEPT SELECT value FROM json_each(new.words)
        );
        INSERT INTO terms SELECT value, new.number FROM (
            SELECT value FROM json_each(new.words) EXCEPT SELECT value FROM json_each(old.words)
        );
    END""",
    """CREATE TABLE IF NOT EXISTS features (
        rendition TEXT PRIMARY KEY, model TEXT, fingerprint TEXT, vector BLOB
    )""",
    """CREATE TABLE IF NOT EXISTS claims (
        rendition TEXT, id TEXT, sending TEXT, PRIMARY KEY (rendition, id, sending)
    ) WITHOUT ROWID""",
]
_DERIVED = ("collection", "style", "status", "words", *KEYS, "summary")
_NEXT_CHANGE = "(SELECT coalesce(max(changed), 0) + 1 FROM works)"
_SWAP = f"""INSERT INTO works
            VALUES (NULL, :id, :revision + 1, {_NEXT_CHANGE}, :{", :".join(_DERIVED)})
            ON CONFLICT DO UPDATE SET revision = revision + 1, changed = excluded.changed,
            {", ".join(f"{name} = :{name}" for name in _DERIVED)}
            WHERE revision = :revision"""
_DOCUMENT = """INSERT OR REPLACE INTO documents
               SELECT number, :evaluation, :history FROM works WHERE id = :id"""

Row = dict[str, Any]


def row_of(work: Work) -> Row:
    shown, listing = work.shown, listing_of(work)
    return {
        **listing,
        "id": work.id,
        "revision": work.revision,
        "words": json.dumps(listing["words"], ensure_ascii=False, separators=(",", ":")),
        "collection": shown and shown.collection,
        "style": shown and shown.style and shown.style.label,
        "status": shown and shown.status,
        "evaluation": shown and shown.model_dump_json(),
        "history": history_of(work),
    }


def write_rows(db: sqlite3.Connection, rows: Iterable[Row]) -> set[str]:
    """Returns the ids whose revision was stale."""
    lost = set()
    for row in rows:
        if db.execute(_SWAP, row).rowcount:
            db.execute(_DOCUMENT, row)
        else:
            lost.add(row["id"])
    return lost


def version_of(db: sqlite3.Connection, path: Path) -> int:
    [(version,)] = db.execute("PRAGMA user_version")
    check_version(version, path)
    return int(version)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """In one transaction: it is all done or not at all, and by one process."""
    version = version_of(db, path)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -64000")
    if version < VERSION:
        with db:
            db.execute("BEGIN IMMEDIATE")
            for step in _STEPS[version_of(db, path) :]:
                step(db)
            db.execute(f"PRAGMA user_version = {VERSION}")


def _to_version_1(db: sqlite3.Connection) -> None:
    db.execute("""CREATE TABLE IF NOT EXISTS notes (
        key TEXT PRIMARY KEY, revision INTEGER NOT NULL, value TEXT NOT NULL, rendition TEXT
    )""")
    db.execute("CREATE INDEX IF NOT EXISTS notes_by_rendition ON notes (rendition)")


def _to_version_2(db: sqlite3.Connection) -> None:
    """It bears repeating, since version 1 stamps its own number on any store that it opens."""
    for statement in _TABLES:
        db.execute(statement)
    if "work" not in _columns(db, "notes"):
        db.execute("ALTER TABLE notes ADD COLUMN work TEXT")
        db.execute('ALTER TABLE notes ADD COLUMN "group" TEXT')
        db.execute('CREATE INDEX notes_by_group ON notes ("group") WHERE "group" NOTNULL')
    if _columns(db, "evaluations"):
        old = db.execute("SELECT id, sending, document FROM evaluations ORDER BY number")
        works = (
            from_version_1(id, sending, text and Evaluation.model_validate_json(text), 0)
            for id, sending, text in old
        )
        write_rows(db, map(row_of, works))
        db.execute("DROP TABLE evaluations")
        db.execute("DROP TABLE words")


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


_STEPS: list[Callable[[sqlite3.Connection], None]] = [_to_version_1, _to_version_2]
