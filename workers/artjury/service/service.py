"""What a person can do, for the commands and the web app: add, edit, restore and delete."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from artjury.runtime.codec import encode
from artjury.runtime.embedded.transport import EmbeddedTransport
from artjury.runtime.stage_group import StageGroup
from artjury.runtime.transport import Transport
from artjury.service.admission import Admitted, admit
from artjury.service.interruption import withdraw_abandoned
from artjury.settings.load import Settings
from artjury.sources.addresses import STORED
from artjury.stages.again import upload_again
from artjury.stages.pipeline import STAGES, specs
from artjury.stages.resources import Resources
from artjury.storage.browser import Browser
from artjury.storage.collections import delete_collection, save_collection
from artjury.storage.edits import with_edit
from artjury.storage.images import ImageStore
from artjury.storage.listing import Query
from artjury.storage.revise import revise
from artjury.storage.store import Store
from artjury.storage.work import Work
from artjury_contracts.collection import Collection
from artjury_contracts.curation import Edit
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.messages import Announced, Deleted
from artjury_contracts.styles import Style
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, Upload

if TYPE_CHECKING:
    from artjury.service.juries import Juries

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

    @cached_property
    def browser(self) -> Browser:
        return Browser(self.store)

    @cached_property
    def juries(self) -> "Juries":
        from artjury.service.juries import Juries  # `evaluate` does without SciPy.

        return Juries(self.store)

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

    async def admit(self, uploads: Sequence[Upload], *, revive: bool = False) -> list[Admitted]:
        """For uploads with default ids, before they are kept or submitted."""
        return await admit(self.store, uploads, revive=revive)

    async def work(self, id: str) -> Work | None:
        work = (await self.store.works([id])).get(id)
        return work if work and work.shown else None

    async def edit(self, ids: Iterable[str], edit: Edit) -> list[Evaluation]:
        return await self.edit_each(dict.fromkeys(ids, edit))

    async def edit_each(self, edits: Mapping[str, Edit]) -> list[Evaluation]:
        """It shows at once, whatever the backlog. Ids that are not stored are left out."""

        def edited(work: Work) -> Work:
            try:
                return work.with_curation(with_edit(work.curation, edits[work.id]))
            except ValidationError as error:
                raise BadItem(f"{work.id}: {describe(error)}") from None

        return [work.shown for work in await revise(self.store, edits, edited) if work.shown]

    async def restyle(self, evaluation: Evaluation, style: Style | None) -> Sending:
        """Evaluate the same rendition again, under this style or the model's own choice."""
        if not evaluation.image and evaluation.status != "pending":
            raise BadItem("it has no picture to evaluate again")
        chosen = {"style": style or "model"}
        for work in await revise(
            self.store,
            [evaluation.id],
            lambda work: work.with_curation(work.curation.model_copy(update=chosen)),
        ):
            if work.shown and work.shown.image:
                return await self._send_again(work.id, work.shown.image.sha256, keep_critique=False)
        # The sending that is under way takes it up.
        return evaluation.sending

    async def replaced(self, id: str) -> list[Evaluation]:
        work = await self.work(id)
        return work.replaced if work else []

    async def restore(self, id: str, sha256: str) -> Sending:
        """A replaced picture comes back with its critique, its edits and its marks."""
        return await self._send_again(id, sha256, keep_critique=True)

    async def delete(self, evaluation: Evaluation) -> Sending:
        [sending] = await self.delete_all([evaluation])
        return sending

    async def delete_all(self, works: Sequence[Evaluation]) -> list[Sending]:
        deleted = [Deleted(id=work.id, sending=work.sending) for work in works]
        return await self.transport.publish(list(map(encode, deleted)))

    async def save_collection(self, collection: Collection) -> None:
        await save_collection(self.store, collection)

    async def delete_collection(self, name: str) -> None:
        if await self.store.find(Query(collection=name, limit=1)):
            raise BadItem(f"the collection {name} still has works: delete them first")
        await delete_collection(self.store, name)

    async def recorded(self, id: str, sending: Sending) -> bool:
        """Wait a moment for the store to show this sending, so that a caller reads its write."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                while True:
                    work = (await self.store.works([id])).get(id)
                    if work and work.latest >= sending and not work.dropped:
                        return True
                    await asyncio.sleep(0.005)
        return False

    async def _send_again(self, id: str, sha256: str, *, keep_critique: bool) -> Sending:
        work = await self.work(id)
        if not work or not (upload := upload_again(work, sha256, "live", keep_critique)):
            raise BadItem("the work no longer has that picture")
        [sending] = await self.submit([upload])
        return sending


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
            # A newer store is refused before anything beside it is touched.
            if not settings.mongo.uri:
                await resources.store.ping()
                await withdraw_abandoned(resources)
            transport = await stack.enter_async_context(embedded_queue(settings, durable=True))
        stages = StageGroup(specs(resources) if run_stages else [], settings.worker)
        async with stages.working(transport):
            yield Service(resources, transport, stages)


def embedded_queue(settings: Settings, *, durable: bool, **readers: Topic) -> EmbeddedTransport:
    readers |= {name: topic for name, (topic, _) in STAGES.items()}
    return EmbeddedTransport(settings.data_dir / "queue.sqlite", readers, durable=durable)
