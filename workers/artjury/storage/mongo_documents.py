"""Works and queries as MongoDB has them. A document is the shown evaluation, and a few fields."""

from typing import Any

from bson import DBRef, Timestamp
from pymongo import IndexModel

from artjury.storage.format import from_history, history_of
from artjury.storage.listing import KEYS, Query, listing_of
from artjury.storage.summary import Summary
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation

Document = dict[str, Any]

# An evaluation is written three times, and the first has no style to index.
_STYLED = {"style.label": {"$gt": ""}}
INDEXES = [
    IndexModel("changed"),
    IndexModel(["status", "style.label"]),
    IndexModel("listing.words"),
    *(IndexModel(f"listing.{key}") for key in KEYS),
    *(IndexModel(["collection", f"listing.{key}"]) for key in KEYS),
    *(IndexModel(["style.label", f"listing.{k}"], partialFilterExpression=_STYLED) for k in KEYS),
]
SUMMARY = {"changed": True, "listing.summary": True}
SHOWN = {"listing": False, "history": False}
_SERVERS_TIME = Timestamp(0, 0)


def document_of(work: Work) -> Document:
    stub = {"status": "deleted", "sending": work.floor}
    document: Document = work.shown.model_dump(mode="json") if work.shown else stub
    document |= {
        "revision": work.revision + 1,
        "changed": _SERVERS_TIME,
        "listing": listing_of(work),
    }
    if history := history_of(work):
        document["history"] = history
    return document


def work_in(document: Document) -> Work:
    if "history" in document:
        return from_history(document["history"], document["revision"])
    return Work.of(evaluation_in(document), document["revision"])


def evaluation_in(document: Document) -> Evaluation:
    return Evaluation.model_validate(document | {"metadata": plain(document["metadata"])})


def summary_in(document: Document) -> Summary:
    changed = position_of(document["changed"])
    return Summary.unpacked(document["_id"], changed, document["listing"]["summary"])


def plain(value: Any) -> Any:
    """The driver takes any object with `$ref` and `$id` for a reference."""
    if isinstance(value, DBRef):
        value = value.as_doc()
    if isinstance(value, dict):
        return {key: plain(child) for key, child in value.items()}
    return list(map(plain, value)) if isinstance(value, list) else value


def position_of(changed: Timestamp) -> int:
    return changed.time << 32 | changed.inc


def timestamp_at(position: int) -> Timestamp:
    return Timestamp(*divmod(position, 2**32))


def filter_of(query: Query) -> Document:
    equal = {"collection": query.collection, "style.label": query.style, "status": query.status}
    tests: list[Document] = [{name: value} for name, value in equal.items() if value]
    for terms in query.required:
        exact = terms[0].startswith("=")
        # Not a compiled pattern, whose flags would keep MongoDB from seeking in the index.
        tests.append({"listing.words": {"$in": terms} if exact else {"$regex": f"^{terms[0]}"}})
    if query.forbidden:
        tests.append({"listing.words": {"$nin": query.forbidden}})
    if query.ids:
        tests.append({"_id": {"$in": query.ids}})
    # A deleted work's stub has no id beside its `_id`, and no index tempts the planner there.
    return {"$and": [*tests, {"id": {"$exists": True}}]}


def index_for_all(query: Query) -> str | None:
    """Left to itself, the planner tries every order of the collection, at more than the cost."""
    if query.ids:
        return "_id_"
    if query.required:
        return "listing.words_1"
    return "collection_1_listing.sent_1" if query.collection else None
