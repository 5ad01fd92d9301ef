"""Answers that are not pages."""

import asyncio
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel


def as_json(body: BaseModel, status: int = 200) -> web.Response:
    return web.json_response(text=body.model_dump_json(), status=status)


async def attachment(
    request: web.Request, path: Path, content_type: str, headers: dict[str, str] | None = None
) -> web.StreamResponse:
    """Returns once all is sent, so that the caller may delete the file."""
    disposition = f'attachment; filename="{quote(path.name)}"'
    response = web.StreamResponse(
        headers={"Content-Type": content_type, "Content-Disposition": disposition} | (headers or {})
    )
    response.content_length = path.stat().st_size
    await response.prepare(request)
    with path.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, 2**20):
            await response.write(chunk)
    return response
