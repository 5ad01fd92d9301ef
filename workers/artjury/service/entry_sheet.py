"""Gives the works of a collection the rows of a spreadsheet that name their files."""

import asyncio
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from artjury.display.captions import counted, last_part
from artjury.service.admission import DELETED
from artjury.service.service import Service
from artjury.sources.addresses import id_in
from artjury.sources.catalogue import Entry, read_entries
from artjury.sources.names import NameIndex
from artjury.sources.places import is_address, upload_at
from artjury.storage.browsing import every
from artjury.storage.listing import Query
from artjury_contracts.curation import Edit
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.upload import Upload

_NAMED = 20


class Applied(BaseModel):
    summary: str
    described: int = Field(description="Works that a row named.")
    added: list[str] = Field(description="The ids of rows that name an address.")
    problems: list[str] = Field(description="Each row that was not used, and why.")


async def apply_entries(
    service: Service, collection: str, table: Path, encoding: str | None, file_column: str | None
) -> Applied:
    """No name in the table is ever opened as a path. Raises `BadItem` if it cannot be read."""
    found = every(service.store, Query(collection=collection, sort="oldest"))
    sources = {work.id: work.source or work.id async for work in found}
    index = NameIndex((source, id) for id, source in sources.items())
    problems: list[str] = []
    entries = await asyncio.to_thread(
        read_entries,
        table,
        encoding=encoding,
        file_column=file_column,
        say=problems.append,
        known=index,
    )
    rows: dict[str, Entry] = {}
    edits: dict[str, Edit] = {}
    linked: list[Upload] = []
    for entry in entries:
        try:
            if entry.problem or not entry.name:
                raise BadItem(entry.problem or "it names no picture")
            if is_address(entry.name):
                linked.append(_upload(entry, collection))
            elif (id := index.find(entry.name)) in rows:
                raise BadItem(f"{rows[id].place} names {entry.name} too, and was used")
            else:
                edits[id], rows[id] = Edit(metadata={**entry.metadata}), entry
        except (BadItem, ValidationError) as error:
            problems.append(f"{entry.place}: {describe(error)}")
    works = await service.edit_each(edits)
    problems += await _restyle(service, works, rows)
    added = await _add(service, linked, problems)
    used = {*rows, *added}
    if unnamed := [source for id, source in sources.items() if id not in used]:
        names = ", ".join(map(last_part, unnamed[:_NAMED])) + ", …" * (len(unnamed) > _NAMED)
        problems.append(f"No row was used for {counted(len(unnamed), 'work')}: {names}")
    summary = f"{table.name} describes {counted(len(works), 'work')}"
    summary += f", and adds {len(added):,} from links." if added else "."
    return Applied(summary=summary, described=len(works), added=added, problems=problems)


def _upload(entry: Entry, collection: str) -> Upload:
    chosen = {"metadata": entry.metadata, "style": entry.style, "category": entry.category}
    upload = upload_at(entry.name)
    place = {"collection": collection, "id": id_in(collection, upload.id)}
    return Upload.model_validate(dict(upload) | place | chosen)


async def _restyle(service: Service, works: list[Evaluation], rows: dict[str, Entry]) -> list[str]:
    problems = []
    for work in works:
        row = rows[work.id]
        given = work.style.label if work.style and work.style.chosen_by == "upload" else None
        if row.style in (None, given):
            continue
        if "style" in work.edited:
            problems.append(f"{row.place}: the style that was chosen earlier stays")
        elif not work.image:
            problems.append(f"{row.place}: for its style, add the table again once it is scored")
        else:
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
