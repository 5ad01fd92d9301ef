"""What the API and the pages read from a request."""

from typing import TypeVar, get_origin
from urllib.parse import quote

from aiohttp import web
from multidict import MultiMapping
from pydantic import BaseModel, TypeAdapter

from artjury.runtime.codec import without_bom
from artjury.service.listings import Listings
from artjury.service.service import Service
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import DEFAULT_COLLECTION, CollectionName

SERVICE = web.AppKey("service", Service)
LISTINGS = web.AppKey("listings", Listings)
COLLECTION = "/api/collections/{collection:[^/]+}"

Model = TypeVar("Model", bound=BaseModel)
_NAME = TypeAdapter[str](CollectionName)


async def body_of(request: web.Request, model: type[Model]) -> Model:
    return model.model_validate_json(without_bom(await request.read()))


def parameters_of(given: MultiMapping[str], model: type[Model], *, lenient: bool = False) -> Model:
    """A form sends its empty fields too. If `lenient`, unknown names are no error."""
    fields = model.model_fields
    values: dict[str, str | list[str]] = {}
    for name in set(given) & set(fields) if lenient else set(given):
        if texts := [text for text in given.getall(name) if text]:
            repeats = name in fields and get_origin(fields[name].annotation) in (tuple, list)
            values[name] = texts if repeats else texts[-1]
    return model.model_validate(values)


def query_of(request: web.Request) -> Query:
    """A misspelt filter is an error to a program. A link to a page may have gained anything."""
    return parameters_of(request.query, Query, lenient=not request.path.startswith("/api/"))


def collection_name(request: web.Request) -> str:
    name = request.match_info.get("collection") or request.query.get("collection")
    return _NAME.validate_python(name or DEFAULT_COLLECTION)


async def work_of(request: web.Request) -> Evaluation:
    if work := await request.app[LISTINGS].one(request.match_info["id"]):
        return work
    raise web.HTTPNotFound(text="There is no such evaluation. It may have been deleted.")


def in_path(id: str) -> str:
    return quote(id, safe="")
