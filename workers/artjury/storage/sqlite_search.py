"""From a query to SQL.

The matches of a filter are sorted if they are few. If not, the order is walked until a page is
full. SQLite cannot make that choice itself, as it keeps no statistics of single values.
"""

import json
import sqlite3

from artjury.storage.listing import Query

FEW = 2000
"""At 100,000 works, sorting this many matches costs as much as walking an order to find 48."""

_EACH = "(SELECT value FROM json_each(?))"
_WITH_TERMS = """json_each(?) JOIN terms ON term >= value AND term < value || char(0x10FFFF)"""
_HAS_TERM = "instr(words, ?)"
_HAS_ANY_TERM = f"EXISTS (SELECT 1 FROM terms WHERE term IN {_EACH} AND number = works.number)"


def page(db: sqlite3.Connection, query: Query) -> list[str]:
    key, (beyond, order) = query.key, (">", "ASC") if query.ascending else ("<", "DESC")
    select, values = _matches(db, query)
    if query.start:
        select, values = f"{select} AND {key} {beyond} ?", [*values, query.start]
    statement = f"""SELECT evaluation FROM (
        SELECT number, {key} {select} ORDER BY {key} {order} LIMIT {query.limit}
    ) JOIN documents USING (number) ORDER BY {key} {order}"""
    return [evaluation for (evaluation,) in db.execute(statement, values)]


def numbers(db: sqlite3.Connection, query: Query) -> list[int]:
    rows, values = _matches(db, query.model_copy(update={"sort": "oldest"}))
    return sorted(json.loads(_array(db, rows, values)))


def _matches(db: sqlite3.Connection, query: Query) -> tuple[str, list[str]]:
    equal = {"collection": query.collection, "style": query.style, "status": query.status}
    tests = [(f"{column} = ?", str(value)) for column, value in equal.items() if value]
    tests += [
        (_HAS_TERM, f'"{terms[0]}') if len(terms) == 1 else (_HAS_ANY_TERM, json.dumps(terms))
        for terms in query.required
    ]
    tests += [(f"NOT {_HAS_TERM}", f'"{term}') for term in query.forbidden]
    if (few := _few(db, query)) is not None:
        source = "NOT INDEXED"
        tests.append((f"number IN {_EACH}", few))
    else:
        part = "collection_" if query.collection else "style_" if query.style else ""
        source = f"INDEXED BY works_by_{part}{query.key}"
    where = "".join(f" AND {test}" for test, _ in tests)
    return f"FROM works {source} WHERE {query.key} NOTNULL{where}", [value for _, value in tests]


def _few(db: sqlite3.Connection, query: Query) -> str | None:
    """The numbers of the rows that pass the first filter that few pass, as a JSON array."""
    if query.ids:
        return _array(db, f"FROM works WHERE id IN {_EACH}", [json.dumps(query.ids)])
    filters = [(_WITH_TERMS, json.dumps(terms)) for terms in query.required]
    if query.status:
        filters.append(("works WHERE status = ?", query.status))
    if query.style and query.collection:
        filters.append(("works WHERE style = ?", query.style))
    for source, value in filters:
        some = f"SELECT number FROM {source} LIMIT {FEW}"
        [(count,)] = db.execute(f"SELECT count(*) FROM ({some})", [value])
        if count < FEW:
            return _array(db, f"FROM {source}", [value])
    return None


def _array(db: sqlite3.Connection, rows: str, values: list[str]) -> str:
    [(array,)] = db.execute(f"SELECT json_group_array(number) {rows}", values)
    return str(array)
