"""Reviewing flags: the page, and clearing those that are mistaken."""

from functools import partial

from aiohttp import web
from pydantic import BaseModel

from artjury.storage.browsing import page_of
from artjury.storage.listing import Query
from artjury.web.openapi import described
from artjury.web.pages import address, page
from artjury.web.requests import SERVICE, body_of, query_of, work_of
from artjury.web.responses import as_json
from artjury_contracts.curation import Edit
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.flags import FlagKind

_PAGE = 24

routes = web.RouteTableDef()


class Clearing(BaseModel, extra="forbid"):
    kind: FlagKind


@routes.get("/flags")
async def review(request: web.Request) -> web.Response:
    service, asked = request.app[SERVICE], query_of(request)
    flagged = Query(collection=asked.collection, flag="any", sort="oldest", limit=_PAGE)
    query = flagged.model_copy(
        update=asked.model_dump(include={"flag", "after", "before"}, exclude_defaults=True)
    )
    found = await page_of(service.store, query)
    named = {flag.of for work in found.items for flag in work.flags if flag.of}
    return await page(
        request,
        "flags.html",
        tab="flags",
        found=found,
        originals=await service.store.evaluations(named),
        counts=await service.browser.counts(flagged),
        kind=asked.flag,
        link=partial(address, "/flags", collection=asked.collection, flag=asked.flag),
    )


@routes.post("/api/cleared-flags/{id:.+}")
@described("Clear a mistaken flag", body=Clearing, answers={200: Evaluation})
async def clear_flag(request: web.Request) -> web.Response:
    kind, id = (await body_of(request, Clearing)).kind, (await work_of(request)).id
    work = await request.app[SERVICE].work(id)
    return await _keep_cleared(request, id, {kind, *(work.curation.cleared if work else ())})


@routes.delete("/api/cleared-flags/{id:.+}")
@described("Bring back a work's cleared flags", answers={200: Evaluation})
async def restore_flags(request: web.Request) -> web.Response:
    return await _keep_cleared(request, (await work_of(request)).id, set())


async def _keep_cleared(request: web.Request, id: str, kinds: set[FlagKind]) -> web.Response:
    await request.app[SERVICE].edit([id], Edit(cleared=sorted(kinds)))
    return as_json(await work_of(request))
