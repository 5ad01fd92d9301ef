"""What `intake` needs of the store: what people decided, and a claim on the picture."""

import asyncio
from collections.abc import Sequence

from artjury.display.captions import texts_in
from artjury.runtime.batching import Batcher
from artjury.storage.collections import read_collections
from artjury.storage.edits import curated
from artjury.storage.store import Claim, Store
from artjury.storage.terms import column_key
from artjury.storage.work import Work
from artjury_contracts.collection import Collection
from artjury_contracts.curation import Curation
from artjury_contracts.evaluation import Evaluation, Image
from artjury_contracts.messages import Ingested, Readership, Received
from artjury_contracts.upload import Upload

_BATCH = 256
_MEDIUM = ("medium", "media", "materials", "material", "technique", "technik", "técnica")
_MAX_MEDIUM = 200


class Guide:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._batched = Batcher("intake", self._prepare, _BATCH)

    async def ingested(self, message: Received, image: Image) -> Ingested:
        """Call it before the rendition is written, so that no deletion of a twin erases it."""
        return await self._batched((message, image))

    async def known_image(self, message: Received) -> Image | None:
        """An original goes once its rendition is recorded, but its upload may come again."""
        work = (await self._store.works([message.id])).get(message.id)
        sending = work and work.sending(message.sending)
        return sending.image if sending else None

    async def _prepare(self, batch: Sequence[tuple[Received, Image]]) -> list[Ingested]:
        works, collections, _ = await asyncio.gather(
            self._store.works({one.id for one, _ in batch}),
            read_collections(self._store, {one.upload.collection for one, _ in batch}),
            self._store.put_claims({Claim(at.sha256, one.id, one.sending) for one, at in batch}),
        )
        return [
            _ingested(one, image, works.get(one.id), collections[one.upload.collection])
            for one, image in batch
        ]


def _ingested(
    message: Received, image: Image, work: Work | None, collection: Collection
) -> Ingested:
    upload = message.upload
    curation = _curation(work, image, upload.digest) if work else Curation()
    described = Evaluation(id=message.id, sending=message.sending, metadata=upload.metadata)
    return Ingested(
        id=message.id,
        sending=message.sending,
        image=image,
        style=None if curation.style == "model" else curation.style or upload.style,
        category=upload.category,
        medium=_medium_of(curated(described, curation) if curation.metadata else described),
        readership=readership_of(upload, collection),
        keep_critique=upload.keep_critique,
    )


def readership_of(upload: Upload, collection: Collection) -> Readership:
    return Readership(audience=upload.audience or collection.audience, language=collection.language)


def _curation(work: Work, image: Image, digest: str | None) -> Curation:
    if picture := work.pictures.get(image.sha256):
        return picture.curation
    shown = work.shown
    # A newer decoder may make another rendition of the same file.
    same = shown and (not shown.image or (digest and shown.digest == digest))
    return work.curation if same else Curation()


def _medium_of(described: Evaluation) -> str | None:
    columns = {column_key(column): value for column, value in described.metadata.items()}
    named = (", ".join(texts_in(columns[name])) for name in _MEDIUM if name in columns)
    return next(filter(None, named), "")[:_MAX_MEDIUM] or None
