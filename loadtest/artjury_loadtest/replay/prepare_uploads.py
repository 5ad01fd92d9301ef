"""Readies the uploads before the clock starts, so that the sender does no other work."""

import asyncio
import os
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from PIL import Image

from artjury.pictures.formats import open_picture
from artjury.service.service import Service
from artjury.sources.addresses import STORED, rendition_address, rendition_at
from artjury.sources.originals import Originals
from artjury.sources.places import is_address
from artjury_contracts import evaluation
from artjury_contracts.failures import BadItem, TryFailed
from artjury_contracts.upload import Upload
from artjury_loadtest.replay.recording import TimedUpload

_CELLS = 12


def stamped(original: Path, copy: Path) -> None:
    """The same picture at the same size, with a patch of noise that survives shrinking."""
    with original.open("rb") as file, open_picture(file) as opened:
        try:
            picture = opened.convert("RGB")
            side = max(max(picture.size) // 10, _CELLS)
            noise = Image.frombytes("RGB", (_CELLS, _CELLS), os.urandom(3 * _CELLS**2))
            picture.paste(noise.resize((side, side), Image.Resampling.NEAREST))
            picture.save(copy, "JPEG", quality=85)
        except (OSError, ValueError) as error:
            raise BadItem(f"it cannot be made unique: {error}") from None


async def prepare_uploads(
    schedule: list[TimedUpload], service: Service, *, unique: bool, recorded: bool
) -> list[TimedUpload]:
    """Each gets a new id in a new collection, so that no real evaluation or rank changes.

    A path is this machine's, or in a recording is under the intake root.
    """
    run, waiting, done = f"replay-{uuid4().hex[:8]}", enumerate(schedule), list(schedule)
    originals = Originals(service.resources.settings.intake, service.images)

    async def keep(upload: Upload, file: Path, copy: Path) -> Upload:
        if unique:
            await asyncio.to_thread(stamped, file, copy)
        return await service.keep(upload, copy if unique else file)

    async def rendered(upload: Upload) -> evaluation.Image | None:
        """A stored original is erased once it has a rendition."""
        work = await service.work(upload.id) if upload.image.startswith(STORED) else None
        return work.shown.image if work and work.shown else None

    async def shared(old: Upload, new: Upload, copy: Path) -> Upload:
        if not (recorded or is_address(old.image)):
            return await keep(new, Path(old.image), copy)
        if not (unique or old.image.startswith(STORED)):
            return new
        if image := rendition_at(old.image) or await rendered(old):
            if not unique:  # Rendered a second time, it would miss the answer cache.
                return new.model_copy(update={"image": rendition_address(image)})
            copy.write_bytes(await service.images.rendition(image.sha256))
            return await keep(new, copy, copy)
        async with originals.open(old) as file:
            return await keep(new, file, copy)

    async def work(copy: Path) -> None:
        for number, timed in waiting:
            upload = timed.upload.model_copy(update={"id": f"{run}-{number}", "collection": run})
            try:
                upload = upload if upload.problem else await shared(timed.upload, upload, copy)
            except (BadItem, TryFailed, OSError) as error:
                upload = upload.model_copy(update={"problem": str(error)})
            done[number] = TimedUpload(at=timed.at, upload=upload)

    with TemporaryDirectory() as folder:
        async with aclosing(originals), asyncio.TaskGroup() as tasks:
            for number in range(os.cpu_count() or 1):
                tasks.create_task(work(Path(folder, str(number))))
    return done
