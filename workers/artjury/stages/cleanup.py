"""What an outcome leaves to be erased, once it is stored. Each step bears repeating."""

from dataclasses import replace

from artjury.sources.addresses import STORED
from artjury.storage.images import ImageStore
from artjury.storage.reclaim import reclaim
from artjury.storage.revise import revise
from artjury.storage.store import Store
from artjury.storage.work import Work
from artjury_contracts.messages import Announced, Deleted, Failed, Outcome
from artjury_contracts.upload import sent_at


async def clean_up(store: Store, images: ImageStore, work: Work, outcome: Outcome) -> None:
    if isinstance(outcome, Deleted):
        await images.delete_originals(work.id, before=sent_at(outcome.sending))
    elif not isinstance(outcome, Failed):
        too_late = outcome.sending <= work.floor
        if isinstance(outcome, Announced) and (outcome.image or too_late):
            address = outcome.upload.image
            if address.startswith(STORED):
                await images.delete_original(work.id, address.removeprefix(STORED))
        if outcome.image and too_late:
            # Work that was under way at the deletion may have left a picture or an answer since.
            await reclaim(store, images, outcome.image.sha256)
    if work.dropped:
        await erase_dropped(store, images, work)


async def erase_dropped(store: Store, images: ImageStore, work: Work) -> None:
    for rendition in work.dropped:
        await store.forget(rendition, work.id)
        await reclaim(store, images, rendition)

    def erased(now: Work) -> Work:
        return replace(now, dropped=tuple(one for one in now.dropped if one not in work.dropped))

    await revise(store, [work.id], erased)
