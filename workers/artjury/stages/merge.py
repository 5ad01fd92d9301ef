"""How an outcome changes a stored work. Outcomes arrive in any order, and more than once."""

from datetime import UTC, datetime
from typing import Any

from artjury.aeki.overall import weigh
from artjury.evidence.feedback import feedback_for
from artjury.sources.addresses import without_secrets
from artjury.storage.work import Work
from artjury_contracts.evaluation import Aeki, Error, Evaluation, Status
from artjury_contracts.evidence import Feedback
from artjury_contracts.messages import (
    Announced,
    Critique,
    Critiqued,
    Deleted,
    Failed,
    Outcome,
    Scored,
)
from artjury_contracts.upload import EARLIEST

News = Announced | Critiqued | Scored | Failed

_BEFORE_THE_FORK = {"intake", "style"}
_BRANCH_OF = {"prompt": "aeki", "critique": "aeki", "score": "aansps"}
_HALVES = frozenset({"aeki", "aansps"})


def merge(work: Work, outcome: Outcome) -> Work:
    """Each sending is put together apart. Returns `work` itself if the outcome is nothing new."""
    if outcome.sending <= work.floor:
        return work
    if isinstance(outcome, Deleted):
        return work.deleted(outcome.sending)
    record = work.sending(outcome.sending) or Evaluation(id=outcome.id, sending=outcome.sending)
    merged = _settled(record.model_copy(update=_news(work, record, outcome)))
    if merged == record:
        return work
    last = {
        "feedback": _feedback(merged, outcome),
        "finished_at": None if merged.status == "pending" else datetime.now(UTC),
    }
    after = work.with_sending(merged.model_copy(update=last))
    # It may have been dropped at once, for a later sending that bettered it.
    return work if not after.sending(outcome.sending) and after == work else after


def _news(work: Work, record: Evaluation, outcome: News) -> dict[str, Any]:
    arrived = _arrived(record)
    match outcome:
        case Announced(upload=upload):
            return {
                "source": without_secrets(upload.source or upload.image),
                "collection": upload.collection,
                "tag": upload.tag,
                "digest": upload.digest,
                "audience": upload.audience,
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
            critique = outcome.critique
            aeki = weigh(outcome.instruction, critique) if critique else _kept(work, outcome)
            return {
                "image": outcome.image,
                "style": outcome.style,
                "aeki": aeki,
                "aeki_skipped": not aeki,
            }
    return {}


def _kept(work: Work, skipped: Critiqued) -> Aeki | None:
    """The last critique of the same picture, under today's weights."""
    for older in reversed(work.sendings):
        if (aeki := older.aeki) and older.image == skipped.image:
            critique = Critique(
                sub_scores=aeki.sub_scores,
                text=aeki.critique,
                provider=aeki.provider,
                model=aeki.model,
                call=aeki.call.model_copy(update={"cached": True}),
            )
            asked = skipped.instruction.model_copy(update={"version": aeki.prompt_version})
            return weigh(asked, critique)
    return None


def _feedback(record: Evaluation, outcome: News) -> Feedback | None:
    """Written again when the second half arrives, so that their order does not matter."""
    if isinstance(outcome, Scored):
        return feedback_for(record, outcome.readership.audience)
    if isinstance(outcome, Critiqued) and record.feedback:
        return feedback_for(record, record.feedback.audience)
    return record.feedback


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
