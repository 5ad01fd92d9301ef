"""From the body of a request to an upload."""

import json

from aiohttp import web
from pydantic import JsonValue, TypeAdapter

from artjury.runtime.codec import without_bom
from artjury.sources.places import default_id
from artjury.web.forms import received
from artjury.web.requests import SERVICE
from artjury_contracts.upload import Upload

_OBJECT = TypeAdapter(dict[str, JsonValue])


async def upload_of(request: web.Request) -> Upload:
    if request.content_type == "application/json":
        fields = _OBJECT.validate_json(without_bom(await request.read()))
        return Upload.model_validate({"id": default_id(str(fields.get("image"))), **fields})
    if request.content_type != "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text="Send multipart/form-data or application/json.")
    async with received(request) as form:
        upload = _described_by(form.fields | {"file": form.name}, form.digest)
        return await request.app[SERVICE].keep(upload, form.path)


def _described_by(texts: dict[str, str], digest: str) -> Upload:
    """Only the very same form gets the same id, so a retry adds nothing and replaces no other."""
    name = texts.pop("file")
    default = default_id(f"{name}?{digest}{json.dumps(texts, sort_keys=True)}")
    given = {field: texts.pop(field, "") or None for field in ("id", "style", "category", "tag")}
    given |= {f: text for f in ("collection", "lane", "audience") if (text := texts.pop(f, ""))}
    metadata = _OBJECT.validate_json(texts.pop("metadata", "") or "{}")
    others = {field: text for field, text in texts.items() if text}
    return Upload.model_validate(
        given | {"id": given["id"] or default, "image": name, "metadata": others | metadata}
    )
