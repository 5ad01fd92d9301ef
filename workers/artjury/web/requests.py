"""What the API and the gallery both read from a request."""

from typing import TypeVar
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, TypeAdapter

from artjury.runtime.codec import without_bom
from artjury.service.service import Service
from artjury.storage.browsing import CachedCounts
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import DEFAULT_COLLECTION, CollectionName

SERVICE = web.AppKey("service", Service)
COUNTS = web.AppKey("counts", CachedCounts)
COLLECTION = "/api/collections/{collection:[^/]+}"

Model = TypeVar("Model", bound=BaseModel)
_NAME = TypeAdapter[str](CollectionName)


async def body_of(request: web.Request, model: type[Model]) -> Model:
    return model.model_validate_json(without_bom(await request.read()))


def collection_name(request: web.Request) -> str:
    name = request.match_info.get("collection") or request.query.get("collection")
    return _NAME.validate_python(name or DEFAULT_COLLECTION)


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
