"""From a query to SQL.

The matches of a filter are sorted if they are few. If not, the order is walked for a way, in the
hope of filling a page. Failing that, the matches of the rarest filter are sorted after all. SQLite
cannot make that choice itself, as it keeps no statistics of single values.
"""

import json
import sqlite3
from typing import NamedTuple

from artjury.storage.listing import Query

FEW = 2000
"""At 100,000 works, sorting this many matches costs as much as walking an order to find 48."""

_EACH = "(SELECT value FROM json_each(?))"
_WITH_TERMS = "json_each(?) JOIN terms ON term >= value AND term < value || char(0x10FFFF)"
_HAS_TERM = "instr(words, ?)"
_HAS_ANY_TERM = f"EXISTS (SELECT 1 FROM terms WHERE term IN {_EACH} AND number = works.number)"
_LIVE = "sent NOTNULL"


class _Sql(NamedTuple):
    text: str
    value: str


def page(db: sqlite3.Connection, query: Query) -> list[str]:
    key, (beyond, order) = query.key, (">", "ASC") if query.ascending else ("<", "DESC")
    start = [_Sql(f"{key} {beyond} ?", query.start)] if query.start else []
    filters, tests = _filters(query), [*_tests(query), *start]

    def first(source: str, tests: list[_Sql]) -> list[str]:
        statement = f"""SELECT evaluation FROM (
            SELECT number, {key} FROM works {source} WHERE {key} NOTNULL {_all(tests)}
            ORDER BY {key} {order} LIMIT {query.limit}
        ) JOIN documents USING (number) ORDER BY {key} {order}"""
        return [evaluation for (evaluation,) in db.execute(statement, _values(tests))]

    column = "style" if query.style else "collection" if query.collection else None
    index = f"INDEXED BY works_by_{column}_{key}" if column else f"INDEXED BY works_by_{key}"
    along = [_Sql(f"{column} = ?", getattr(query, column)), *start] if column else start
    if len(tests) == len(along):
        return first(index, tests)
    if not (rarest := _rarest(db, filters, FEW)):
        statement = f"""SELECT {key} FROM works {index} WHERE {key} NOTNULL {_all(along)}
                        ORDER BY {key} {order} LIMIT 1 OFFSET {FEW + 20 * query.limit}"""
        end = db.execute(statement, _values(along)).fetchone()
        short = [_Sql(f"? {beyond} {key}", end[0])] if end else []
        found = first(index, [*tests, *short])
        if len(found) == query.limit or not end:
            return found
        if not (rarest := _rarest(db, filters, 16 * FEW)):
            return first(index, tests)
    return first("NOT INDEXED", [*tests, rarest])


def matches(db: sqlite3.Connection, query: Query, column: str) -> str:
    """That column of every match, as a JSON array."""
    tests = _tests(query)
    if rarest := _rarest(db, _filters(query), 16 * FEW):
        tests.append(rarest)
    statement = f"""SELECT json_group_array({column}) FROM works NOT INDEXED
                    WHERE {_LIVE} {_all(tests)}"""
    [(array,)] = db.execute(statement, _values(tests))
    return str(array)


def _equalities(query: Query) -> list[_Sql]:
    equal = {"status": query.status, "style": query.style, "collection": query.collection}
    return [_Sql(f"{column} = ?", value) for column, value in equal.items() if value]


def _tests(query: Query) -> list[_Sql]:
    """Of one row."""
    return [
        *_equalities(query),
        *([_Sql(f"id IN {_EACH}", json.dumps(query.ids))] if query.ids else []),
        *(
            _Sql(_HAS_ANY_TERM, json.dumps(terms)) if terms[1:] else _Sql(_HAS_TERM, f'"{terms[0]}')
            for terms in query.required
        ),
        *(_Sql(f"NOT {_HAS_TERM}", f'"{term}') for term in query.forbidden),
    ]


def _filters(query: Query) -> list[_Sql]:
    """The rows that an index gives for each."""
    return [
        *([_Sql(f"works WHERE id IN {_EACH}", json.dumps(query.ids))] if query.ids else []),
        *(_Sql(_WITH_TERMS, json.dumps(terms)) for terms in query.required),
        *(_Sql(f"works WHERE {test}", value) for test, value in _equalities(query)),
    ]


def _rarest(db: sqlite3.Connection, filters: list[_Sql], most: int) -> _Sql | None:
    """A test that leads SQLite to the rows of the filter that fewest pass, if under `most` do."""
    rarest = None
    for rows, value in filters:
        [(count,)] = db.execute(
            f"SELECT count(*) FROM (SELECT 1 FROM {rows} LIMIT {most})", [value]
        )
        if count < most:
            rarest, most = _Sql(f"number IN (SELECT number FROM {rows})", value), count
    return rarest


def _all(tests: list[_Sql]) -> str:
    return "".join(f" AND {test.text}" for test in tests)


def _values(tests: list[_Sql]) -> list[str]:
    return [test.value for test in tests]
