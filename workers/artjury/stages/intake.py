"""Stage 1: fetch and check the picture, and store the one rendition that every model sees."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from artjury.runtime.stage import Outputs, Stage
from artjury.sources.addresses import rendition_at
from artjury.sources.decoding import Decoder
from artjury.sources.originals import Originals
from artjury.stages.resources import Resources
from artjury_contracts.evaluation import Image
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Announced, Ingested, Received
from artjury_contracts.upload import Upload


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Received]]:
    images = resources.images
    await images.mark()
    originals = Originals(resources.settings.intake, images)
    decoder = Decoder(resources.settings.data_dir / "decoding")

    async def ingest(upload: Upload) -> Image:
        if upload.problem:
            raise BadItem(upload.problem)
        if image := rendition_at(upload.image):
            return image
        async with originals.open(upload) as path:
            rendition = await decoder.render(upload, path)
        await images.put_rendition(rendition.image.sha256, rendition.jpeg)
        return rendition.image

    async def handle(message: Received) -> Outputs:
        id, sending, upload = message.id, message.sending, message.upload
        image = await ingest(upload)
        return [
            Announced(id=id, sending=sending, upload=upload, image=image),
            Ingested(
                id=id, sending=sending, image=image, style=upload.style, category=upload.category
            ),
        ]

    async with aclosing(originals):
        yield Stage(handle, slots=64, probe=images.mark)
