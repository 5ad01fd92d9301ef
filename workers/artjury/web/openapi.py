"""The OpenAPI document, made from the routes. Its schemas are those of the models that they use."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

Part = dict[str, Any]
Answer = type[BaseModel] | str | list[str]
"""A model, a description where there is no body, or the media types of a file."""
Handler = TypeVar("Handler", bound=Callable[..., Any])

_REFERENCE = "#/components/schemas/{model}"
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}


class Failure(BaseModel):
    """The cause."""

    error: str


@dataclass(frozen=True)
class _Operation:
    summary: str
    answers: Mapping[int, Answer]
    body: type[BaseModel] | None
    form: Mapping[str, str] | None
    query: type[BaseModel] | None


_OPERATIONS: dict[object, _Operation] = {}


def described(
    summary: str,
    *,
    answers: Mapping[int, Answer],
    body: type[BaseModel] | None = None,
    form: Mapping[str, str] | None = None,
    query: type[BaseModel] | None = None,
) -> Callable[[Handler], Handler]:
    """Puts a handler in the document. `form` says what each field beside `file` means."""

    def register(handler: Handler) -> Handler:
        _OPERATIONS[handler] = _Operation(summary, answers, body, form, query)
        return handler

    return register


def document(routes: Iterable[web.AbstractRoute]) -> Part:
    paths: dict[str, Part] = {}
    models: set[type[BaseModel]] = {Failure}
    for route in routes:
        if route.resource and route.method != "HEAD" and (one := _OPERATIONS.get(route.handler)):
            path = route.resource.canonical
            item = paths.setdefault(path, {"parameters": _in_path(path)})
            item[route.method.lower()] = _operation(route, one)
            models.update(m for m in (one.body, *one.answers.values()) if isinstance(m, type))
    schemas = _schemas(models)
    return {
        "openapi": "3.1.0",
        "info": {"title": "artjury", "version": version("artjury")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _schemas(models: Iterable[type[BaseModel]]) -> Part:
    _, found = models_json_schema([(one, "validation") for one in models], ref_template=_REFERENCE)
    return dict(found["$defs"])


def _operation(route: web.AbstractRoute, operation: _Operation) -> Part:
    """A handler whose query and body are one model takes it either way, by GET or by POST."""
    name, by_get = route.handler.__name__, route.method == "GET"
    either = operation.query is not None and operation.query is operation.body
    answers = {str(status): _answer(answer) for status, answer in operation.answers.items()}
    part: Part = {
        "operationId": f"{name}_by_post" if either and not by_get else name,
        "summary": operation.summary,
        "responses": answers | {"default": _answer(Failure)},
    }
    bodies = _json(operation.body) if operation.body else {}
    if operation.form is not None:
        fields = {name: _TEXT | {"description": text} for name, text in operation.form.items()}
        form = {"type": "object", "required": ["file"], "properties": {"file": _FILE, **fields}}
        bodies["multipart/form-data"] = {"schema": form}
    if bodies and not by_get:
        part["requestBody"] = {"required": True, "content": bodies}
    if operation.query and (by_get or not either):
        part["parameters"] = _in_query(operation.query)
    return part


def _answer(answer: Answer) -> Part:
    if isinstance(answer, str):
        return {"description": answer}
    if isinstance(answer, list):
        return {"description": "The file.", "content": {kind: {} for kind in answer}}
    return {"description": answer.__doc__ or "OK", "content": _json(answer)}


def _json(model: type[BaseModel]) -> Part:
    return {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}}}


def _in_path(path: str) -> list[Part]:
    names = re.findall(r"{(\w+)}", path)
    return [{"name": name, "in": "path", "required": True, "schema": _TEXT} for name in names]


def _in_query(model: type[BaseModel]) -> list[Part]:
    fields = model.model_json_schema(ref_template=_REFERENCE)["properties"]
    return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
