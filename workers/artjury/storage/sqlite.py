"""The store in one SQLite file."""

import json
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from artjury.storage import sqlite_search
from artjury.storage.database import Database
from artjury.storage.format import VERSION, from_history
from artjury.storage.listing import Query
from artjury.storage.sqlite_schema import migrate, row_of, version_of, write_rows
from artjury.storage.store import Claim, Features, Note, Store
from artjury.storage.summary import Summary
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation

_PAGE = 1000
_EACH = "(SELECT value FROM json_each(?))"
_WORKS = "SELECT revision, evaluation, history FROM works JOIN documents USING (number) WHERE"
_SUMMARIES = "SELECT id, changed, summary FROM works WHERE"
_NOTES = 'SELECT key, value, revision, "group", work, rendition FROM notes WHERE'
_SWAP_NOTE = """INSERT INTO notes (key, value, revision, "group", work, rendition)
                VALUES (?1, ?2, ?3 + 1, ?4, ?5, ?6)
                ON CONFLICT DO UPDATE SET value = ?2, revision = ?3 + 1, "group" = ?4, work = ?5,
                rendition = ?6 WHERE revision = ?3"""


class SqliteStore(Store):
    slack = 0

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database = Database(path, partial(migrate, path=path))

    async def works(self, ids: Collection[str]) -> dict[str, Work]:
        rows = await self._select(f"{_WORKS} id IN {_EACH}", _array(ids))
        return {work.id: work for work in map(_work, rows)}

    async def works_with(self, terms: Collection[str]) -> list[Work]:
        numbers = f"SELECT number FROM terms WHERE term IN {_EACH}"
        rows = await self._select(f"{_WORKS} number IN ({numbers})", _array(terms))
        return list(map(_work, rows))

    async def has_term(self, term: str) -> bool:
        return bool(await self._select("SELECT 1 FROM terms WHERE term = ? LIMIT 1", term))

    async def save(self, works: Sequence[Work]) -> set[str]:
        return await self._database.run(partial(write_rows, rows=list(map(row_of, works))))

    async def find(self, query: Query) -> list[Evaluation]:
        documents = await self._database.run(partial(sqlite_search.page, query=query))
        return [Evaluation.model_validate_json(document) for document in documents]

    async def ids(self, query: Query) -> list[str]:
        return await self._matches(query, "id")

    async def scan(self, query: Query) -> AsyncIterator[list[Summary]]:
        numbers = await self._matches(query, "number")
        statement = f"{_SUMMARIES} number IN {_EACH} AND status NOTNULL"
        for start in range(0, len(numbers), _PAGE):
            rows = await self._select(statement, _array(numbers[start : start + _PAGE]))
            yield [Summary.unpacked(*row) for row in rows]

    async def changes(self, after: int) -> AsyncIterator[list[Summary]]:
        statement = f"{_SUMMARIES} changed > ? ORDER BY changed LIMIT {_PAGE}"
        while rows := await self._select(statement, after):
            yield [Summary.unpacked(*row) for row in rows]
            if len(rows) < _PAGE:
                return
            after = rows[-1][1]

    async def last_change(self) -> int:
        [(change,)] = await self._select("SELECT coalesce(max(changed), 0) FROM works")
        return int(change)

    async def features(
        self, renditions: Collection[str], *, vectors: bool = True
    ) -> dict[str, Features]:
        vector = "vector" if vectors else "x''"
        statement = f"""SELECT rendition, model, {vector}, fingerprint FROM features
                        WHERE rendition IN {_EACH}"""
        rows = await self._select(statement, _array(renditions))
        return {rendition: Features(*rest) for rendition, *rest in rows}

    async def put_features(self, features: Mapping[str, Features]) -> None:
        rows = [(key, one.model, one.fingerprint, one.vector) for key, one in features.items()]
        await self._write("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", rows)

    async def claims(self, rendition: str) -> list[Claim]:
        rows = await self._select("SELECT * FROM claims WHERE rendition = ?", rendition)
        return list(map(Claim._make, rows))

    async def put_claims(self, claims: Collection[Claim]) -> None:
        await self._write("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", claims)

    async def delete_claims(self, claims: Collection[Claim]) -> None:
        await self._write("DELETE FROM claims WHERE (rendition, id, sending) = (?, ?, ?)", claims)

    async def read_notes(self, keys: Collection[str]) -> dict[str, Note]:
        rows = await self._select(f"{_NOTES} key IN {_EACH}", _array(keys))
        return {note.key: note for note in map(_note, rows)}

    async def list_notes(self, group: str) -> list[Note]:
        return list(map(_note, await self._select(f'{_NOTES} "group" = ?', group)))

    async def swap_notes(self, notes: Sequence[Note]) -> set[str]:
        rows = [(note.key, json.dumps(note.value), *note[2:]) for note in notes]
        return await self._database.run(
            lambda db: {row[0] for row in rows if not db.execute(_SWAP_NOTE, row).rowcount}
        )

    async def delete_notes(self, keys: Collection[str]) -> None:
        await self._write("DELETE FROM notes WHERE key = ?", zip(keys))

    async def forget(self, rendition: str, work: str | None = None) -> None:
        notes = "DELETE FROM notes WHERE rendition = ?1 AND (?2 ISNULL OR work = ?2)"
        await self._write(notes, [(rendition, work)])
        if not work:
            await self._write("DELETE FROM features WHERE rendition = ?", [(rendition,)])

    async def ping(self) -> None:
        def stamp(db: sqlite3.Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            version_of(db, self._path)
            db.execute(f"PRAGMA user_version = {VERSION}")

        await self._database.run(stamp)

    async def close(self) -> None:
        await self._database.close()

    async def _matches(self, query: Query, column: str) -> list[Any]:
        array = await self._database.run(lambda db: sqlite_search.matches(db, query, column))
        return list(json.loads(array))

    async def _select(self, statement: str, *values: object) -> list[Any]:
        return await self._database.run(lambda db: db.execute(statement, values).fetchall())

    async def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        await self._database.run(lambda db: db.executemany(statement, rows).close())


def _array(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _work(row: tuple[int, str, str | None]) -> Work:
    revision, evaluation, history = row
    if history:
        return from_history(history, revision)
    return Work.of(Evaluation.model_validate_json(evaluation), revision)


def _note(row: Any) -> Note:
    key, value, *rest = row
    return Note(key, json.loads(value), *rest)
