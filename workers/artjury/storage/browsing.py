"""Reading many evaluations: a page, or a stream of them."""

from collections.abc import AsyncIterator, Sequence

from pydantic import BaseModel, Field

from artjury.storage.listing import MAX_PAGE, Query, keys_of
from artjury.storage.store import Store
from artjury.storage.summary import summary_of
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem

_MOST_IDS = 8000

Placed = list[tuple[str, Evaluation]]


class Page(BaseModel):
    items: list[Evaluation]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")
    previous: str | None = Field(
        default=None, description="Pass it as `before` for the page before. Null on the first."
    )


async def page_of(store: Store, query: Query, order: Sequence[str] | None = None) -> Page:
    """With an `order` of ids, those of them that match, in place of the query's sort."""
    if order is None:
        found = await store.find(query.model_copy(update={"limit": query.limit + 1}))
        items, places = found[: query.limit], None
    else:
        placed = await _in_order(store, query, order)
        found, places = [work for _, work in placed], {work.id: at for at, work in placed}
        items = found[: query.limit]
    more = len(found) > len(items)
    if query.before and not more:
        return await page_of(store, query.model_copy(update={"before": "", "after": ""}), order)
    if query.before:
        items.reverse()

    def place(work: Evaluation) -> str:
        return places[work.id] if places else keys_of(work, summary_of(work))[query.key]

    return Page(
        items=items,
        next=place(items[-1]) if more else None,
        previous=(place(items[0]) if items else query.after) if query.start else None,
    )


async def every(
    store: Store, query: Query, most: int | None = None, order: Sequence[str] | None = None
) -> AsyncIterator[Evaluation]:
    """All that match, or the first `most`, with one page in memory at a time."""
    after: str | None = query.after
    while after is not None and most != 0:
        part = {"after": after, "before": "", "limit": min(most or MAX_PAGE, MAX_PAGE)}
        page = await page_of(store, query.model_copy(update=part), order)
        for evaluation in page.items:
            yield evaluation
        after, most = page.next, most and most - len(page.items)


async def _in_order(store: Store, query: Query, order: Sequence[str]) -> Placed:
    """One more than a page, walking from the query's start. A place is a position in the order."""
    if query.start and not (query.start.isascii() and query.start.isdigit()):
        raise BadItem("`after` and `before` must come from a page with the same sort")
    if query.before:
        ahead = range(min(int(query.before), len(order)) - 1, -1, -1)
    else:
        ahead = range(int(query.after or -1) + 1, len(order))
    chosen, size = set(query.ids), query.limit + 1
    positions: dict[str, int] = {}
    while ahead and len(positions) <= query.limit:
        part = {order[at]: at for at in ahead[:size] if not chosen or order[at] in chosen}
        if part:
            matching = set(await store.ids(query.model_copy(update={"ids": tuple(part)})))
            positions |= {id: at for id, at in part.items() if id in matching}
        ahead, size = ahead[size:], min(4 * size, _MOST_IDS)
    ids = list(positions)[: query.limit + 1]
    works = await store.evaluations(ids)
    return [(str(positions[id]), works[id]) for id in ids if id in works]
