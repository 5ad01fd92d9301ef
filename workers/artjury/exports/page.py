"""One HTML file that holds its own pictures, and the templates that the gallery shares with it."""

from base64 import b64encode
from collections.abc import AsyncIterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from artjury.display import captions
from artjury.exports.thumbnails import thumbnail
from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation

TEMPLATES = Environment(
    loader=PackageLoader("artjury.exports"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    title_of=captions.title_of,
    artist_of=captions.artist_of,
    file_name=captions.file_name,
    texts_in=captions.texts_in,
)

_PICTURE = (560, 560)


async def write_html(path: Path, works: AsyncIterable[Evaluation], images: ImageStore) -> None:
    page: Any = TEMPLATES.get_template("export.html").module
    with path.open("w", encoding="utf-8") as file:
        file.write(page.opening())
        async for work in works:
            jpeg = await thumbnail(work, images, _PICTURE)
            picture = jpeg and f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
            file.write(page.entry(work, picture))
        file.write(page.closing())
