"""The store in MongoDB. This is the only module that knows of motor."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

from motor.motor_asyncio import AsyncIOMotorClient
from pymongo import IndexModel, ReplaceOne
from pymongo.errors import (
    BulkWriteError,
    ConfigurationError,
    DuplicateKeyError,
    OperationFailure,
    PyMongoError,
)

from artjury.settings.storage import MongoSettings
from artjury.storage.listing import KEYS, Query, Score, listing_of, score_in, score_key
from artjury.storage.store import Entry, KeyValue, Tally, Tombstone
from artjury_contracts.evaluation import Evaluation, Status
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.styles import Style

Document = dict[str, Any]
_DUPLICATE_KEY = 11000
_NOT_ALLOWED = (13, 18)
# An evaluation is written three times, and the first has no style to index.
_STYLED = {"style.label": {"$gt": ""}}
_INDEXES = [
    IndexModel("image.sha256"),
    IndexModel(["status", "style.label"]),
    IndexModel("listing.words"),
    *(IndexModel(f"listing.{key}") for key in KEYS),
    *(IndexModel(["style.label", f"listing.{k}"], partialFilterExpression=_STYLED) for k in KEYS),
]


class MongoStore:
    def __init__(self, uri: str, settings: MongoSettings) -> None:
        try:
            self._client = AsyncIOMotorClient[Document](
                uri, w="majority", timeoutMS=int(settings.timeout * 1000), appname="artjury"
            )
        except (ConfigurationError, ValueError):
            # The driver's own message may quote the password.
            raise Misconfigured("ARTJURY_MONGO__URI is not a usable MongoDB address") from None
        self._evaluations = self._client[settings.database]["evaluations"]
        self._notes = self._client[settings.database]["notes"]

    async def read(self, ids: Collection[str]) -> dict[str, Entry]:
        with _outages():
            found = self._evaluations.find({"_id": {"$in": list(ids)}}, batch_size=len(ids) + 1)
            return {document["_id"]: _entry(document) for document in await found.to_list(None)}

    async def swap(self, entries: Mapping[str, Entry]) -> set[str]:
        # An upsert whose revision is stale matches nothing, and so collides on `_id`.
        writes = [
            ReplaceOne({"_id": id, "revision": entry.revision}, _document(entry), upsert=True)
            for id, entry in entries.items()
        ]
        with _outages():
            try:
                await self._evaluations.bulk_write(writes, ordered=False)
            except BulkWriteError as error:
                faults = error.details["writeErrors"]
                if error.details["writeConcernErrors"] or any(
                    fault["code"] != _DUPLICATE_KEY for fault in faults
                ):
                    raise
                ids = list(entries)
                return {ids[fault["index"]] for fault in faults}
        return set()

    async def find(self, query: Query) -> list[Evaluation]:
        key = f"listing.{query.key}"
        tests: list[Document] = [{"listing.words": {"$regex": f"^{t}"}} for t in query.terms]
        if query.status:
            tests.append({"status": query.status})
        if query.style:
            tests.append({"style.label": query.style})
        beyond = "$gt" if query.ascending or not query.after else "$lt"
        with _outages():
            found = self._evaluations.find(
                {"$and": [*tests, {key: {beyond: query.after}}]},
                sort=[(key, 1 if query.ascending else -1)],
                limit=query.limit,
                batch_size=query.limit,
            )
            return [Evaluation.model_validate(document) for document in await found.to_list(None)]

    async def tally(self) -> list[Tally]:
        group = {"_id": {"style": "$style.label", "status": "$status"}, "works": {"$sum": 1}}
        steps: list[Document] = [
            {"$match": {"status": {"$in": get_args(Status)}}},
            {"$group": group},
        ]
        with _outages():
            groups = await self._evaluations.aggregate(steps).to_list(None)
        return [
            Tally(
                (style := one["_id"].get("style")) and Style(style),
                one["_id"]["status"],
                one["works"],
            )
            for one in groups
        ]

    async def ranking(self, style: Style, score: Score) -> list[float]:
        key = f"listing.{score}"
        scored = {"style.label": style, key: {"$gt": score_key(0)}}
        with _outages():
            found = self._evaluations.find(
                scored, {"_id": False, key: True}, sort=[(key, 1)], batch_size=100_000
            )
            return [score_in(one["listing"][score]) for one in await found.to_list(None)]

    async def read_value(self, key: str) -> KeyValue:
        with _outages():
            document = await self._notes.find_one({"_id": key})
        return KeyValue(document["value"], document["revision"]) if document else KeyValue({}, 0)

    async def swap_value(self, key: str, note: KeyValue, rendition: str | None = None) -> bool:
        document = {"revision": note.revision + 1, "value": note.value, "rendition": rendition}
        with _outages():
            try:
                await self._notes.replace_one(
                    {"_id": key, "revision": note.revision}, document, upsert=True
                )
            except DuplicateKeyError:
                return False
        return True

    async def uses(self, rendition: str) -> bool:
        with _outages():
            return bool(await self._evaluations.find_one({"image.sha256": rendition}, ["_id"]))

    async def forget(self, rendition: str) -> None:
        with _outages():
            await self._notes.delete_many({"rendition": rendition})

    async def ping(self) -> None:
        """Creating an index that exists is a write with no effect."""
        with _outages():
            await self._evaluations.create_indexes(_INDEXES)
            await self._notes.create_index("rendition")

    async def close(self) -> None:
        self._client.close()


def _document(entry: Entry) -> Document:
    record = entry.record
    if isinstance(record, Tombstone):
        return {"status": "deleted", "sending": record.sending, "revision": entry.revision + 1}
    added = {"revision": entry.revision + 1, "listing": listing_of(record)}
    return record.model_dump(mode="json") | added


def _entry(document: Document) -> Entry:
    if document["status"] == "deleted":
        return Entry(Tombstone(document["sending"]), document["revision"])
    return Entry(Evaluation.model_validate(document), document["revision"])


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except PyMongoError as error:
        refused = isinstance(error, OperationFailure) and error.code in _NOT_ALLOWED
        cause = str(error).partition(" (configured timeouts")[0][:300]
        raise (Misconfigured if refused else ServiceDown)(f"MongoDB failed: {cause}") from error
