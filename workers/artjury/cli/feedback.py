"""`artjury feedback`."""

from pathlib import Path

from artjury.cli.selecting import EVERY_WORK, THE_LEAST, Selection, Shown
from artjury.display.captions import counted
from artjury.sources.notices import say_on_stderr


async def feedback(
    folder: Path,
    /,
    *,
    by: str = "artist",
    selection: Selection = EVERY_WORK,
    shown: Shown = THE_LEAST,
) -> None:
    """Write one HTML file for each entrant, with a work to an A4 page.

    Parameters
    ----------
    folder
        It is made if need be. A file of the same name in it is replaced.
    by
        The column that tells entrants apart. Each file is named after its value.
    """
    from artjury.service import exporting
    from artjury.service.listings import Listings
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources

    query = selection.query("oldest")
    async with Resources(load_settings()) as resources:
        listings, images = Listings.of(resources.store), resources.images
        written = await exporting.feedback(folder, listings, images, query, shown.choices(), by)
    for line in written.left_out:
        say_on_stderr(f"Left out {line}")
    files, works = counted(len(written.files), "file"), counted(written.works, "work")
    say_on_stderr(f"Wrote {files} with {works} to {folder}")
