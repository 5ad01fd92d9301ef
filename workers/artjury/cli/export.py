"""`artjury export`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from artjury.cli.selecting import EVERY_WORK, THE_LEAST, Selection, Shown
from artjury.display.captions import counted
from artjury.storage.listing import Sort


async def export(
    file: Path,
    /,
    *,
    sort: Sort = "oldest",
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    selection: Selection = EVERY_WORK,
    shown: Shown = THE_LEAST,
) -> None:
    """Write stored evaluations to a file.

    Parameters
    ----------
    file
        Ends in `.csv`, `.xlsx` (with thumbnails), `.jsonl` or `.html` (one file to send on).
    sort
        Scores and marks put the highest first.
    top
        Only the first so many. With a score or mark to sort by, that is a shortlist.
    """
    from artjury.service import exporting
    from artjury.service.listings import Listings
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources

    query = selection.query(sort)
    async with Resources(load_settings()) as resources:
        listings, images = Listings.of(resources.store), resources.images
        works, apart = await exporting.export(file, listings, images, query, shown.choices(), top)
    print(f"Wrote {counted(works, 'evaluation')} to {file}", file=sys.stderr)
    if apart:
        print(f"Left out as ineligible, blank or no artwork: {apart}", file=sys.stderr)
