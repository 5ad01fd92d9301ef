"""The API's routes that read works."""

from aiohttp import web
from pydantic import BaseModel

from artjury.storage.browsing import Page
from artjury.storage.listing import Query
from artjury.web.openapi import described
from artjury.web.requests import LISTINGS, SERVICE, query_of, work_of
from artjury.web.responses import as_json
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem

routes = web.RouteTableDef()


class Matching(BaseModel):
    ids: list[str]


class Earlier(BaseModel):
    """The other pictures that an id has had, newest first."""

    items: list[Evaluation]


@routes.get("/api/evaluations")
@described("List a page", query=Query, answers={200: Page})
async def find(request: web.Request) -> web.Response:
    return as_json(await request.app[LISTINGS].page(query_of(request)))


@routes.get("/api/ids")
@described("The ids of all that match", query=Query, answers={200: Matching})
async def find_ids(request: web.Request) -> web.Response:
    return as_json(Matching(ids=await request.app[LISTINGS].ids(query_of(request))))


@routes.get("/api/evaluations/{id:.+}")
@described("One evaluation", answers={200: Evaluation})
async def read(request: web.Request) -> web.Response:
    return as_json(await work_of(request))


@routes.get("/api/earlier/{id:.+}")
@described("The works that another picture has replaced", answers={200: Earlier})
async def read_earlier(request: web.Request) -> web.Response:
    work = await work_of(request)
    return as_json(Earlier(items=await request.app[SERVICE].replaced(work.id)))


@routes.get("/api/renditions/{sha256:[0-9a-f]{64}}.jpg")
@described("The picture as scored", answers={200: ["image/jpeg"]})
async def rendition(request: web.Request) -> web.Response:
    try:
        jpeg = await request.app[SERVICE].images.rendition(request.match_info["sha256"])
    except BadItem as error:
        raise web.HTTPNotFound(text=str(error)) from None
    return web.Response(body=jpeg, content_type="image/jpeg")
