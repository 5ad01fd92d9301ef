"""The JSON API. `openapi` describes each of these routes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pydantic import BaseModel, Field

from artjury.exports.write import write_export
from artjury.storage.browsing import Page, every, page_of
from artjury.storage.listing import Query
from artjury.web.openapi import described
from artjury.web.requests import SERVICE, in_path, query_of, work_of
from artjury.web.responses import as_json, attachment
from artjury.web.uploads import upload_of
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style
from artjury_contracts.upload import Id, Sending, Upload

EXPORT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "html": "text/html; charset=utf-8",
}

routes = web.RouteTableDef()


class Accepted(BaseModel):
    id: Id
    sending: Sending = Field(description="The evaluation has this, or a later one, once it shows.")


class Correction(BaseModel, extra="forbid"):
    style: Style | None = Field(description="Null lets the model choose again.")


async def _accepted(request: web.Request, id: str, sending: Sending) -> web.Response:
    await request.app[SERVICE].recorded(id, sending)
    response = as_json(Accepted(id=id, sending=sending), status=202)
    response.headers["Location"] = f"/api/evaluations/{in_path(id)}"
    return response


@routes.post("/api/evaluations")
@described("Evaluate a picture", body=Upload, form={}, answers={202: Accepted})
async def submit(request: web.Request) -> web.Response:
    upload = await upload_of(request)
    [sending] = await request.app[SERVICE].submit([upload])
    return await _accepted(request, upload.id, sending)


@routes.get("/api/evaluations")
@described("List a page", query=Query, answers={200: Page})
async def find(request: web.Request) -> web.Response:
    return as_json(await page_of(request.app[SERVICE].store, query_of(request)))


@routes.get("/api/evaluations/{id:.+}")
@described("One evaluation", answers={200: Evaluation})
async def read(request: web.Request) -> web.Response:
    return as_json(await work_of(request))


@routes.patch("/api/evaluations/{id:.+}")
@described("Evaluate it again", body=Correction, answers={202: Accepted})
async def correct(request: web.Request) -> web.Response:
    correction = Correction.model_validate_json(await request.read())
    work = await work_of(request)
    sending = await request.app[SERVICE].restyle(work, correction.style)
    return await _accepted(request, work.id, sending)


@routes.delete("/api/evaluations/{id:.+}")
@described("Delete it", answers={204: "Deleted.", 202: "It will be deleted."})
async def delete(request: web.Request) -> web.Response:
    service, work = request.app[SERVICE], await work_of(request)
    done = await service.recorded(work.id, await service.delete(work))
    return web.Response(status=204 if done else 202)


@routes.get("/api/renditions/{sha256:[0-9a-f]{64}}.jpg")
@described("The picture as scored", answers={200: ["image/jpeg"]})
async def rendition(request: web.Request) -> web.Response:
    try:
        jpeg = await request.app[SERVICE].images.rendition(request.match_info["sha256"])
    except BadItem as error:
        raise web.HTTPNotFound(text=str(error)) from None
    return web.Response(body=jpeg, content_type="image/jpeg")


@routes.get(f"/api/export.{{format:{'|'.join(EXPORT_TYPES)}}}", allow_head=False)
@described("All that match", query=Query, answers={200: list(EXPORT_TYPES.values())})
async def export(request: web.Request) -> web.StreamResponse:
    """By way of a file, so that a failure is an error and never a spreadsheet cut short."""
    service, query, kind = request.app[SERVICE], query_of(request), request.match_info["format"]
    most = query.limit if "limit" in query.model_fields_set else None
    with TemporaryDirectory(prefix="artjury-") as folder:
        path = Path(folder, f"evaluations.{kind}")
        await write_export(path, every(service.store, query, most), service.images)
        return await attachment(request, path, EXPORT_TYPES[kind])
