"""Gives the works of a collection the rows of a spreadsheet that name their files."""

import asyncio
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from artjury.display.captions import counted, last_part
from artjury.service.admission import DELETED
from artjury.service.resending import uploads_again
from artjury.service.service import Service
from artjury.sources.catalogue import Entry, read_entries
from artjury.sources.names import NameIndex
from artjury.sources.places import is_address, told_apart, upload_at
from artjury.storage.browsing import every
from artjury.storage.listing import Query
from artjury_contracts.curation import Edit
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.upload import Upload

_NAMED = 20
_INTAKE_SECONDS = 60


class Applied(BaseModel):
    summary: str
    described: int = Field(description="Works that a row named.")
    added: list[str] = Field(
        description="The ids of rows that name an address, or a picture again."
    )
    problems: list[str] = Field(description="Each row that was not used, and why.")


async def apply_entries(
    service: Service, collection: str, table: Path, encoding: str | None, file_column: str | None
) -> Applied:
    """No name in the table is ever opened as a path. Raises `BadItem` if it cannot be read."""
    found = every(service.store, Query(collection=collection, sort="oldest"))
    sources = {work.id: work.source or work.id async for work in found}
    # `X-2` is the work of a second row that named the picture of `X`.
    firsts = {id: at for id, at in sources.items() if sources.get(id.rpartition("-")[0]) != at}
    index = NameIndex((source, id) for id, source in firsts.items())
    problems: list[str] = []
    entries = await asyncio.to_thread(
        read_entries,
        table,
        encoding=encoding,
        file_column=file_column,
        say=problems.append,
        known=index,
    )
    columns = {column for entry in entries for column in entry.metadata}
    if "mark" in columns and ("juror" in columns or columns <= {"mark", "comment"}):
        raise BadItem(f"{table.name} holds marks, not entries: add it as jurors' marks")
    rows: dict[str, Entry] = {}
    edits: dict[str, Edit] = {}
    linked: list[Upload] = []
    repeats: dict[str, list[Entry]] = {}
    for entry in entries:
        try:
            if entry.problem or not entry.name:
                raise BadItem(entry.problem or "it names no picture")
            if is_address(entry.name):
                linked.append(upload_at(entry.name).model_copy(update=_given(entry)))
            elif (id := index.find(entry.name)) in rows:
                repeats.setdefault(id, []).append(entry)
            else:
                edits[id], rows[id] = Edit(metadata={**entry.metadata}), entry
        except (BadItem, ValidationError) as error:
            problems.append(f"{entry.place}: {describe(error)}")
    linked = list(told_apart(linked, collection, problems.append))
    await _taken_in(service, set(repeats))
    works = await service.edit_each(edits)
    copies = await _copies(service, repeats, problems)
    problems += await _restyle(service, works, rows)
    added = await _add(service, linked, problems) + copies
    used = {*rows, *added}
    if unnamed := [source for id, source in sources.items() if id not in used]:
        names = ", ".join(map(last_part, unnamed[:_NAMED])) + ", …" * (len(unnamed) > _NAMED)
        problems.append(f"No row was used for {counted(len(unnamed), 'work')}: {names}")
    summary = f"{table.name} describes {counted(len(works), 'work')}"
    summary += f", and adds {len(added):,} more." if added else "."
    return Applied(summary=summary, described=len(works), added=added, problems=problems)


def _given(entry: Entry) -> dict[str, object]:
    return {"metadata": entry.metadata, "style": entry.style, "category": entry.category}


async def _taken_in(service: Service, ids: set[str]) -> None:
    """A table that is dropped with its pictures arrives before they have renditions."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_INTAKE_SECONDS):
            while ids := {
                id
                for id, work in (await service.store.works(ids)).items()
                if work.shown and work.shown.status == "pending" and not work.shown.image
            }:
                await asyncio.sleep(0.2)


async def _copies(
    service: Service, repeats: dict[str, list[Entry]], problems: list[str]
) -> list[str]:
    """Each further row that names a picture is a work of its own, as in `artjury evaluate`."""
    firsts = {one.id: one for one in await uploads_again(service.store, repeats, "live", False)}
    copies = []
    for id, entries in repeats.items():
        for number, entry in enumerate(entries, 2):
            if id in firsts:
                own = {"id": f"{id}-{number}", "digest": None, "tag": None}
                copies.append(firsts[id].model_copy(update=own | _given(entry)))
            else:
                problems.append(f"{entry.place}: add the table again once {entry.name} is scored")
    if copies:
        problems.append(f"{counted(len(copies), 'row')} named a picture again. Each is kept.")
    return await _add(service, copies, problems)


async def _restyle(service: Service, works: list[Evaluation], rows: dict[str, Entry]) -> list[str]:
    problems = []
    for work in works:
        row = rows[work.id]
        given = work.style.label if work.style and work.style.chosen_by == "upload" else None
        if row.style in (None, given):
            continue
        if "style" in work.edited:
            problems.append(f"{row.place}: the style that was chosen earlier stays")
        elif work.image or work.status == "pending":
            await service.restyle(work, row.style)
    if any(row.category for row in rows.values()):
        problems.append("The category column was not used: only `artjury evaluate` takes it")
    return problems


async def _add(service: Service, uploads: list[Upload], problems: list[str]) -> list[str]:
    due = []
    for upload, state in await service.admit(uploads):
        if state == "deleted":
            problems.append(f"{last_part(upload.image)}: {DELETED}")
        else:
            due.append(upload)
    if due:
        await service.recorded(due[-1].id, (await service.submit(due))[-1])
    return [upload.id for upload in due]
