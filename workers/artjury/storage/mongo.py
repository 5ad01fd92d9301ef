"""The store in MongoDB. This is the only module that knows of motor."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from motor.motor_asyncio import AsyncIOMotorClient
from pymongo import InsertOne, ReplaceOne, timeout
from pymongo.errors import BulkWriteError, ConfigurationError, OperationFailure, PyMongoError

from artjury.settings.storage import MongoSettings
from artjury.storage.format import VERSION, check_version, from_version_1
from artjury.storage.listing import Query
from artjury.storage.mongo_documents import (
    INDEXES,
    SHOWN,
    SUMMARY,
    Document,
    document_of,
    evaluation_in,
    filter_of,
    index_for_all,
    plain,
    position_of,
    summary_in,
    timestamp_at,
    work_in,
)
from artjury.storage.store import Claim, Features, Note, Store
from artjury.storage.summary import Summary
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured, ServiceDown

_DUPLICATE_KEY = 11000
_NOT_ALLOWED = (13, 18)
_PAGE = 1000
_INDEXING_SECONDS = 24 * 3600
_FORMAT = {"_id": "format"}


class MongoStore(Store):
    slack = 5 << 32
    """Five seconds: the server dates a write a moment before others can read it."""

    def __init__(self, uri: str, settings: MongoSettings) -> None:
        try:
            self._client = AsyncIOMotorClient[Document](
                uri, w="majority", timeoutMS=int(settings.timeout * 1000), appname="artjury"
            )
        except (ConfigurationError, ValueError):
            # The driver's own message may quote the password.
            raise Misconfigured("ARTJURY_MONGO__URI is not a usable MongoDB address") from None
        self._database = self._client[settings.database]
        self._opening: asyncio.Task[None] | None = None

    async def works(self, ids: Collection[str]) -> dict[str, Work]:
        found = await self._find("evaluations", {"_id": {"$in": list(ids)}}, {"listing": False})
        return {document["_id"]: work_in(document) for document in found}

    async def works_with(self, terms: Collection[str]) -> list[Work]:
        test = {"listing.words": {"$in": list(terms)}}
        return list(map(work_in, await self._find("evaluations", test, {"listing": False})))

    async def has_term(self, term: str) -> bool:
        return bool(await self._find("evaluations", {"listing.words": term}, ["_id"], limit=1))

    async def save(self, works: Sequence[Work]) -> set[str]:
        async with self._opened():
            return await self._save(works)

    async def find(self, query: Query) -> list[Evaluation]:
        key = f"listing.{query.key}"
        beyond = "$gt" if query.ascending or not query.start else "$lt"
        test = filter_of(query) | {key: {beyond: query.start}}
        order = [(key, 1 if query.ascending else -1)]
        found = await self._find("evaluations", test, SHOWN, sort=order, limit=query.limit)
        return list(map(evaluation_in, found))

    async def ids(self, query: Query) -> list[str]:
        found = await self._find(
            "evaluations", filter_of(query), ["_id"], hint=index_for_all(query)
        )
        return [document["_id"] for document in found]

    def scan(self, query: Query) -> AsyncIterator[list[Summary]]:
        return self._summaries(filter_of(query), hint=index_for_all(query))

    def changes(self, after: int) -> AsyncIterator[list[Summary]]:
        return self._summaries({"changed": {"$gt": timestamp_at(after)}}, sort=[("changed", 1)])

    async def last_change(self) -> int:
        only = {"changed": True, "_id": False}
        found = await self._find("evaluations", {}, only, sort=[("changed", -1)], limit=1)
        return position_of(found[0]["changed"]) if found else 0

    async def features(
        self, renditions: Collection[str], *, vectors: bool = True
    ) -> dict[str, Features]:
        test = {"_id": {"$in": list(renditions)}}
        return {
            one["_id"]: Features(one["model"], one.get("vector", b""), one["fingerprint"])
            for one in await self._find("features", test, None if vectors else {"vector": False})
        }

    async def put_features(self, features: Mapping[str, Features]) -> None:
        writes = [ReplaceOne({"_id": k}, one._asdict(), upsert=True) for k, one in features.items()]
        async with self._opened():
            await self._write("features", writes)

    async def claims(self, rendition: str) -> list[Claim]:
        found = await self._find("claims", {"_id": {"$gt": rendition, "$lt": f"{rendition}~"}})
        return [Claim(*one["_id"].split("\n")) for one in found]

    async def put_claims(self, claims: Collection[Claim]) -> None:
        async with self._opened():
            await self._write("claims", [InsertOne({"_id": "\n".join(one)}) for one in claims])

    async def delete_claims(self, claims: Collection[Claim]) -> None:
        await self._delete("claims", {"_id": {"$in": ["\n".join(one) for one in claims]}})

    async def read_notes(self, keys: Collection[str]) -> dict[str, Note]:
        found = await self._find("notes", {"_id": {"$in": list(keys)}})
        return {document["_id"]: _note(document) for document in found}

    async def list_notes(self, group: str) -> list[Note]:
        return list(map(_note, await self._find("notes", {"group": group})))

    async def swap_notes(self, notes: Sequence[Note]) -> set[str]:
        writes = [_swap(note.key, note.revision, _noted(note)) for note in notes]
        async with self._opened():
            return {notes[index].key for index in await self._write("notes", writes)}

    async def delete_notes(self, keys: Collection[str]) -> None:
        await self._delete("notes", {"_id": {"$in": list(keys)}})

    async def forget(self, rendition: str, work: str | None = None) -> None:
        await self._delete("notes", {"rendition": rendition} | ({"work": work} if work else {}))
        if not work:
            await self._delete("features", {"_id": rendition})

    async def ping(self) -> None:
        async with self._opened():
            await self._version()
            await self._stamp()

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            await asyncio.gather(self._opening, return_exceptions=True)
        self._client.close()

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator[None]:
        try:
            if not self._opening or (self._opening.done() and self._opening.exception()):
                self._opening = asyncio.create_task(self._migrate())
            await asyncio.shield(self._opening)
            yield
        except PyMongoError as error:
            refused = isinstance(error, OperationFailure) and error.code in _NOT_ALLOWED
            cause = str(error).partition(" (configured timeouts")[0][:300]
            raise (Misconfigured if refused else ServiceDown)(f"MongoDB failed: {cause}") from error

    async def _migrate(self) -> None:
        """Several processes may do it at once, and any may be cut short."""
        evaluations, notes = self._database["evaluations"], self._database["notes"]
        if await self._version() < VERSION:
            with timeout(_INDEXING_SECONDS):
                await evaluations.create_indexes(INDEXES)
            await notes.create_index("rendition")
            await notes.create_index("group", sparse=True)
            with suppress(OperationFailure):
                await evaluations.drop_index("image.sha256_1")
            await self._stamp()
        # Whatever version 1 wrote has no `changed`, even if it ran on beside this one for a time.
        while old := await evaluations.find({"changed": None}, limit=_PAGE).to_list(None):
            await self._save(list(map(_from_version_1, old)))

    async def _version(self) -> int:
        found = await self._database["format"].find_one(_FORMAT)
        version: int = found["version"] if found else 1
        check_version(version, f"The MongoDB database {self._database.name}")
        return version

    async def _stamp(self) -> None:
        change = {"$max": {"version": VERSION}}
        await self._database["format"].update_one(_FORMAT, change, upsert=True)

    async def _save(self, works: Sequence[Work]) -> set[str]:
        writes = [_swap(work.id, work.revision, document_of(work)) for work in works]
        return {works[index].id for index in await self._write("evaluations", writes)}

    async def _write(self, name: str, writes: list[Any]) -> list[int]:
        """Returns which of them collided on `_id`."""
        try:
            if writes:
                await self._database[name].bulk_write(writes, ordered=False)
        except BulkWriteError as error:
            faults = error.details["writeErrors"]
            if error.details["writeConcernErrors"] or any(
                fault["code"] != _DUPLICATE_KEY for fault in faults
            ):
                raise
            return [fault["index"] for fault in faults]
        return []

    async def _find(self, name: str, test: Document, *more: Any, **options: Any) -> list[Document]:
        async with self._opened():
            found = self._database[name].find(test, *more, batch_size=100_000, **options)
            return await found.to_list(None)

    async def _summaries(self, test: Document, **options: Any) -> AsyncIterator[list[Summary]]:
        async with self._opened():
            found = self._database["evaluations"].find(test, SUMMARY, batch_size=_PAGE, **options)
            while page := await found.to_list(_PAGE):
                yield list(map(summary_in, page))

    async def _delete(self, name: str, test: Document) -> None:
        async with self._opened():
            await self._database[name].delete_many(test)


def _swap(key: str, revision: int, document: Document) -> Any:
    """An upsert whose revision is stale matches nothing, and so collides on `_id`."""
    if not revision:
        return InsertOne({"_id": key, **document})
    return ReplaceOne({"_id": key, "revision": revision}, document, upsert=True)


def _noted(note: Note) -> Document:
    links = {"group": note.group, "work": note.work, "rendition": note.rendition}
    return {"value": note.value, "revision": note.revision + 1} | {
        name: link for name, link in links.items() if link
    }


def _note(one: Document) -> Note:
    links = one.get("group"), one.get("work"), one.get("rendition")
    return Note(one["_id"], plain(one["value"]), one["revision"], *links)


def _from_version_1(document: Document) -> Work:
    evaluation = None if document["status"] == "deleted" else evaluation_in(document)
    return from_version_1(document["_id"], document["sending"], evaluation, document["revision"])
