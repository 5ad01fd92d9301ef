"""Small copies of renditions."""

import asyncio
import io

from PIL import Image

from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem


def shrunk(jpeg: bytes, box: tuple[int, int]) -> bytes:
    picture = Image.open(io.BytesIO(jpeg))
    picture.thumbnail(box, reducing_gap=1)
    picture.save(buffer := io.BytesIO(), "JPEG", quality=80)
    return buffer.getvalue()


async def thumbnail(work: Evaluation, images: ImageStore, box: tuple[int, int]) -> bytes | None:
    """None if the work has no picture, or has been deleted since it was listed."""
    if work.image is None:
        return None
    try:
        return await asyncio.to_thread(shrunk, await images.rendition(work.image.sha256), box)
    except BadItem:
        return None
