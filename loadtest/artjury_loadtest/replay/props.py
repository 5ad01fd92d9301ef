"""Readies the uploads before the clock starts, so that the sender does no other work."""

import asyncio
import os
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from PIL import Image

from artjury.failures import BadItem, TryFailed
from artjury.jury.desk import Desk
from artjury.pictures.formats import open_picture
from artjury.sources.places import is_address
from artjury.storage.addresses import STORED, rendition_at
from artjury.storage.originals import Originals
from artjury_contracts.upload import Upload
from artjury_loadtest.replay.recording import Cue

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


async def ready(cues: list[Cue], desk: Desk, *, unique: bool, recorded: bool) -> list[Cue]:
    """Each gets a new id, so that no real evaluation is replaced.

    A path is this machine's, or in a recording is under the intake root.
    """
    run, waiting, done = uuid4().hex[:8], enumerate(cues), list(cues)
    originals = Originals(desk.resources.settings.intake, desk.images)

    async def keep(upload: Upload, file: Path, copy: Path) -> Upload:
        if unique:
            await asyncio.to_thread(stamped, file, copy)
        return await desk.keep(upload, copy if unique else file)

    async def shared(old: Upload, new: Upload, copy: Path) -> Upload:
        if not (recorded or is_address(old.image)):
            return await keep(new, Path(old.image), copy)
        if not (unique or old.image.startswith(STORED)):
            return new
        if image := rendition_at(old.image):
            copy.write_bytes(await desk.images.rendition(image.sha256))
            return await keep(new, copy, copy)
        async with originals.open(old) as file:
            return await keep(new, file, copy)

    async def work(copy: Path) -> None:
        for number, cue in waiting:
            upload = cue.upload.model_copy(update={"id": f"replay-{run}-{number}"})
            try:
                upload = upload if upload.problem else await shared(cue.upload, upload, copy)
            except (BadItem, TryFailed, OSError) as error:
                upload = upload.model_copy(update={"problem": str(error)})
            done[number] = Cue(at=cue.at, upload=upload)

    with TemporaryDirectory() as folder:
        async with aclosing(originals), asyncio.TaskGroup() as tasks:
            for number in range(os.cpu_count() or 1):
                tasks.create_task(work(Path(folder, str(number))))
    return done
