"""Uploads that have a stored picture evaluated again, with all else as it was sent."""

from collections.abc import Collection

from artjury.sources.addresses import rendition_address
from artjury.storage.store import Store
from artjury.storage.work import Work
from artjury_contracts.upload import Lane, Upload


async def uploads_again(
    store: Store, ids: Collection[str], lane: Lane, keep_critique: bool
) -> list[Upload]:
    """Of the pictures that are shown. A work that has none, or is deleted, is left out."""
    uploads = (
        upload_again(work, work.shown.image.sha256, lane, keep_critique)
        for work in (await store.works(ids)).values()
        if work.shown and work.shown.image
    )
    return list(filter(None, uploads))


def upload_again(work: Work, sha256: str, lane: Lane, keep_critique: bool) -> Upload | None:
    """Without people's edits, which stay apart. `intake` applies a corrected style."""
    result = work.result_of(sha256)
    if not result or not result.image:
        return None
    style, aansps = result.style, result.aansps
    return Upload(
        id=result.id,
        image=rendition_address(result.image),
        source=result.source,
        collection=result.collection,
        lane=lane,
        audience=result.audience,
        style=style.label if style and style.chosen_by == "upload" else None,
        category=aansps.category if aansps and aansps.category_chosen_by == "upload" else None,
        metadata=result.metadata,
        tag=result.tag,
        digest=result.digest,
        keep_critique=keep_critique,
    )
