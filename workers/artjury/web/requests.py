"""What the API and the gallery both read from a request."""

from urllib.parse import quote

from aiohttp import web

from artjury.service.service import Service
from artjury.storage.browsing import CachedCounts
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation

SERVICE = web.AppKey("service", Service)
COUNTS = web.AppKey("counts", CachedCounts)


def query_of(request: web.Request) -> Query:
    """A form sends its empty fields too."""
    return Query.model_validate({name: value for name, value in request.query.items() if value})


async def work_of(request: web.Request) -> Evaluation:
    id = request.match_info["id"]
    entry = (await request.app[SERVICE].store.read([id])).get(id)
    if not entry or not isinstance(entry.record, Evaluation):
        raise web.HTTPNotFound(text="There is no such evaluation. It may have been deleted.")
    return entry.record


def in_path(id: str) -> str:
    return quote(id, safe="")
