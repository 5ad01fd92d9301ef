"""The pages: the gallery, and one for each work."""

from collections import Counter
from functools import partial
from urllib.parse import urlencode

from aiohttp import web

from artjury.storage.browsing import page_of
from artjury.storage.listing import Query
from artjury.web.api import Correction
from artjury.web.pages import page
from artjury.web.requests import COUNTS, SERVICE, in_path, query_of, work_of
from artjury_contracts.styles import Style

routes = web.RouteTableDef()


def _link(query: Query, path: str = "/", **changes: object) -> str:
    """To the first page of this selection, with these changes."""
    values = query.model_dump(exclude_defaults=True, exclude={"after", "limit"}) | changes
    return f"{path}?{urlencode({k: v for k, v in values.items() if v})}".removesuffix("?")


@routes.get("/")
async def gallery(request: web.Request) -> web.Response:
    service, query = request.app[SERVICE], query_of(request)
    styles, statuses = Counter[Style | None](), Counter[str]()
    for style, status, works in await request.app[COUNTS].tally():
        styles[style] += works
        statuses[status] += works
    return await page(
        request,
        "gallery.html",
        found=await page_of(service.store, query),
        query=query,
        link=partial(_link, query),
        styles=[(style, styles[style]) for style in sorted(Style)],
        statuses=statuses,
        starting=not service.stages.ready(),
    )


@routes.get("/works/{id:.+}")
async def show(request: web.Request) -> web.Response:
    work = await work_of(request)
    standings = await request.app[COUNTS].standings(work)
    starting = not request.app[SERVICE].stages.ready()
    return await page(
        request,
        "work.html",
        work=work,
        standings=standings,
        styles=sorted(Style),
        starting=starting,
    )


@routes.post("/works/{id:.+}")
async def change(request: web.Request) -> web.Response:
    service, work, form = request.app[SERVICE], await work_of(request), await request.post()
    if "delete" in form:
        await service.recorded(work.id, await service.delete(work))
        raise web.HTTPSeeOther("/")
    correction = Correction.model_validate({"style": form.get("style") or None})
    await service.recorded(work.id, await service.restyle(work, correction.style))
    raise web.HTTPSeeOther(f"/works/{in_path(work.id)}")
