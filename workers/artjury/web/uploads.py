"""The API's routes that add works: one upload, a picture or ZIP, and the entry spreadsheet."""

import json

from aiohttp import web
from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from artjury.runtime.codec import without_bom
from artjury.service.admission import DELETED
from artjury.service.dropped_files import Arrivals, add_file, upload_of_file
from artjury.service.entry_sheet import Applied, apply_entries
from artjury.sources.addresses import id_in
from artjury.sources.places import default_id
from artjury.web.forms import Form, received
from artjury.web.openapi import described
from artjury.web.requests import COLLECTION, SERVICE, collection_name, in_path
from artjury.web.responses import as_json
from artjury_contracts.upload import Id, Sending, Upload

_OBJECT = TypeAdapter(dict[str, JsonValue])
_FLAG = TypeAdapter(bool)
_RESTORE = {"restore_deleted": "`true` adds a file although its work was deleted."}
_CHOICES = ("id", "style", "category", "tag", "collection", "lane", "audience")
_FIELDS = dict.fromkeys(_CHOICES, "As in JSON.") | _RESTORE
_FIELDS["metadata"] = "A JSON object. Any other field is metadata too."

routes = web.RouteTableDef()


class Accepted(BaseModel):
    """It will survive a restart."""

    id: Id
    sending: Sending = Field(description="The evaluation has this, or a later one, once it shows.")


async def accepted(request: web.Request, id: str, sending: Sending) -> web.Response:
    await request.app[SERVICE].recorded(id, sending)
    response = as_json(Accepted(id=id, sending=sending), status=202)
    response.headers["Location"] = f"/api/evaluations/{in_path(id)}"
    return response


@routes.post("/api/evaluations")
@described("Evaluate a picture", body=Upload, form=_FIELDS, answers={202: Accepted})
async def submit(request: web.Request) -> web.Response:
    if request.content_type == "application/json":
        upload = _from_json(await request.read())
    elif request.content_type == "multipart/form-data":
        async with received(request) as form:
            upload = await _from_form(request, form)
    else:
        raise web.HTTPUnsupportedMediaType(text="Send multipart/form-data or application/json.")
    [sending] = await request.app[SERVICE].submit([upload])
    return await accepted(request, upload.id, sending)


def _from_json(body: bytes) -> Upload:
    fields = _OBJECT.validate_json(without_bom(body))
    upload = Upload.model_validate({"id": default_id(str(fields.get("image"))), **fields})
    if "id" in fields:
        return upload
    return upload.model_copy(update={"id": id_in(upload.collection, upload.id)})


async def _from_form(request: web.Request, form: Form) -> Upload:
    service, texts = request.app[SERVICE], dict(form.fields)
    revive = _FLAG.validate_python(texts.pop("restore_deleted", False))
    told_apart_by = json.dumps(texts, sort_keys=True)
    given = {name: text for name in _CHOICES if (text := texts.pop(name, ""))}
    metadata = _OBJECT.validate_json(texts.pop("metadata", "") or "{}")
    others = {name: text for name, text in texts.items() if text}
    upload = upload_of_file(
        form.name, form.digest, told_apart_by, **given, metadata=others | metadata
    )
    if "id" not in given:
        [(upload, state)] = await service.admit([upload], revive=revive)
        if state == "deleted":
            raise web.HTTPConflict(text=f"{DELETED}: send restore_deleted=true to add it again")
    return await service.keep(upload, form.path)


@routes.post(COLLECTION + "/files")
@described(
    "Add a picture or a ZIP, unless it is there already",
    form={"name": "The file's name with its folders, if not that of the part.", **_RESTORE},
    answers={202: Arrivals},
)
async def add(request: web.Request) -> web.Response:
    service, collection = request.app[SERVICE], collection_name(request)
    async with received(request) as form:
        revive = _FLAG.validate_python(form.fields.get("restore_deleted", False))
        name = form.fields.get("name") or form.name
        return as_json(await add_file(service, collection, form.path, name, revive=revive), 202)


@routes.post(COLLECTION + "/catalogue")
@described(
    "Give each work the row of a spreadsheet that names its file",
    form={"encoding": "Of a CSV file, if not UTF-8.", "file_column": "The one that names files."},
    answers={200: Applied},
)
async def describe_works(request: web.Request) -> web.Response:
    service, collection = request.app[SERVICE], collection_name(request)
    async with received(request) as form:
        encoding, column = (form.fields.get(name) or None for name in ("encoding", "file_column"))
        return as_json(await apply_entries(service, collection, form.path, encoding, column))
