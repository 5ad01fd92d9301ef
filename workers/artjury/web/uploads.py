"""From the body of a request to an upload. A file goes to disk as it arrives, never to memory."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import BadHttpMessage
from pydantic import JsonValue, TypeAdapter

from artjury.runtime.codec import without_bom
from artjury.settings.storage import IntakeSettings
from artjury.sources.places import default_id
from artjury.web.requests import SERVICE
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.upload import Upload

MAX_BODY = 2**20
"""Of JSON, and of the fields beside a file."""

_MAX_FIELDS = 100
_OBJECT = TypeAdapter(dict[str, JsonValue])


async def upload_of(request: web.Request) -> Upload:
    if request.content_type == "application/json":
        fields = _OBJECT.validate_json(without_bom(await request.read()))
        return Upload.model_validate({"id": default_id(str(fields.get("image"))), **fields})
    if request.content_type != "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text="Send multipart/form-data or application/json.")
    service = request.app[SERVICE]
    with TemporaryDirectory(prefix="artjury-") as folder:
        path = Path(folder, "original")
        try:
            texts, digest = await _read_form(request, path, service.resources.settings.intake)
        except (ValueError, RuntimeError, BadHttpMessage) as error:
            raise BadItem(f"the form cannot be read: {describe(error)}") from None
        return await service.keep(_described_by(texts, digest), path)


def _described_by(texts: dict[str, str], digest: str) -> Upload:
    """Only the very same form gets the same id, so a retry adds nothing and replaces no other."""
    name = texts.pop("file")
    default = default_id(f"{name}?{digest}{json.dumps(texts, sort_keys=True)}")
    given = {field: texts.pop(field, "") or None for field in ("id", "style", "category", "tag")}
    metadata = _OBJECT.validate_json(texts.pop("metadata", "") or "{}")
    others = {field: text for field, text in texts.items() if text}
    return Upload.model_validate(
        given | {"id": given["id"] or default, "image": name, "metadata": others | metadata}
    )


async def _read_form(
    request: web.Request, path: Path, limits: IntakeSettings
) -> tuple[dict[str, str], str]:
    """The fields, with the name of the file under `file`, and the hash of its content."""
    _check_size((request.content_length or 0) - MAX_BODY, limits)
    texts: dict[str, str] = {}
    digest = ""
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name:
            raise BadItem("each part of the form needs a name")
        if part.name in texts:
            raise BadItem(f"the field `{part.name}` comes twice: send one picture a request")
        if part.name == "file":
            texts["file"] = unquote(part.filename or "upload").encode(errors="replace").decode()
            digest = await _save(part, path, limits)
        elif part.filename:
            raise BadItem(f"the picture goes in the field `file`, not `{part.name}`")
        else:
            texts[part.name] = await part.text()
        if len(texts) > _MAX_FIELDS or sum(map(len, texts.values())) > MAX_BODY:
            raise BadItem(f"a form may have {_MAX_FIELDS} fields, of {MAX_BODY:,} bytes in all")
    if not digest:
        raise BadItem("the form has no field `file`")
    return texts, digest


async def _save(part: BodyPartReader, path: Path, limits: IntakeSettings) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as file:
        while not part.at_eof():
            chunk = await part.read_chunk(2**18)
            _check_size(file.tell() + len(chunk), limits)
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


def _check_size(size: int, limits: IntakeSettings) -> None:
    try:
        limits.check_size(size)
    except BadItem as error:
        raise web.HTTPRequestEntityTooLarge(limits.max_bytes, text=str(error)) from None
