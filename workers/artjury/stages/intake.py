"""Stage 1: fetch and check the picture, and store the one rendition that every model sees."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from artjury.runtime.stage import Outputs, Stage
from artjury.sources.addresses import STORED, rendition_at
from artjury.sources.decoding import Decoder
from artjury.sources.originals import Originals
from artjury.stages.guide import Guide
from artjury.stages.resources import Resources
from artjury_contracts.evaluation import Image
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Announced, Received


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Received]]:
    images, store = resources.images, resources.store

    async def probe() -> None:
        await images.mark()
        await store.ping()

    await probe()
    guide = Guide(store)
    decoder = Decoder(resources.settings.data_dir / "decoding")
    originals = Originals(resources.settings.intake, images)

    async def picture(message: Received) -> tuple[Image, bytes | None]:
        """With its rendition, unless that is stored already."""
        upload = message.upload
        if upload.problem:
            raise BadItem(upload.problem)
        if image := rendition_at(upload.image):
            return image, None
        try:
            async with originals.open(upload) as path:
                rendition = await decoder.render(upload, path)
        except BadItem:
            if upload.image.startswith(STORED) and (image := await guide.known_image(message)):
                return image, None
            raise
        return rendition.image, rendition.jpeg

    async def handle(message: Received) -> Outputs:
        image, jpeg = await picture(message)
        ingested = await guide.ingested(message, image)
        if jpeg:
            await images.put_rendition(image.sha256, jpeg)
        announced = Announced(
            id=message.id, sending=message.sending, upload=message.upload, image=image
        )
        return [announced, ingested]

    async with aclosing(originals):
        yield Stage(handle, slots=64, probe=probe)
