"""`artjury marks`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from artjury.cli.options import Flag
from artjury.display.captions import counted, title_of
from artjury.display.table import print_table
from artjury.display.terminal import printable
from artjury.sources.notices import say_on_stderr
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import DEFAULT_COLLECTION

if TYPE_CHECKING:
    from artjury.service.juries import Juries
    from artjury.stages.resources import Resources

app = App(name="marks", help="Learn a collection's own jury from its people's marks.")


@app.command(name="import")
async def import_file(
    file: Path,
    /,
    *,
    scale: Annotated[tuple[float, float] | None, Parameter(allow_leading_hyphen=True)] = None,
    collection: str = DEFAULT_COLLECTION,
    juror: str = "organiser",
    encoding: str | None = None,
    file_column: str | None = None,
) -> None:
    """Add a table of marks. Each bad row is named, and the others count.

    Parameters
    ----------
    file
        Has `file` or `id`, and either `mark` (with `juror` and `comment`, if you like) or a column
        for each juror.
    scale
        The table's lowest and highest mark. Unset, the collection's.
    collection
        Whose works they are.
    juror
        Who gave the marks that name no juror.
    encoding
        Of a CSV file that is not UTF-8, such as `cp1251`.
    file_column
        The column that names the pictures, if it is not found.
    """
    from artjury.service.mark_import import import_table

    async with _opened(collection) as (_, juries):
        imported = await import_table(
            juries.store, collection, file, scale,
            juror=juror, encoding=encoding, file_column=file_column,
        )  # fmt: skip
    for problem in imported.problems:
        say_on_stderr(problem)
    if not imported.marks:
        raise BadItem(imported.summary)
    print(printable(imported.summary))


@app.command(name="next")
async def suggest(
    *,
    count: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 10,
    collection: str = DEFAULT_COLLECTION,
) -> None:
    """Print the ids most worth marking next, one a line.

    Parameters
    ----------
    count
        How many. Small batches find the best works sooner, since each learns from the last.
    collection
        Whose works.
    """
    from artjury.service.marking import worth_marking

    async with _opened(collection) as (_, juries):
        ids = await worth_marking(juries, collection, count)
    for id in ids:
        print(printable(id))
    if not ids:
        print("No work is left to mark.", file=sys.stderr)


@app.command
async def report(*, collection: str = DEFAULT_COLLECTION, json: Flag = False) -> None:
    """Say how well the jury is predicted, and how far the jurors agree.

    Parameters
    ----------
    collection
        Whose jury.
    json
        Print the report as the HTTP API gives it.
    """
    async with _opened(collection) as (_, juries):
        found = await juries.report(collection)
        works = await juries.store.evaluations([work.id for work in found.differences])
    if json:
        print(found.model_dump_json())
        return
    print(*found.findings, sep="\n\n", end="\n\n")
    if len(found.jurors) > 1:
        rows = ((j.name, j.marks, j.harshness, j.range, j.agreement) for j in found.jurors)
        print_table(["Juror", "Marks", "Harshness", "Range", "Agreement"], rows)
    if found.differences:
        names = {id: f"{id} {title_of(work)[:40]}" for id, work in works.items()}
        print_table(
            ["Where jury and model differ most", "Jury's mark", "Predicted without it"],
            (
                (names.get(work.id, work.id), work.mark, work.predicted)
                for work in found.differences
            ),
        )


@app.command
async def export(
    file: Path, /, *, collection: str = DEFAULT_COLLECTION, by_juror: Flag = False
) -> None:
    """Write the jury's marks as a CSV file for `train aansps`, with the pictures beside it.

    Parameters
    ----------
    file
        Ends in `.csv`.
    collection
        Whose marks.
    by_juror
        Write each juror's own marks and comments instead, as `marks import` reads them.
    """
    from artjury.service.mark_export import write_marks, write_training_table

    if file.suffix.lower() != ".csv":
        raise BadItem(f"{file} must end in .csv")
    async with _opened(collection) as (resources, juries):
        try:
            if by_juror:
                count = await write_marks(juries.store, collection, file)
            else:
                count = await write_training_table(juries, resources.images, collection, file)
        except OSError as error:
            raise BadItem(f"{file} cannot be written: {error.strerror}") from None
    print(f"Wrote {counted(count, 'row')} to {file}", file=sys.stderr)


@asynccontextmanager
async def _opened(collection: str) -> AsyncIterator[tuple["Resources", "Juries"]]:
    from artjury.service.juries import Juries
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources
    from artjury.storage.browser import Browser
    from artjury.storage.listing import Query

    async with Resources(load_settings()) as resources:
        if not await resources.store.find(Query.model_construct(collection=collection, limit=1)):
            others = [
                one.name for one, works in await Browser(resources.store).collections() if works
            ]
            hint = f" Name one with --collection: {', '.join(others[:20])}" if others else ""
            raise BadItem(printable(f"The collection {collection} has no works.{hint}"))
        yield resources, Juries(resources.store)
