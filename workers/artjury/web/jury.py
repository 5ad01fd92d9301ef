"""The organiser's side of the jury: its page, and the API for jurors, rounds and the report."""

from aiohttp import web
from pydantic import BaseModel, Field

from artjury.jury.report import Report
from artjury.service.jurors import Juror, Round, change_round, invite, invited, read_round, revoke
from artjury.service.marking import worth_marking
from artjury.service.marks import JurorName, juror_key
from artjury.storage.collections import read_collection
from artjury.web.openapi import described
from artjury.web.pages import page
from artjury.web.requests import COLLECTION, SERVICE, body_of, collection_name
from artjury.web.responses import as_json
from artjury_contracts.collection import Collection

_SHOWN_NEXT, _SHOWN_JURORS = 5, 100

routes = web.RouteTableDef()


class NewJuror(BaseModel, extra="forbid"):
    name: JurorName


class Invitation(NewJuror):
    link: str = Field(description="A path on this server. It is given this once, and not stored.")


class JurorEntry(NewJuror):
    has_link: bool
    seen: int = Field(description="Works marked or abstained on.")


class Jurors(BaseModel):
    jurors: list[JurorEntry]


class Ends(BaseModel, extra="forbid"):
    low: float
    high: float


class HowMany(BaseModel, extra="forbid"):
    count: int = Field(default=10, ge=1)


class Suggested(BaseModel):
    ids: list[str]


@routes.get("/jury")
async def show_jury(request: web.Request) -> web.Response:
    service, name = request.app[SERVICE], collection_name(request)
    report = await service.juries.report(name)
    suggested = await worth_marking(service.juries, name, _SHOWN_NEXT)
    jurors = await _jurors(request)
    return await page(
        request,
        "jury.html",
        tab="jury",
        collection=name,
        scale=(await read_collection(service.store, name)).scale,
        report=report,
        habits={juror_key(juror.name): juror for juror in report.jurors},
        juror_key=juror_key,
        jurors=jurors[:_SHOWN_JURORS],
        more_jurors=len(jurors[_SHOWN_JURORS:]),
        round=await read_round(service.store, name),
        suggested=suggested,
        works=await service.store.evaluations([*suggested, *(w.id for w in report.differences)]),
        only_here=not service.resources.settings.web.token,
    )


@routes.get(COLLECTION + "/jurors")
@described("Those who have a link or have marked", answers={200: Jurors})
async def list_jurors(request: web.Request) -> web.Response:
    return as_json(Jurors(jurors=await _jurors(request)))


@routes.post(COLLECTION + "/jurors")
@described(
    "Make a juror's link, in place of any earlier one", body=NewJuror, answers={201: Invitation}
)
async def invite_juror(request: web.Request) -> web.Response:
    name = (await body_of(request, NewJuror)).name
    secret = await invite(request.app[SERVICE].store, Juror(collection_name(request), name))
    return as_json(Invitation(name=name, link=f"/juror/{secret}"), status=201)


@routes.delete(COLLECTION + "/jurors/{name:[^/]+}")
@described("Revoke a juror's link", answers={204: "It no longer works. Their marks stay."})
async def revoke_juror(request: web.Request) -> web.Response:
    juror = Juror(collection_name(request), request.match_info["name"])
    if not await revoke(request.app[SERVICE].store, juror):
        raise web.HTTPNotFound(text="No juror of that name has a link.")
    return web.Response(status=204)


@routes.get(COLLECTION + "/jury/round")
@described("What the jurors are shown", answers={200: Round})
async def show_round(request: web.Request) -> web.Response:
    return await _round(request)


@routes.put(COLLECTION + "/jury/round")
@described(
    "Limit the jurors to some works, or choose their order", body=Round, answers={200: Round}
)
async def set_round(request: web.Request) -> web.Response:
    change = await body_of(request, Round)
    await change_round(request.app[SERVICE].store, collection_name(request), change)
    return await _round(request)


@routes.delete(COLLECTION + "/jury/round")
@described("Show the jurors every work again", answers={200: Round})
async def end_round(request: web.Request) -> web.Response:
    await change_round(request.app[SERVICE].store, collection_name(request), Round(ids=None))
    return await _round(request)


@routes.put(COLLECTION + "/jury/scale")
@described("Set the marking scale", body=Ends, answers={204: "Earlier marks are converted to it."})
async def set_scale(request: web.Request) -> web.Response:
    service, ends = request.app[SERVICE], await body_of(request, Ends)
    collection = await read_collection(service.store, collection_name(request))
    changed = dict(collection, scale=(ends.low, ends.high))
    await service.save_collection(Collection.model_validate(changed))
    return web.Response(status=204)


@routes.get(COLLECTION + "/jury/next")
@described("The works most worth marking next", query=HowMany, answers={200: Suggested})
async def suggest_works(request: web.Request) -> web.Response:
    juries, count = request.app[SERVICE].juries, HowMany.model_validate(dict(request.query)).count
    return as_json(Suggested(ids=await worth_marking(juries, collection_name(request), count)))


@routes.get(COLLECTION + "/jury/report")
@described("How well the jury is predicted, and how far it agrees", answers={200: Report})
async def report_on_jury(request: web.Request) -> web.Response:
    return as_json(await request.app[SERVICE].juries.report(collection_name(request)))


async def _round(request: web.Request) -> web.Response:
    return as_json(await read_round(request.app[SERVICE].store, collection_name(request)))


async def _jurors(request: web.Request) -> list[JurorEntry]:
    """Those with a link first."""
    service, collection = request.app[SERVICE], collection_name(request)
    jurors = {
        juror_key(name): JurorEntry(name=name, has_link=True, seen=0)
        for name in await invited(service.store, collection)
    }
    for mark in (await service.juries.snapshot(collection)).marks:
        if (key := juror_key(mark.juror)) not in jurors:
            jurors[key] = JurorEntry(name=mark.juror, has_link=False, seen=0)
        jurors[key].seen += 1
    return sorted(jurors.values(), key=lambda juror: (not juror.has_link, juror_key(juror.name)))
