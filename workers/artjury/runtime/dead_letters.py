"""Giving up on a record, and taking it up again."""

from collections.abc import AsyncIterator
from contextlib import suppress

import structlog
from pydantic import ValidationError

from artjury.runtime.codec import MAX_RECORD_BYTES, Malformed, encode, read_heading, to_json
from artjury.runtime.lanes import LANE
from artjury.runtime.retry import TriesUsedUp
from artjury.runtime.transport import DEAD_LETTER_READER, Outgoing, Record, Transport
from artjury_contracts.evaluation import Error
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.messages import Announced, DeadLetter, Failed, Message, Received
from artjury_contracts.topics import Topic

log = structlog.get_logger()
_KINDS = {Malformed: "malformed", TriesUsedUp: "tries_used_up"}
_ALL_BUT_THE_ORIGINAL = 2**15


def give_up(
    stage: str,
    topic: Topic,
    record: Record,
    message: Message | None,
    failure: BadItem,
    max_record_bytes: int,
) -> list[Outgoing]:
    """The dead letter, and what `aggregate` needs to end the evaluation."""
    kind = _KINDS.get(type(failure), "bad_item")
    error = Error.model_validate({"stage": stage, "kind": kind, "cause": describe(failure)})
    about = message or read_heading(topic, record)
    room = min(MAX_RECORD_BYTES, (max_record_bytes - _ALL_BUT_THE_ORIGINAL) * 3 // 4)  # Base64.
    letter = DeadLetter(
        id=about.id if about else None,
        sending=message.sending if message else record.stamp,
        topic=topic,
        lane=LANE.get(),
        error=error,
        original=record.value and record.value[:room],
        truncated=len(record.value or b"") > room,
    )
    log.warning("given up", upload=letter.id, cause=error.cause)
    records = [Outgoing(Topic.DEAD_LETTERS, letter.id or record.stamp, to_json(letter))]
    if isinstance(message, Received):
        announced = Announced(id=message.id, sending=message.sending, upload=message.upload)
        records.append(encode(announced))
    # A failure that cannot be recorded would otherwise go round for ever.
    if about and not isinstance(message, Failed):
        records.append(encode(Failed(id=about.id, sending=about.sending, error=error)))
    return records


async def waiting(transport: Transport) -> AsyncIterator[DeadLetter]:
    """The dead letters that have not been replayed."""
    async for page in transport.backlog(DEAD_LETTER_READER, Topic.DEAD_LETTERS, consume=False):
        for letter in _letters(page):
            yield letter


async def replay(transport: Transport) -> int:
    """Send each waiting letter back to its topic, as the sending it was. Returns how many."""
    replayed = 0
    async for page in transport.backlog(DEAD_LETTER_READER, Topic.DEAD_LETTERS, consume=True):
        records = [
            Outgoing(each.topic, each.id or each.sending, each.original, each.sending, each.lane)
            for each in _letters(page)
            if not each.truncated
        ]
        replayed += len(await transport.publish(records))
    return replayed


def _letters(page: list[Record]) -> list[DeadLetter]:
    letters = []
    for record in page:
        with suppress(ValidationError):
            letters.append(DeadLetter.model_validate_json(record.value or b""))
    return letters
