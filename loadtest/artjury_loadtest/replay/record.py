"""`artjury-loadtest record`."""

import asyncio
import sys
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from artjury.runtime.codec import Malformed, decode
from artjury.runtime.logs import configure_logs
from artjury.runtime.transport import Record
from artjury.settings.load import load_settings
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_contracts.messages import Received
from artjury_contracts.topics import Topic
from artjury_contracts.upload import EARLIEST, Upload
from artjury_loadtest.replay.recording import ENDING, TimedUpload, write_recording
from artjury_loadtest.replay.tap import open_tap

Seconds = Parameter(validator=Number(gte=0))


async def record(
    file: Path,
    /,
    *,
    last: Annotated[float | None, Seconds] = None,
    wait: Annotated[float, Seconds] = 0,
) -> None:
    """Save the stream of uploads from Kafka, with its timing. The workers notice nothing.

    Parameters
    ----------
    file
        Where to write it, ending in `.jsonl`.
    last
        Go back so many seconds. Unset, as far as the topic does.
    wait
        Also take what arrives in so many seconds from now.
    """
    if file.suffix.lower() != ENDING or not file.parent.is_dir():
        raise Misconfigured(f"{file} must end in {ENDING}, and be in a folder that exists.")
    settings = load_settings()
    configure_logs(settings.log_format)
    since = 0 if last is None else time.time() - last
    async with open_tap(settings.kafka, Topic.UPLOADS, since) as tap:
        await asyncio.sleep(wait)
        records = [(seen.time, _upload(seen.value)) async for seen in tap.until_now()]
    uploads = sorted(((at, upload) for at, upload in records if upload), key=lambda each: each[0])
    if not uploads:
        raise BadItem("There were no uploads in that time.")
    schedule = [
        TimedUpload(at=round(at - uploads[0][0], 3), upload=upload) for at, upload in uploads
    ]
    try:
        write_recording(file, schedule)
    except OSError as error:
        raise Misconfigured(f"{file} cannot be written: {error.strerror}") from None
    print(f"Saved {len(schedule)} uploads over {schedule[-1].at:g} s to {file}.", file=sys.stderr)
    if malformed := len(records) - len(uploads):
        print(f"Left out {malformed} malformed record(s).", file=sys.stderr)


def _upload(value: bytes) -> Upload | None:
    try:
        message = decode(Topic.UPLOADS, Record(value, EARLIEST, None))
    except Malformed:
        return None
    assert isinstance(message, Received)
    return message.upload
