"""Small copies of renditions."""

import asyncio
import io
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress

from PIL import Image

from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem

Box = tuple[int, int]
Copies = dict[Box, bytes]

_AHEAD = 16


def shrunk(jpeg: bytes, box: Box) -> bytes:
    picture = Image.open(io.BytesIO(jpeg))
    picture.thumbnail(box, reducing_gap=1)
    picture.save(buffer := io.BytesIO(), "JPEG", quality=80)
    return buffer.getvalue()


async def with_copies(
    works: AsyncIterable[Evaluation], images: ImageStore, *boxes: Box
) -> AsyncIterator[tuple[Evaluation, Copies]]:
    """In order, several being made at once. A work whose picture is missing or deleted has none."""
    ahead: deque[asyncio.Task[tuple[Evaluation, Copies]]] = deque()

    async def copied(work: Evaluation) -> tuple[Evaluation, Copies]:
        if work.image:
            with suppress(BadItem):
                jpeg = await images.rendition(work.image.sha256)
                return work, await asyncio.to_thread(lambda: {b: shrunk(jpeg, b) for b in boxes})
        return work, {}

    try:
        async for work in works:
            ahead.append(asyncio.create_task(copied(work)))
            if len(ahead) == _AHEAD:
                yield await ahead.popleft()
        while ahead:
            yield await ahead.popleft()
    finally:
        for task in ahead:
            task.cancel()
        await asyncio.gather(*ahead, return_exceptions=True)
