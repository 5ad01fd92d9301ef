"""Exports and feedback, each by way of a file, so that a failure is never a download cut short."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pydantic import Field

from artjury.exports.feedback import pack
from artjury.service import exporting
from artjury.service.exporting import Choices
from artjury.storage.listing import Query
from artjury.web.openapi import described
from artjury.web.requests import LISTINGS, SERVICE, Model, body_of, parameters_of
from artjury.web.responses import attachment

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "html": "text/html; charset=utf-8",
}
_EXPORT = f"/api/export.{{format:{'|'.join(_TYPES)}}}"
_FEEDBACK = "/api/feedback.zip"
_ZIP = "application/zip"

routes = web.RouteTableDef()


class Export(Query, Choices):
    """All that match, unless `limit` is given."""

    ids: tuple[str, ...] = Field(
        default=(), min_length=1, description="Only these works. An empty list is an error."
    )


class FeedbackExport(Export):
    by: str = Field(default="artist", description="The column that tells entrants apart.")


async def _asked(request: web.Request, model: type[Model]) -> Model:
    """A body has room for more ids than an address."""
    if request.method == "POST":
        return await body_of(request, model)
    return parameters_of(request.query, model)


def _query_in(asked: Export) -> Query:
    return Query(**asked.model_dump(include=set(Query.model_fields)))


@routes.get(_EXPORT, allow_head=False)
@routes.post(_EXPORT)
@described("Export", query=Export, body=Export, answers={200: list(_TYPES.values())})
async def export(request: web.Request) -> web.StreamResponse:
    asked, kind = await _asked(request, Export), request.match_info["format"]
    most = asked.limit if "limit" in asked.model_fields_set else None
    listings, images = request.app[LISTINGS], request.app[SERVICE].images
    with TemporaryDirectory(prefix="artjury-") as folder:
        path = Path(folder, f"evaluations.{kind}")
        done = await exporting.export(path, listings, images, _query_in(asked), asked, most)
        return await attachment(request, path, _TYPES[kind], {"Works-Left-Out": str(done.apart)})


@routes.get(_FEEDBACK, allow_head=False)
@routes.post(_FEEDBACK)
@described(
    "One HTML file for each entrant",
    query=FeedbackExport,
    body=FeedbackExport,
    answers={200: [_ZIP]},
)
async def feedback(request: web.Request) -> web.StreamResponse:
    asked = await _asked(request, FeedbackExport)
    listings, images = request.app[LISTINGS], request.app[SERVICE].images
    with TemporaryDirectory(prefix="artjury-") as folder:
        path, query = Path(folder, "feedback.zip"), _query_in(asked)
        written = await exporting.feedback(Path(folder), listings, images, query, asked, asked.by)
        await asyncio.to_thread(pack, written, path)
        return await attachment(request, path, _ZIP, {"Works-Left-Out": str(len(written.left_out))})
