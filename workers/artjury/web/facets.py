"""The organiser's own columns as filters, and the names of the filters in force."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from artjury.display.captions import FLAGS, counted
from artjury.service.listings import Listings
from artjury.storage.counts import Counts
from artjury.storage.listing import Query
from artjury.storage.terms import cell_key, column_key

_MOST_COLUMNS = 12
_MOST_VALUES = 60


class Value(NamedTuple):
    text: str
    works: int
    chosen: bool
    toggled: tuple[str, ...]
    """The query's `where`, with this value added or taken out."""


async def facets(listings: Listings, query: Query, whole: Counts) -> dict[str, list[Value]]:
    """The columns that put works into a few groups, the fewest groups first."""
    grouping = {
        column: len(values)
        for column, values in whole.columns.items()
        if len(values) <= _MOST_VALUES and max(values.values()) > 1
        if column.strip() and "=" not in column and column != "title"
    }
    found = {}
    for column in sorted(grouping, key=lambda name: (grouping[name], name))[:_MOST_COLUMNS]:
        # Values of one column widen the selection, so each is counted without the others.
        others = tuple(one for one in query.where if _key(one)[0] != column_key(column))
        counts = await listings.counts(query.model_copy(update={"where": others}))
        named = {column_key(name): values for name, values in counts.columns.items()}
        found[column] = list(_values(query, column, named.get(column_key(column), Counter())))
    return found


def _values(query: Query, column: str, values: Counter[str]) -> Iterator[Value]:
    for text in sorted(values, key=cell_key):
        condition = f"{column}={text}"
        rest = tuple(one for one in query.where if _key(one) != _key(condition))
        chosen = rest != query.where
        yield Value(text, values[text], chosen, rest if chosen else (*rest, condition))


def _key(condition: str) -> tuple[str, str]:
    column, _, value = condition.partition("=")
    return column_key(column), cell_key(value)


def in_force(query: Query) -> Iterator[tuple[str, dict[str, object]]]:
    """Each filter's name, and the change to the query that lifts it."""
    for condition in query.where:
        rest = tuple(one for one in query.where if one != condition)
        yield condition.replace("=", ": ", 1), {"where": rest}
    names = {
        "search": f"“{query.search}”",
        "ids": counted(len(query.ids), "chosen work"),
        "style": query.style.caption if query.style else "",
        "status": "In progress" if query.status == "pending" else str(query.status).capitalize(),
        "flag": FLAGS.get(query.flag or "", "Flagged"),
        "eligible": "Eligible" if query.eligible else "Ineligible",
        "ranked": "Ranked" if query.ranked else "Not ranked",
        "marked": "Marked" if query.marked else "Not marked",
        "min_mark": f"Mark from {query.min_mark or 0:g}",
        "min_predicted": f"Predicted from {query.min_predicted or 0:g}",
    }
    given = query.model_dump(exclude_defaults=True)
    for name, label in names.items():
        if name in given:
            yield label, {name: None}
