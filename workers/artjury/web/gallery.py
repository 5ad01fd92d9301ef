"""The gallery, and the page of each work."""

from functools import partial

from aiohttp import web

from artjury.service.listings import Listings
from artjury.storage.listing import Query
from artjury.web.facets import facets, in_force
from artjury.web.pages import address, page
from artjury.web.requests import LISTINGS, SERVICE, query_of, work_of
from artjury.web.similar import SIMILAR
from artjury_contracts.styles import Style
from artjury_contracts.upload import DEFAULT_COLLECTION

routes = web.RouteTableDef()


def _filters(query: Query) -> dict[str, object]:
    return query.model_dump(exclude_defaults=True, exclude={"after", "before", "limit"})


def _link(query: Query, path: str = "/", /, **changes: object) -> str:
    """To the first page of this selection, with these changes."""
    return address(path, **_filters(query) | changes)


async def _progress(request: web.Request) -> dict[str, object]:
    service = request.app[SERVICE]
    pauses = {
        one.stage: one.cause for one in await service.transport.pauses() if one.lane == "live"
    }
    return {"pauses": pauses, "starting": not service.stages.ready()}


async def _within_collection(listings: Listings, query: Query) -> Query:
    """While there is only one collection, it need not be named."""
    names = await listings.collections()
    if query.collection is None and len(names) <= 1:
        return query.model_copy(update={"collection": names[0] if names else DEFAULT_COLLECTION})
    if query.collection not in (None, DEFAULT_COLLECTION, *names):
        raise web.HTTPNotFound(text=f"There is no collection named {query.collection}.")
    return query


@routes.get("/")
async def gallery(request: web.Request) -> web.Response:
    listings = request.app[LISTINGS]
    query = await _within_collection(listings, query_of(request))
    if column := request.query.get("column"):
        where = (*query.where, f"{column}={request.query.get('value', '')}")
        raise web.HTTPSeeOther(_link(query, where=where))
    found, counts = await listings.page(query), await listings.counts(query)
    whole = await listings.counts(Query(collection=query.collection))
    columns = {*whole.columns, *(column for work in found.items for column in work.metadata)}
    return await page(
        request,
        "gallery.html",
        tab="works",
        collection=query.collection,
        found=found,
        query=query,
        filters=_filters(query),
        link=partial(_link, query),
        counts=counts,
        whole=whole,
        narrowed=[(name, _link(query, "/", **change)) for name, change in in_force(query)],
        facets=await facets(listings, query, whole),
        columns=sorted(columns - {"title", "artist", "file"}),
        styles=sorted(Style),
        judged=await listings.is_judged(query.collection),
        **await _progress(request),
    )


@routes.get("/works/{id:.+}")
async def show(request: web.Request) -> web.Response:
    service, work = request.app[SERVICE], await work_of(request)
    return await page(
        request,
        "work.html",
        tab="works",
        collection=work.collection,
        work=work,
        similar=await request.app[SIMILAR].to(work.id, 6),
        replaced=await service.replaced(work.id),
        styles=sorted(Style),
        **await _progress(request),
    )
