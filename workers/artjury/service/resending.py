"""Uploads that bring stored works up to date."""

from collections.abc import Collection

from artjury.stages.again import upload_again
from artjury.storage.store import Store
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
