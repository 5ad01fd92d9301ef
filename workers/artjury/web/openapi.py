"""The OpenAPI document. Its schemas are those of the models that the routes use."""

from functools import cache
from importlib.metadata import version
from typing import Any

from aiohttp import web
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from artjury.storage.browsing import Page
from artjury.storage.listing import Query
from artjury.web.api import EXPORT_TYPES, Accepted, Correction
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import Upload

Part = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_TEXT = {"type": "string"}
_ERROR = {"type": "object", "properties": {"error": _TEXT}, "required": ["error"]}
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {"type": "string", "format": "binary"},
        **dict.fromkeys(["id", "style", "category", "tag"], _TEXT),
        "metadata": {"type": "string", "description": "A JSON object."},
    },
    "additionalProperties": {"type": "string", "description": "Kept as metadata."},
}


def _json(model: type) -> Part:
    return {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}}}


def _in_path(name: str, schema: Part = _TEXT) -> Part:
    return {"name": name, "in": "path", "required": True, "schema": schema}


def _operation(name: str, summary: str, answers: Part, body: Part | None = None) -> Part:
    failure = {"description": "The cause.", "content": {"application/json": {"schema": _ERROR}}}
    operation = {
        "operationId": name,
        "summary": summary,
        "responses": answers | {"default": failure},
    }
    return operation | ({"requestBody": {"required": True, "content": body}} if body else {})


def _ok(content: Part) -> Part:
    return {"200": {"description": "OK", "content": content}}


def _paths(filters: list[Part]) -> Part:
    accepted = {"202": {"description": "It will survive a restart.", "content": _json(Accepted)}}
    deleted = {"204": {"description": "Deleted."}, "202": {"description": "It will be deleted."}}
    bodies = _json(Upload) | {"multipart/form-data": {"schema": _FORM}}
    files = _ok({kind: {} for kind in EXPORT_TYPES.values()})
    return {
        "/api/evaluations": {
            "post": _operation("submit", "Evaluate a picture", accepted, bodies),
            "get": _operation("find", "List a page", _ok(_json(Page))) | {"parameters": filters},
        },
        "/api/evaluations/{id}": {
            "parameters": [_in_path("id")],
            "get": _operation("read", "One evaluation", _ok(_json(Evaluation))),
            "patch": _operation("correct", "Evaluate it again", accepted, _json(Correction)),
            "delete": _operation("delete", "Delete it, its picture and its answers", deleted),
        },
        "/api/renditions/{sha256}.jpg": {
            "parameters": [_in_path("sha256")],
            "get": _operation("rendition", "The picture as scored", _ok({"image/jpeg": {}})),
        },
        "/api/export.{format}": {
            "parameters": [_in_path("format", {"enum": list(EXPORT_TYPES)}), *filters],
            "get": _operation("export", "All that match, unless `limit` is given", files),
        },
    }


@cache
def document() -> Part:
    models: list[type[BaseModel]] = [Accepted, Correction, Evaluation, Page, Query, Upload]
    _, found = models_json_schema([(one, "validation") for one in models], ref_template=_REFERENCE)
    filters = found["$defs"].pop("Query")["properties"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "artjury", "version": version("artjury")},
        "paths": _paths([{"name": n, "in": "query", "schema": s} for n, s in filters.items()]),
        "security": [{}, {"token": []}],
        "components": {
            "schemas": found["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


async def serve_document(request: web.Request) -> web.Response:
    return web.json_response(document())
