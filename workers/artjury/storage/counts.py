"""How many of the works that a query finds have each style, status, flag and value."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from artjury.storage.summary import Summary
from artjury.storage.terms import cell_key, column_key
from artjury_contracts.styles import Style

MAX_VALUES = 500
"""A column with more is no use as a list of filters, and is left out. `where` still finds them."""
_MAX_COLUMNS = 100

Group = tuple[str | None, str]
"""A style and a status."""


@dataclass
class Counts:
    """Each figure is what choosing it would find, so `styles` ignores the query's own style."""

    total: int = 0
    styles: Counter[Style | None] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    """By kind, and under `any` the works that have one."""
    apart: Counter[str] = field(default_factory=Counter)
    columns: dict[str, Counter[str]] = field(default_factory=dict)
    """Values that differ only in case are one."""


class Tally:
    """Counted once by style and status, so that choosing either needs no second reading."""

    def __init__(self) -> None:
        self._works = Counter[Group]()
        self._flags = Counter[tuple[Group, str]]()
        self._apart = Counter[tuple[Group, str]]()
        self._columns: dict[str, dict[str, Counter[Group]]] = {}
        self._made: dict[tuple[Style | None, str | None], Counts] = {}

    def add(self, works: Iterable[Summary]) -> None:
        for work in works:
            group = work.style, work.status
            self._works[group] += 1
            if work.flags:
                self._flags.update((group, kind) for kind in (*work.flags, "any"))
            if work.apart:
                self._apart[group, work.apart] += 1
            for column, value in work.columns:
                if column not in self._columns and len(self._columns) < _MAX_COLUMNS:
                    self._columns[column] = defaultdict(Counter)
                values = self._columns.get(column)
                if values is not None and len(values) <= MAX_VALUES:
                    values[value][group] += 1

    def counts(self, style: Style | None, status: str | None) -> Counts:
        if (style, status) not in self._made:
            self._made[style, status] = self._count(style, status)
        return self._made[style, status]

    def _count(self, style: Style | None, status: str | None) -> Counts:
        counts, chosen = Counts(), set()
        for group, works in self._works.items():
            of_style, of_status = style in (None, group[0]), status in (None, group[1])
            if of_status:
                counts.styles[Style(group[0]) if group[0] else None] += works
            if of_style:
                counts.statuses[group[1]] += works
            if of_style and of_status:
                counts.total += works
                chosen.add(group)
        for sums, parts in ((counts.flags, self._flags), (counts.apart, self._apart)):
            for (group, kind), works in parts.items():
                if group in chosen:
                    sums[kind] += works
        counts.columns = self._values(chosen)
        return counts

    def _values(self, chosen: set[Group]) -> dict[str, Counter[str]]:
        columns: dict[str, Counter[str]] = defaultdict(Counter)
        spelling: dict[tuple[str, ...], str] = {}
        for column, values in self._columns.items():
            name = spelling.setdefault((column_key(column),), column)
            for value, groups in values.items() if len(values) <= MAX_VALUES else ():
                if works := sum(count for group, count in groups.items() if group in chosen):
                    columns[name][spelling.setdefault((name, cell_key(value)), value)] += works
        return dict(columns)
