"""How an outcome changes a stored record. Outcomes arrive in any order, and more than once."""

from datetime import UTC, datetime
from typing import Any

from artjury.aeki.overall import weigh
from artjury.sources.addresses import without_secrets
from artjury.storage.store import Tombstone
from artjury_contracts.evaluation import Error, Evaluation, Status
from artjury_contracts.messages import Announced, Critiqued, Deleted, Failed, Outcome, Scored
from artjury_contracts.upload import EARLIEST

Stored = Evaluation | Tombstone

_BEFORE_THE_FORK = {"intake", "style"}
_BRANCH_OF = {"prompt": "aeki", "critique": "aeki", "score": "aansps"}
_HALVES = frozenset({"aeki", "aansps"})


def merge(record: Stored | None, outcome: Outcome) -> Stored:
    """Returns `record` itself if the outcome is out of date, or nothing new."""
    if record and record.sending > outcome.sending:
        return record
    if isinstance(record, Tombstone) and record.sending == outcome.sending:
        return record
    if isinstance(outcome, Deleted):
        return Tombstone(outcome.sending)
    if not isinstance(record, Evaluation) or record.sending < outcome.sending:
        record = Evaluation(id=outcome.id, sending=outcome.sending)
    merged = _settled(record.model_copy(update=_news(record, outcome)))
    if merged == record:
        return record
    finished_at = None if merged.status == "pending" else datetime.now(UTC)
    return merged.model_copy(update={"finished_at": finished_at})


def _news(record: Evaluation, outcome: Announced | Critiqued | Scored | Failed) -> dict[str, Any]:
    arrived = _arrived(record)
    match outcome:
        case Announced(upload=upload):
            return {
                "source": without_secrets(upload.source or upload.image),
                "collection": upload.collection,
                "tag": upload.tag,
                "metadata": upload.metadata,
                "image": record.image or outcome.image,
            }
        case Failed(error=error):
            others = [other for other in record.errors if other.stage != error.stage]
            return {"errors": sorted([*others, error], key=lambda error: error.stage)}
        case _ if arrived and outcome.image != record.image:
            # The file changed between two deliveries. The first half decides which one counts.
            return {}
        case Scored() if "aansps" not in arrived:
            style = record.style or outcome.style
            return {
                "image": outcome.image,
                "style": style,
                "aansps": outcome.aansps,
                "evidence": outcome.evidence,
                "flags": outcome.flags,
            }
        case Critiqued() if "aeki" not in arrived:
            return {
                "image": outcome.image,
                "style": outcome.style,
                "aeki": outcome.critique and weigh(outcome.instruction, outcome.critique),
                "aeki_skipped": not outcome.critique,
            }
    return {}


def _arrived(record: Evaluation) -> set[str]:
    halves = {"aeki": record.aeki or record.aeki_skipped, "aansps": record.aansps}
    return {name for name, half in halves.items() if half}


def _lost_by(error: Error, record: Evaluation) -> frozenset[str]:
    """The halves that this error still keeps from arriving. Success replaces failure."""
    arrived = _arrived(record)
    if error.stage in _BEFORE_THE_FORK and arrived:
        return frozenset()
    if error.stage in _BRANCH_OF:
        return frozenset({_BRANCH_OF[error.stage]} - arrived)
    return _HALVES - arrived


def _settled(record: Evaluation) -> Evaluation:
    errors = [error for error in record.errors if _lost_by(error, record)]
    ended = _arrived(record).union(*(_lost_by(error, record) for error in errors))
    announced = record.source is not None or record.sending == EARLIEST
    status: Status
    if ended != _HALVES or not announced:
        status = "pending"
    elif not errors:
        status = "complete"
    else:
        status = "partial" if record.aeki or record.aansps else "failed"
    return record.model_copy(update={"errors": errors, "status": status})
