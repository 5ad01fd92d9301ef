"""A form with one file. The file goes to disk as it arrives, never to memory."""

import hashlib
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import unquote

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import BadHttpMessage

from artjury.display.captions import last_part
from artjury.settings.storage import IntakeSettings
from artjury.web.requests import SERVICE
from artjury_contracts.failures import BadItem, describe

MAX_BODY = 2**20
"""Of JSON, and of the fields beside a file."""

_MAX_FIELDS = 100
_WHOLLY_ESCAPED = re.compile(r"([\w.~-]|%[0-9A-F]{2})+", re.ASCII)


class Form(NamedTuple):
    path: Path
    """In a temporary folder, under the file's own name if the disk takes that."""
    name: str
    digest: str
    fields: dict[str, str]


@asynccontextmanager
async def received(request: web.Request) -> AsyncIterator[Form]:
    if request.content_type != "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text="Send multipart/form-data.")
    limits = request.app[SERVICE].resources.settings.intake
    with TemporaryDirectory(prefix="artjury-") as folder:
        try:
            form = await _read(request, Path(folder, "received"), limits)
        except (ValueError, RuntimeError, BadHttpMessage) as error:
            raise BadItem(f"the form cannot be read: {describe(error)}") from None
        yield form


async def _read(request: web.Request, path: Path, limits: IntakeSettings) -> Form:
    _check_size((request.content_length or 0) - MAX_BODY, limits)
    texts: dict[str, str] = {}
    digest = ""
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name:
            raise BadItem("each part of the form needs a name")
        if part.name in texts:
            raise BadItem(f"the field `{part.name}` comes twice: send one picture a request")
        if part.name == "file":
            texts["file"] = _unescaped(part.filename or "upload")
            digest = await _save(part, path, limits)
        elif part.filename:
            raise BadItem(f"the picture goes in the field `file`, not `{part.name}`")
        else:
            texts[part.name] = await part.text()
        if len(texts) > _MAX_FIELDS or sum(map(len, texts.values())) > MAX_BODY:
            raise BadItem(f"a form may have {_MAX_FIELDS} fields, of {MAX_BODY:,} bytes in all")
    if not digest:
        raise BadItem("the form has no field `file`")
    name = texts.pop("file")
    with suppress(OSError, ValueError):
        path = path.rename(path.with_name(last_part(name)))
    return Form(path, name, digest, texts)


def _unescaped(name: str) -> str:
    """Browsers and curl escape only quotation marks, and aiohttp's client escapes everything."""
    if _WHOLLY_ESCAPED.fullmatch(name) and "\ufffd" not in (decoded := unquote(name)):
        return decoded
    return name.replace("%22", '"').encode(errors="replace").decode()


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
