"""From a selection of works to files: an export, or each entrant's feedback."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from artjury.exports.feedback import Written, write_feedback
from artjury.exports.page import Contents
from artjury.exports.rows import RESULT_COLUMNS
from artjury.exports.write import check_export, write_export
from artjury.service.listings import Listings
from artjury.storage.images import ImageStore
from artjury.storage.listing import Query
from artjury.storage.terms import column_key
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import DEFAULT_COLLECTION, Audience


class Choices(BaseModel):
    """What HTML for outsiders holds, beside each picture, title, artist and feedback."""

    show: tuple[str, ...] = Field(default=(), description="Columns to add to an HTML page.")
    scores: bool | None = Field(default=None, description="Unset, shown unless it is for a child.")
    audience: Audience | None = Field(default=None, description="Unset, the collection's.")
    comments: bool = Field(default=False, description="Add the jurors' comments, without names.")


class Exported(NamedTuple):
    works: int
    apart: int
    """Ineligible, blank or no artwork, and so left out of a shortlist."""


async def export(
    path: Path,
    listings: Listings,
    images: ImageStore,
    query: Query,
    choices: Choices,
    most: int | None = None,
) -> Exported:
    check_export(path)
    contents = await _contents(listings, query, choices)
    query, apart = await listings.to_send(query, most)
    works = listings.every(query, most, choices.audience)
    return Exported(await write_export(path, works, images, contents), apart)


async def feedback(
    folder: Path, listings: Listings, images: ImageStore, query: Query, choices: Choices, by: str
) -> Written:
    await _check_columns(listings, query.collection, [by])
    contents = await _contents(listings, query, choices)
    if not await listings.ids(query):
        raise BadItem("No work matches, so there is no feedback to write.")
    query, _ = await listings.to_send(query, None)
    works = listings.every(query, audience=choices.audience)
    written = await write_feedback(folder, works, images, by, contents)
    if not written.files:
        raise BadItem(f"Every work was left out, such as {written.left_out[0]}")
    return written


async def _contents(listings: Listings, query: Query, choices: Choices) -> Contents:
    if query.collection not in (None, DEFAULT_COLLECTION):
        names = await listings.collections()
        if query.collection not in names:
            others = ", ".join(names[:40]) or "none"
            raise BadItem(f"No collection is named {query.collection!r}. There are: {others}")
    filtered = [condition.partition("=")[0] for condition in query.where]
    await _check_columns(listings, query.collection, [*choices.show, *filtered])
    comments = await listings.comments(query) if choices.comments else {}
    return Contents(choices.show, choices.scores, comments)


async def _check_columns(listings: Listings, collection: str | None, columns: list[str]) -> None:
    """A misspelt column would otherwise give a file that only looks right."""
    missing = {column_key(column): column for column in columns}
    for name in RESULT_COLUMNS:
        missing.pop(column_key(name), None)
    known = {"title", "artist", "file"}
    if missing and await listings.ids(Query(collection=collection)):
        async for work in listings.every(Query(collection=collection)):
            known.update(work.metadata)
            for name in work.metadata:
                missing.pop(column_key(name), None)
            if not missing:
                return
        others = ", ".join(sorted(known)[:40])
        raise BadItem(f"No work has a column named {missing.popitem()[1]!r}. There are: {others}")
