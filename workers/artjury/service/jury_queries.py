"""Sorting and filtering by the jury's figures, which no store holds."""

import asyncio

from artjury.service.juries import Juries
from artjury.storage.listing import Query


async def narrowed(juries: Juries, query: Query) -> Query:
    """The same selection, with the filters on the jury's figures turned into ids."""
    if query.marked is None and query.min_mark is None and query.min_predicted is None:
        return query
    ids: set[str] = set()
    for collection in await collections_of(juries, query):
        verdict = await juries.of(collection)
        if query.min_mark is None and query.min_predicted is None:
            found = set(await juries.store.ids(Query(collection=collection)))
        else:
            found = set(verdict.reaching(query.min_mark, query.min_predicted) if verdict else ())
        if query.marked is not None:
            marked = set(verdict.marked if verdict else ())
            found = found & marked if query.marked else found - marked
        ids |= found
    chosen = ids.intersection(query.ids) if query.ids else ids
    # No id is empty, and no ids at all would mean every work.
    done = {"marked": None, "min_mark": None, "min_predicted": None}
    return query.model_copy(update={"ids": tuple(chosen) or ("",), **done})


async def resolved(juries: Juries, query: Query) -> tuple[Query, list[str] | None]:
    """A query that a store can answer, and the order to show its works in, if that is the jury's.

    Collections have scales of their own, so each is in order by itself. Before the first mark,
    the AANSPS total stands in.
    """
    query = await narrowed(juries, query)
    if query.sort != "mark" and query.sort != "predicted":
        return query, None
    verdicts = {name: await juries.of(name) for name in await collections_of(juries, query)}
    if not any(verdicts.values()):
        return query.model_copy(update={"sort": "aansps"}), None
    order: list[str] = []
    for collection, verdict in verdicts.items():
        if verdict:
            judged = await asyncio.to_thread(verdict.ordered, query.sort)
            order += judged + await _unscored(juries, collection, judged)
        else:
            order += sorted(await juries.store.ids(Query(collection=collection)))
    return query, order


async def collections_of(juries: Juries, query: Query) -> list[str]:
    if query.collection:
        return [query.collection]
    return sorted({work.collection async for page in juries.store.scan(Query()) for work in page})


async def _unscored(juries: Juries, collection: str, judged: list[str]) -> list[str]:
    """A verdict knows only works with a picture, and a sort must hide none of the others."""
    unfinished: set[str] = set()
    for status in ("pending", "partial", "failed"):
        unfinished.update(await juries.store.ids(Query(collection=collection, status=status)))
    return sorted(unfinished.difference(judged)) if unfinished else []
