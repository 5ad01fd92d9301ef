"""Erasing a picture, unless a work uses it or a sending in a queue awaits it."""

from contextlib import suppress

from artjury.storage.images import ImageStore
from artjury.storage.listing import picture_term
from artjury.storage.store import Store
from artjury_contracts.failures import BadItem


async def reclaim(store: Store, images: ImageStore, rendition: str) -> None:
    if await _needed(store, rendition):
        return
    jpeg = None
    with suppress(BadItem):
        jpeg = await images.rendition(rendition)
    await images.delete_rendition(rendition)
    # `intake` claims a picture before it writes it. So a claim that the first look missed either
    # shows now, or is followed by a write that comes after this deletion.
    if not await _needed(store, rendition):
        await store.forget(rendition)
    elif jpeg:
        await images.put_rendition(rendition, jpeg)


async def _needed(store: Store, rendition: str) -> bool:
    if await store.has_term(picture_term(rendition)):
        return True
    claims = await store.claims(rendition)
    works = await store.works({claim.id for claim in claims})
    ended = [one for one in claims if one.id in works and one.sending <= works[one.id].floor]
    if ended:
        await store.delete_claims(ended)
    return len(ended) < len(claims)
