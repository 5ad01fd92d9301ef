"""`artjury submit`."""

import asyncio
from pathlib import Path

from artjury.cli.adding import DEFAULTS, Adding
from artjury.cli.options import Flag
from artjury.sources.notices import say_on_stderr
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Upload

_PAGE = 32


async def submit(
    source: str, /, *more: str, backfill: Flag = False, adding: Adding = DEFAULTS
) -> int:
    """Publish uploads to Kafka, and print each id. Exit status 1 if any is bound to fail.

    Parameters
    ----------
    source
        A file, a folder, a URL, or a catalogue. Local files are copied to the image store.
    more
        More sources.
    backfill
        Use the slow lane, which takes only what live uploads leave.
    """
    from artjury.cli.dry_run import print_estimate
    from artjury.runtime.kafka.cluster import connection
    from artjury.runtime.logs import configure_logs
    from artjury.service.service import open_service
    from artjury.settings.load import load_settings
    from artjury.sources.places import is_address
    from artjury.stages.resources import Resources

    settings = load_settings()
    connection(settings.kafka)
    configure_logs(settings.log_format)
    uploads = adding.gather([source, *more], "backfill" if backfill else "live")
    async with Resources(settings) as resources:
        # A sender may have no access to the database, and then knows nothing of stored works.
        if settings.mongo.uri:
            uploads = await adding.admit(resources.store, uploads)
        if adding.dry_run:
            await print_estimate(resources, uploads)
            return 0
    failed = False
    async with open_service(settings) as service:

        async def shared(upload: Upload) -> Upload:
            if upload.problem or is_address(upload.image):
                return upload
            try:
                return await service.keep(upload, Path(upload.image))
            except BadItem as error:
                return upload.model_copy(update={"problem": str(error)})

        for start in range(0, len(uploads), _PAGE):
            page = await asyncio.gather(*map(shared, uploads[start : start + _PAGE]))
            await service.submit(page)
            for upload in page:
                print(upload.id)
                if upload.problem:
                    say_on_stderr(f"{upload.source or upload.image}: {upload.problem}")
                    failed = True
    return int(failed)
