"""The HTTP API for marks."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from aiohttp import web
from pydantic import AllowInfNan, BaseModel, Field, Strict, ValidationError

from artjury.jury.scale import Scale
from artjury.service.mark_export import present_marks, write_marks, write_training_table
from artjury.service.mark_import import Imported, import_marks, import_table
from artjury.service.mark_tables import Written
from artjury.service.marks import ORGANISER, juror_key, read_marks, remove_marks
from artjury.storage.collections import read_collection
from artjury.web.forms import received
from artjury.web.openapi import described
from artjury.web.requests import COLLECTION, SERVICE, body_of, collection_name
from artjury.web.responses import as_json, attachment
from artjury_contracts.failures import BadItem, describe

_CSV = "text/csv; charset=utf-8"

routes = web.RouteTableDef()


class JurorMark(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    id: str = Field(description="The work's.")
    juror: str = ORGANISER
    mark: Annotated[float, Strict(), AllowInfNan(False)] | None = Field(
        description="Null abstains."
    )
    comment: str | None = None


class JurorMarks(BaseModel, extra="forbid"):
    marks: list[JurorMark]
    scale: Scale | None = Field(default=None, description="Unset, the collection's.")


class _Unchecked(BaseModel, extra="forbid"):
    marks: list[object]
    scale: Scale | None = None


class _TableOptions(BaseModel, extra="forbid"):
    low: float | None = None
    high: float | None = None
    juror: str = ORGANISER
    encoding: str | None = None
    file_column: str | None = None


class Whose(BaseModel, extra="forbid"):
    juror: str
    id: str | None = Field(default=None, description="Only of this work.")


@routes.post(COLLECTION + "/marks")
@described("Add or replace marks", body=JurorMarks, answers={200: Imported})
async def add_marks(request: web.Request) -> web.Response:
    body, written, problems = await body_of(request, _Unchecked), [], []
    for index, item in enumerate(body.marks):
        try:
            one = JurorMark.model_validate(item)
        except ValidationError as error:
            problems.append(f"marks[{index}]: {describe(error)}")
            continue
        comment = one.comment or ""
        written.append(Written(f"marks[{index}]", one.id, "", one.juror, one.mark, comment))
    store, name = request.app[SERVICE].store, collection_name(request)
    return as_json(await import_marks(store, name, written, body.scale, problems))


@routes.post(COLLECTION + "/marks/import")
@described(
    "Import a table of marks",
    form={
        "low": "The table's lowest mark. Unset, the collection's.",
        "high": "Its highest.",
        "juror": "Who gave the marks that name no juror.",
        "encoding": "Of a CSV file that is not UTF-8.",
        "file_column": "The column that names the pictures.",
    },
    answers={200: Imported},
)
async def import_marks_table(request: web.Request) -> web.Response:
    async with received(request) as form:
        options = _TableOptions.model_validate({k: v for k, v in form.fields.items() if v})
        low, high = options.low, options.high
        if (low is None) != (high is None):
            raise BadItem("give both `low` and `high`, or neither")
        imported = await import_table(
            request.app[SERVICE].store,
            collection_name(request),
            form.path,
            None if low is None or high is None else (low, high),
            **options.model_dump(exclude={"low", "high"}),
        )
    return as_json(imported)


@routes.get(COLLECTION + "/marks")
@described("Every juror's marks", answers={200: JurorMarks})
async def list_marks(request: web.Request) -> web.Response:
    store, name = request.app[SERVICE].store, collection_name(request)
    marks = [
        JurorMark(id=mark.work, juror=mark.juror, mark=mark.value, comment=mark.comment or None)
        for _, mark in await present_marks(store, name)
    ]
    return as_json(JurorMarks(marks=marks, scale=(await read_collection(store, name)).scale))


@routes.delete(COLLECTION + "/marks")
@described("Delete a juror's marks", query=Whose, answers={204: "They are gone."})
async def delete_marks(request: web.Request) -> web.Response:
    store, name = request.app[SERVICE].store, collection_name(request)
    whose = Whose.model_validate(dict(request.query))
    theirs = [
        mark
        for mark in await read_marks(store, name)
        if juror_key(mark.juror) == juror_key(whose.juror) and whose.id in (None, mark.work)
    ]
    await remove_marks(store, name, theirs)
    return web.Response(status=204)


@routes.get(COLLECTION + "/marks.csv", allow_head=False)
@described("Every juror's marks, as a table that can be imported", answers={200: [_CSV]})
async def export_marks(request: web.Request) -> web.StreamResponse:
    with TemporaryDirectory(prefix="artjury-") as folder:
        path = Path(folder, "marks.csv")
        await write_marks(request.app[SERVICE].store, collection_name(request), path)
        return await attachment(request, path, _CSV)


@routes.get(COLLECTION + "/marks.zip", allow_head=False)
@described("The jury's marks and the pictures, to train on", answers={200: ["application/zip"]})
async def export_training_table(request: web.Request) -> web.StreamResponse:
    service, name = request.app[SERVICE], collection_name(request)
    with TemporaryDirectory(prefix="artjury-") as folder:
        (inside := Path(folder, "marks")).mkdir()
        await write_training_table(service.juries, service.images, name, inside / "marks.csv")
        archive = await asyncio.to_thread(shutil.make_archive, str(inside), "zip", inside)
        return await attachment(request, Path(archive), "application/zip")
