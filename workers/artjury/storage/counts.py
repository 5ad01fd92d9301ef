"""How many of the works that a query finds have each style, status, flag and value."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_

from artjury.storage.listing import Query
from artjury.storage.summary import Summary
from artjury.storage.terms import CAPTIONS, cell_key, column_key
from artjury_contracts.styles import Style

MAX_VALUES = 100
"""A column with more is no use as a list of filters, and is left out. `where` still finds them."""
_MAX_COLUMNS = 100
_MOST_LEARNT = 64
_FACETS = ("style", "status", "flag", "eligible", "ranked")

_cell_key = lru_cache(4096)(cell_key)


@dataclass(frozen=True)
class Counts:
    """Each figure is what choosing it would find, so `styles` ignores the query's own style."""

    total: int
    styles: Counter[Style | None]
    statuses: Counter[str]
    flags: Counter[str]
    """By kind, and under `any` the works that have one."""
    apart: Counter[str]
    columns: dict[str, Counter[str]]
    """Values that differ only in case are one."""


def _as_bits(rows: list[int]) -> int:
    bits = bytearray(max(rows, default=0) // 8 + 1)
    for row in rows:
        bits[row >> 3] |= 1 << (row & 7)
    return int.from_bytes(bits, "little")


class _Facet:
    """The works that have each value, as the bits of an integer: 100,000 are counted in 10 µs."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.spelling: dict[str, str] = {}
        self._rows: dict[str, list[int]] = defaultdict(list)

    def add(self, row: int, value: str) -> None:
        self.spelling.setdefault(key := _cell_key(value), value)
        self._rows[key].append(row)

    @cached_property
    def _bits(self) -> dict[str, int]:
        return {key: _as_bits(self._rows.pop(key)) for key in self.spelling}

    def having(self, values: Iterable[str]) -> int:
        return reduce(or_, (self._bits.get(cell_key(value), 0) for value in values), 0)

    def among(self, works: int) -> Counter[str]:
        return +Counter({self.spelling[k]: (v & works).bit_count() for k, v in self._bits.items()})


class Tally:
    """Read once, it answers for any choice of style, status, flag and the values of its columns."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._found: dict[Query, int] = {}
        self._styles, self._statuses, self._flags, self._apart = (_Facet() for _ in range(4))
        self._columns: dict[str, _Facet] = {}
        self._too_varied: set[str] = set()

    def add(self, works: Iterable[Summary]) -> None:
        for work in works:
            row = self._rows.setdefault(work.id, len(self._rows))
            self._styles.add(row, work.style or "")
            self._statuses.add(row, work.status)
            for kind in (*work.flags, "any") if work.flags else ():
                self._flags.add(row, kind)
            if work.apart:
                self._apart.add(row, work.apart)
            for column, value in work.columns:
                if (key := column_key(column)) not in self._too_varied:
                    self._add_cell(row, key, column, value)

    def remainder(self, query: Query) -> Query:
        """The filters that only the store can apply, such as a search."""
        where = tuple(one for one in query.where if not self._holds(query, one))
        return query.model_copy(update=dict.fromkeys(_FACETS) | {"where": where})

    def knows(self, remainder: Query) -> bool:
        return remainder in self._found

    def learn(self, remainder: Query, ids: Iterable[str]) -> None:
        """What the store found for it."""
        if len(self._found) == _MOST_LEARNT:
            del self._found[next(iter(self._found))]
        self._found[remainder] = _as_bits([self._rows[id] for id in ids if id in self._rows])

    def counts(self, query: Query, applied: Query) -> Counts:
        """`applied` is the remainder of `query`. Unless it was learnt, it finds every work."""
        works = self._found.get(applied, (1 << len(self._rows)) - 1)
        for column, values in query.conditions.items():
            if column not in applied.conditions:
                works &= self._columns.get(column, _Facet()).having(values)
        if query.flag:
            works &= self._flags.having([query.flag])
        any_kind = list(self._apart.spelling)
        for wanted, kinds in ((query.eligible, ["ineligible"]), (query.ranked, any_kind)):
            if wanted is not None:
                works &= ~self._apart.having(kinds) if wanted else self._apart.having(kinds)
        of_style = works & self._styles.having([query.style]) if query.style else works
        of_status = works & self._statuses.having([query.status]) if query.status else works
        chosen, styles = of_style & of_status, self._styles.among(of_status)
        columns = {column.name: column.among(chosen) for column in self._columns.values()}
        return Counts(
            total=chosen.bit_count(),
            styles=Counter({Style(name) if name else None: n for name, n in styles.items()}),
            statuses=self._statuses.among(of_style),
            flags=self._flags.among(chosen),
            apart=self._apart.among(chosen),
            columns={name: values for name, values in columns.items() if values},
        )

    def _add_cell(self, row: int, key: str, column: str, value: str) -> None:
        if key not in self._columns:
            if len(self._columns) == _MAX_COLUMNS:
                return
            self._columns[key] = _Facet(column)
        self._columns[key].add(row, value)
        if len(self._columns[key].spelling) > MAX_VALUES:
            self._too_varied.add(key)
            del self._columns[key]

    def _holds(self, query: Query, condition: str) -> bool:
        key = column_key(condition.partition("=")[0])
        column = self._columns.get(key)
        if column is None or key in CAPTIONS:
            return False
        return all(cell_key(value) in column.spelling for value in query.conditions[key])
