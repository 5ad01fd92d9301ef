"""Marks from elsewhere. Each bad one is named, and the others count."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from artjury.display.captions import counted
from artjury.jury.scale import Scale, check
from artjury.service.mark_tables import Written, read_marks_table
from artjury.service.marks import (
    ORGANISER,
    Comment,
    JurorName,
    Mark,
    Saved,
    juror_key,
    read_marks,
    save_marks,
)
from artjury.sources.names import NameIndex
from artjury.storage.collections import read_collection, save_collection
from artjury.storage.listing import MAX_PAGE, Query
from artjury.storage.store import Store
from artjury.storage.summary import Summary
from artjury_contracts.collection import Collection
from artjury_contracts.failures import BadItem, describe

_TEXTS = TypeAdapter[tuple[str, str]](tuple[JurorName, Comment])
_NAMED_JURORS = 8


class Imported(BaseModel):
    marks: int = Field(description="How many counted, whether or not they were stored already.")
    summary: str
    problems: list[str] = Field(description="Each thing that was left out, and why.")


async def import_table(
    store: Store,
    name: str,
    path: Path,
    scale: Scale | None,
    *,
    juror: str = ORGANISER,
    encoding: str | None = None,
    file_column: str | None = None,
) -> Imported:
    """`juror` gave the marks that name none. Without a scale, they are on the collection's."""
    scale = _valid(scale) or (await read_collection(store, name)).scale
    problems: list[str] = []
    rows = await asyncio.to_thread(
        read_marks_table, path, scale, problems.append, encoding, file_column
    )
    written = [row._replace(juror=row.juror or juror) for row in rows]
    return await import_marks(store, name, written, scale, problems, path.absolute().parent)


async def import_marks(
    store: Store,
    name: str,
    written: Sequence[Written],
    scale: Scale | None,
    problems: list[str],
    beside: Path | None = None,
) -> Imported:
    """A collection that has neither marks nor a scale of its own takes this scale."""
    collection = await read_collection(store, name)
    scale = _valid(scale) or collection.scale
    few = len(written) <= MAX_PAGE and not any(mark.file for mark in written)
    query = Query(collection=name, ids=tuple(mark.id for mark in written) if few else ())
    works = {work.id: work async for page in store.scan(query) for work in page}
    marks = await asyncio.to_thread(
        _checked, written, _Finder(name, works, beside), scale, problems
    )

    unset = collection.scale == Collection(name=name).scale != scale
    if marks and unset and not await read_marks(store, name):
        collection = collection.model_copy(update={"scale": scale})
        await save_collection(store, collection)
    summary = _summary(marks, await save_marks(store, name, marks))
    if marks and scale != collection.scale:
        summary += " They count on the collection's scale of {:g} to {:g}.".format(
            *collection.scale
        )
    return Imported(marks=len(marks), summary=summary, problems=problems)


class _Finder:
    def __init__(self, collection: str, works: dict[str, Summary], beside: Path | None) -> None:
        self._collection, self._works, self._beside = collection, works, beside
        self._names: NameIndex[str] | None = None

    def find(self, mark: Written) -> Summary:
        """An id that is not ours may be the table's own, so the file has the next say."""
        if work := self._works.get(mark.id):
            return work
        if not mark.file:
            missing = f"{self._collection} has no work with the id {mark.id[:100]}"
            raise BadItem(missing if mark.id else "it names no work")
        if self._names is None:
            self._names = NameIndex((w.source, w.id) for w in self._works.values() if w.source)
        if self._beside and len(self._names.matches(mark.file)) > 1:
            nearest = self._names.matches(str(self._beside / mark.file))
            if len(nearest) == 1:
                return self._works[nearest[0]]
        return self._works[self._names.find(mark.file)]


def _checked(
    written: Sequence[Written], finder: _Finder, scale: Scale, problems: list[str]
) -> list[Mark]:
    found: dict[tuple[str, str], tuple[str, Mark]] = {}
    causes: dict[str, None] = {}
    now = time.time()
    for one in written:
        try:
            work = finder.find(one)
            if not work.picture:
                raise BadItem("that work has no picture yet")
            juror, comment = _TEXTS.validate_python((one.juror, one.comment))
            value = None if one.value is None else check(one.value, scale)
        except (BadItem, ValidationError) as error:
            causes[f"{one.place}: {describe(error)}"] = None
            continue
        mark = Mark(work.id, work.picture, juror, value, scale, comment, now)
        place, earlier = found.get(key := (work.id, juror_key(juror)), ("", mark))
        if earlier.value != value:
            causes[f"{place}: {juror} marks this work again at {one.place}, which counts"] = None
        found[key] = one.place, mark
    problems.extend(causes)
    return [mark for _, mark in found.values()]


def _valid(scale: Scale | None) -> Scale | None:
    try:
        return scale and Collection(name="any", scale=scale).scale
    except ValidationError as error:
        raise BadItem(describe(error)) from None


def _summary(marks: list[Mark], saved: Saved) -> str:
    if not marks:
        return "No mark was imported."
    jurors = list({juror_key(mark.juror): mark.juror for mark in marks}.values())
    who = ", ".join(jurors) if len(jurors) <= _NAMED_JURORS else f"{len(jurors):,} jurors"
    works = len({mark.work for mark in marks})
    return (
        f"{counted(len(marks), 'mark')} of {counted(works, 'work')} by {who}: "
        f"{saved.new:,} new, {saved.changed:,} changed, {saved.unchanged:,} as before."
    )
