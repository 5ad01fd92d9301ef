"""Collections: their routes in the API, and their pages."""

from aiohttp import web
from pydantic import BaseModel, Field

from artjury.storage.terms import cell_key
from artjury.web.openapi import described
from artjury.web.pages import page
from artjury.web.requests import COLLECTION, SERVICE, body_of, collection_name
from artjury.web.responses import as_json
from artjury_contracts.collection import Collection
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Audience

routes = web.RouteTableDef()


class Counted(Collection):
    works: int


class Collections(BaseModel):
    items: list[Counted]


class Readers(BaseModel, extra="forbid"):
    """A field that is left out stays as it is."""

    audience: Audience = "curator"
    language: str | None = Field(default=None, description="Such as `French`. Null is English.")


async def _all(request: web.Request) -> list[Counted]:
    found = await request.app[SERVICE].browser.collections()
    return [Counted(**dict(collection), works=works) for collection, works in found]


async def _named(request: web.Request) -> Counted:
    name = collection_name(request)
    for collection in await _all(request):
        if collection.name == name:
            return collection
    raise web.HTTPNotFound(text=f"There is no collection named {name}.")


@routes.get("/api/collections")
@described("List the collections", answers={200: Collections})
async def list_collections(request: web.Request) -> web.Response:
    return as_json(Collections(items=await _all(request)))


@routes.post("/api/collections")
@described("Make a collection", body=Collection, answers={201: Collection})
async def make_collection(request: web.Request) -> web.Response:
    given = await body_of(request, Collection)
    collection = given.model_copy(update={"name": given.name.strip()})
    # A browser takes a name of dots in an address for a folder.
    if not collection.name.strip("."):
        raise BadItem("a collection needs a name")
    for other in await _all(request):
        if cell_key(other.name) == cell_key(collection.name):
            raise web.HTTPConflict(text=f"There is already a collection named {other.name}.")
    await request.app[SERVICE].save_collection(collection)
    return as_json(collection, status=201)


@routes.get(COLLECTION)
@described("One collection", answers={200: Counted})
async def read_collection(request: web.Request) -> web.Response:
    return as_json(await _named(request))


@routes.patch(COLLECTION)
@described("Set whom its feedback addresses", body=Readers, answers={200: Collection})
async def change_collection(request: web.Request) -> web.Response:
    changes = (await body_of(request, Readers)).model_dump(exclude_unset=True)
    collection = Collection.model_validate(dict(await _named(request)) | changes)
    await request.app[SERVICE].save_collection(collection)
    return as_json(collection)


@routes.delete(COLLECTION)
@described("Delete an empty collection", answers={204: "Deleted."})
async def delete_collection(request: web.Request) -> web.Response:
    await request.app[SERVICE].delete_collection((await _named(request)).name)
    return web.Response(status=204)


@routes.get("/collections")
async def collections_page(request: web.Request) -> web.Response:
    return await page(request, "collections.html", collection=None)


@routes.get("/settings")
async def settings_page(request: web.Request) -> web.Response:
    return await page(request, "settings.html", tab="settings", settings=await _named(request))
