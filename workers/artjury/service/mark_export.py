"""Marks as files: each juror's, which can be imported again, and the jury's, to train on."""

import asyncio
import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from artjury.display.captions import last_part
from artjury.exports.spreadsheets import inert
from artjury.jury.scale import convert
from artjury.service.juries import Juries
from artjury.service.marks import Mark, read_marks
from artjury.storage.collections import read_collection
from artjury.storage.images import ImageStore
from artjury.storage.listing import Query
from artjury.storage.store import Store
from artjury.storage.summary import Summary
from artjury_contracts.failures import BadItem


async def present_marks(store: Store, collection: str) -> list[tuple[Summary, Mark]]:
    """Of the pictures that the works have now, eligible or not, on the collection's scale."""
    if not (marks := await read_marks(store, collection)):
        return []
    scale = (await read_collection(store, collection)).scale
    pages = store.scan(Query(collection=collection))
    works = {(work.id, work.picture): work async for page in pages for work in page}
    marks.sort(key=lambda mark: (mark.work, mark.juror))
    return [
        (work, mark._replace(value=value, scale=scale))
        for mark in marks
        if (work := works.get((mark.work, mark.picture)))
        for value in [None if mark.value is None else convert(mark.value, mark.scale, scale)]
    ]


async def comments_in(store: Store, collection: str) -> dict[str, list[str]]:
    """What the jurors wrote of each work, without their names."""
    found = defaultdict(list)
    for work, mark in await present_marks(store, collection):
        if mark.comment:
            found[work.id].append(mark.comment)
    return {id: sorted(comments) for id, comments in found.items()}


async def write_marks(store: Store, collection: str, path: Path) -> int:
    rows = [
        (work.id, last_part(work.source or ""), mark.juror, mark.value, mark.comment)
        for work, mark in await present_marks(store, collection)
    ]
    await asyncio.to_thread(_write, path, ("id", "file", "juror", "mark", "comment"), rows)
    return len(rows)


async def write_training_table(
    juries: Juries, images: ImageStore, collection: str, path: Path
) -> int:
    """The pictures go in a folder beside it: an upload's own file is not kept."""
    if not (verdict := await juries.of(collection)):
        raise BadItem(f"{collection} has no marks yet.")
    folder = path.with_name(f"{path.stem}-pictures")
    folder.mkdir(exist_ok=True)
    rows = []
    for id, jury in (await asyncio.to_thread(verdict.figures, verdict.marked)).items():
        assert jury.mark is not None
        sha256 = verdict.works.by_id[id].picture
        picture = folder / f"{sha256}.jpg"
        await asyncio.to_thread(picture.write_bytes, await images.rendition(sha256))
        total = round(convert(jury.mark, verdict.scale, (0, 10)), 3)
        rows.append((f"{folder.name}/{picture.name}", id, total, jury.mark, jury.marks))
    await asyncio.to_thread(_write, path, ("file", "id", "total", "jury_mark", "jury_marks"), rows)
    return len(rows)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *(map(inert, row) for row in rows)])
