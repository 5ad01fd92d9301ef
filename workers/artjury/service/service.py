"""How the commands and the web app hand work to the stages."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from artjury.runtime.codec import encode
from artjury.runtime.embedded.transport import EmbeddedTransport
from artjury.runtime.stage_group import StageGroup
from artjury.runtime.transport import Transport
from artjury.settings.load import Settings
from artjury.sources.addresses import STORED, rendition_address
from artjury.stages.pipeline import STAGES, specs
from artjury.stages.resources import Resources
from artjury.storage.images import ImageStore
from artjury.storage.store import Store
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Announced, Deleted
from artjury_contracts.styles import Style
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, Upload

_PATIENCE = 2.0


class Service:
    """Every method may raise `ServiceDown`."""

    def __init__(self, resources: Resources, transport: Transport, stages: StageGroup) -> None:
        self.resources = resources
        self.transport = transport
        self.stages = stages

    @property
    def store(self) -> Store:
        return self.resources.store

    @property
    def images(self) -> ImageStore:
        return self.resources.images

    async def submit(self, uploads: Sequence[Upload]) -> list[Sending]:
        """Returns once they are durable. They show as pending even while `intake` is behind."""
        sendings = await self.transport.publish([encode(upload) for upload in uploads])
        announced = [
            Announced(id=upload.id, sending=sending, upload=upload)
            for upload, sending in zip(uploads, sendings, strict=True)
        ]
        await self.transport.publish([encode(message) for message in announced])
        return sendings

    async def keep(self, upload: Upload, file: Path) -> Upload:
        """Put a local file where every worker can get it. Returns the upload that names it."""
        try:
            with file.open("rb") as opened:
                self.resources.settings.intake.check_size(opened.seek(0, os.SEEK_END))
        except OSError as error:
            raise BadItem(f"the file cannot be opened: {error.strerror}") from None
        await self.images.mark()
        key = await self.images.put_original(upload.id, file)
        source = upload.source or upload.image
        return upload.model_copy(update={"image": STORED + key, "source": source})

    async def restyle(self, evaluation: Evaluation, style: Style | None) -> Sending:
        """Evaluate the same rendition again, under this style or the model's own choice."""
        if not evaluation.image:
            raise BadItem("it has no picture to evaluate again")
        aansps = evaluation.aansps
        upload = Upload(
            id=evaluation.id,
            image=rendition_address(evaluation.image),
            source=evaluation.source,
            style=style,
            category=aansps.category if aansps and aansps.category_chosen_by == "upload" else None,
            metadata=evaluation.metadata,
            tag=evaluation.tag,
        )
        [sending] = await self.submit([upload])
        return sending

    async def delete(self, evaluation: Evaluation) -> Sending:
        deleted = Deleted(id=evaluation.id, sending=evaluation.sending, image=evaluation.image)
        [sending] = await self.transport.publish([encode(deleted)])
        return sending

    async def recorded(self, id: str, sending: Sending) -> bool:
        """Wait a moment for the store to show this sending, so that a caller reads its write."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                while True:
                    entry = (await self.store.read([id])).get(id)
                    if entry and entry.record.sending >= sending:
                        return True
                    await asyncio.sleep(0.005)
        return False


@asynccontextmanager
async def open_service(settings: Settings, *, run_stages: bool = True) -> AsyncIterator[Service]:
    """The front of the fleet if Kafka is configured. If not, the stages run in this process."""
    async with Resources(settings) as resources, AsyncExitStack() as stack:
        transport: Transport
        if settings.kafka.bootstrap:
            from artjury.runtime.kafka.transport import open_kafka

            transport = await stack.enter_async_context(open_kafka(settings.kafka))
            run_stages = False
        else:
            transport = await stack.enter_async_context(embedded_queue(settings, durable=True))
        stages = StageGroup(specs(resources) if run_stages else [], settings.worker)
        async with stages.working(transport):
            yield Service(resources, transport, stages)


def embedded_queue(settings: Settings, *, durable: bool, **readers: Topic) -> EmbeddedTransport:
    readers |= {name: topic for name, (topic, _) in STAGES.items()}
    return EmbeddedTransport(settings.data_dir / "queue.sqlite", readers, durable=durable)
