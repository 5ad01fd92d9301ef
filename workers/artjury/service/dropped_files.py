"""Adds a picture or a ZIP that came without a path, and says what became of every file."""

import asyncio
import hashlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, Field

from artjury.service.admission import DELETED
from artjury.service.entry_sheet import apply_entries
from artjury.service.service import Service
from artjury.sources.addresses import id_in
from artjury.sources.archives import is_archive, unpack
from artjury.sources.catalogue import is_catalogue
from artjury.sources.folders import is_hidden, is_meant_as_picture
from artjury.sources.gather import why_left_out
from artjury.sources.places import default_id
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Id, Upload


class Added(BaseModel):
    name: str
    state: Literal["added", "repeat", "deleted", "hidden", "left_out"] = Field(
        description="Only `added` is evaluated, which may still fail."
    )
    id: Id | None = None
    cause: str | None = None


class Arrivals(BaseModel):
    """What became of the file, or of each file in the ZIP."""

    files: list[Added]
    notices: list[str] = Field(description="Of a ZIP's spreadsheets, and what was not unpacked.")


def upload_of_file(name: str, digest: str, told_apart_by: str = "{}", **fields: Any) -> Upload:
    """Only the same name and content give the same id, so a retry replaces no other work."""
    default = default_id(f"{name}?{digest}{told_apart_by}")
    upload = Upload.model_validate({"id": default, "image": name, **fields})
    if "id" in fields:
        return upload
    return upload.model_copy(update={"id": id_in(upload.collection, default), "digest": digest})


async def add_file(
    service: Service, collection: str, file: Path, name: str, *, revive: bool
) -> Arrivals:
    """`name` may have folders. Raises `BadItem` for a ZIP that cannot be unpacked."""
    if not is_archive(file):
        return Arrivals(files=await _add_all(service, collection, {name: file}, revive), notices=[])
    notices: list[str] = []
    with TemporaryDirectory(prefix="artjury-") as folder:
        paths = await asyncio.to_thread(unpack, file, Path(folder), notices.append)
        inside = {
            f"{name}/{path.relative_to(folder).as_posix()}": path
            for path in paths
            if not is_catalogue(path.name)
        }
        added = await _add_all(service, collection, inside, revive)
        for table in (path for path in paths if is_catalogue(path.name)):
            try:
                applied = await apply_entries(service, collection, table, None, None)
                notices += [applied.summary, *applied.problems]
            except BadItem as error:
                notices.append(f"{error}. It was left out: unpack it, and add it by itself.")
    if not added and not notices:
        raise BadItem("the ZIP holds no files")
    return Arrivals(files=added, notices=notices)


async def _add_all(
    service: Service, collection: str, files: dict[str, Path], revive: bool
) -> list[Added]:
    report: list[Added] = []
    pictures: dict[str, Upload] = {}
    for name, file in files.items():
        if refusal := _refusal(name, file):
            report.append(refusal)
        else:
            pictures[name] = await asyncio.to_thread(_upload, collection, name, file)
    due: dict[str, Upload] = {}
    admitted = await service.admit(list(pictures.values()), revive=revive)
    for name, (upload, state) in zip(pictures, admitted, strict=True):
        if state == "deleted":
            report.append(Added(name=name, state="deleted", cause=DELETED))
        elif state == "known" or upload.id in due:
            cause = "the same file is already in this collection"
            report.append(Added(name=name, state="repeat", id=upload.id, cause=cause))
        else:
            try:
                due[upload.id] = await service.keep(upload, files[name])
                report.append(Added(name=name, state="added", id=upload.id))
            except BadItem as error:
                report.append(Added(name=name, state="left_out", cause=str(error)))
    if due:
        sendings = await service.submit(list(due.values()))
        await service.recorded(list(due)[-1], sendings[-1])
    return report


def _refusal(name: str, file: Path) -> Added | None:
    if any(map(is_hidden, (path := PurePosixPath(name), *path.parents))):
        # Only one that may be somebody's work is worth a line of its own.
        named = is_meant_as_picture(file) and not path.name.startswith("._")
        return Added(name=name, state="left_out" if named else "hidden", cause="it is hidden")
    if is_catalogue(name):
        return Added(name=name, state="left_out", cause="it is a table: add it by itself")
    if not is_meant_as_picture(file):
        return Added(name=name, state="left_out", cause=why_left_out(file))
    return None


def _upload(collection: str, name: str, file: Path) -> Upload:
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
    folder = PurePosixPath(name).parent.name.removesuffix(".zip")
    metadata = {"folder": folder} if folder else {}
    return upload_of_file(name, digest, collection=collection, metadata=metadata)
