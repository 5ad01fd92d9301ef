"""`artjury export`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from artjury.cli.options import StyleOption
from artjury.storage.listing import Query, Sort
from artjury_contracts.evaluation import Status


async def export(
    file: Path,
    /,
    *,
    style: Annotated[StyleOption, Parameter(help="Only works of this style.")] = None,
    status: Status | None = None,
    search: str = "",
    sort: Sort = "oldest",
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
) -> None:
    """Write stored evaluations to a file.

    Parameters
    ----------
    file
        Ends in `.csv`, `.xlsx` (with thumbnails), `.jsonl` or `.html` (one file to send on).
    status
        Only works with this status.
    search
        Only works whose metadata or file name has words that begin with these.
    sort
        The two scores put the highest first.
    top
        Only the first so many. With `--sort aansps`, that is a shortlist.
    """
    from artjury.exports.write import write_export
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources
    from artjury.storage.browsing import every

    query = Query(style=style, status=status, search=search[:200], sort=sort)
    async with Resources(load_settings()) as resources:
        count = await write_export(file, every(resources.store, query, top), resources.images)
    print(f"Wrote {count} evaluation{'s' * (count != 1)} to {file}", file=sys.stderr)
