"""`artjury evaluate`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from artjury.cli.adding import DEFAULTS, Adding
from artjury.cli.options import Flag
from artjury.settings.lvlm import ProviderName
from artjury_contracts.upload import Upload

if TYPE_CHECKING:
    from artjury.settings.load import Settings


async def evaluate(
    source: str,
    /,
    *more: str,
    lvlm: ProviderName | None = None,
    model: str | None = None,
    json: Flag = False,
    out: Path | None = None,
    adding: Adding = DEFAULTS,
) -> int:
    """Evaluate pictures on this machine, with no servers. Exit status 1 if any failed.

    Parameters
    ----------
    source
        A file, a folder, a ZIP, a URL, or a catalogue in CSV, XLSX, XLS or ODS.
    more
        More sources.
    lvlm
        Who writes the critique. With `local` and `none`, no picture leaves this machine.
    model
        The LVLM's name or folder.
    json
        Print one evaluation a line, in input order.
    out
        Also write the results to this .csv, .xlsx, .jsonl or .html file.
    """
    from artjury.cli.progress import Display
    from artjury.runtime.logs import configure_logs
    from artjury.service.batch_run import evaluate_all
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources

    settings = load_settings(lvlm={"provider": lvlm, "model": model})
    if out:
        from artjury.exports.write import check_export, write_export
        from artjury.service.listings import Listings

        check_export(out, [source, *more])
    uploads = adding.gather([source, *more])
    configure_logs("text", logging.ERROR)
    async with Resources(_on_this_machine(settings, [source, *more], uploads)) as resources:
        uploads = await adding.admit(resources.store, uploads)
        if adding.dry_run:
            from artjury.cli.dry_run import print_estimate

            await print_estimate(resources, uploads)
            return 0
        with Display(len(uploads), as_json=json) as display:
            await evaluate_all(resources, uploads, display.add)
        if out:
            works = Listings.of(resources.store).completed(display.evaluations)
            await write_export(out, works, resources.images)
    display.conclude()
    return int(any(evaluation.status == "failed" for evaluation in display.evaluations))


def _on_this_machine(
    settings: "Settings", typed: Sequence[str], uploads: Sequence[Upload]
) -> "Settings":
    """The user may name any file of theirs. A private host must be typed, not just catalogued."""
    intake = {
        "root": Path("/"),
        "hosts": settings.intake.hosts + tuple(_hosts(typed, "http", "https")),
        "buckets": tuple(set(_hosts([upload.image for upload in uploads], "s3"))),
    }
    widened = settings.intake.model_copy(update=intake)
    return settings.without_servers().model_copy(update={"intake": widened})


def _hosts(addresses: Sequence[str], *schemes: str) -> Iterator[str]:
    for address in addresses:
        # `intake` fails an address that cannot be read, alone and with the cause.
        with suppress(ValueError):
            if (url := urlsplit(address)).scheme in schemes and url.hostname:
                yield url.hostname
