"""Between records and messages."""

from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from artjury.runtime.lanes import LANE
from artjury.runtime.traces import TRACE
from artjury.runtime.transport import Outgoing, Record
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.messages import (
    Announced,
    DeadLetter,
    Deleted,
    Deletion,
    Ingested,
    Message,
    Outcome,
    Prompted,
    Received,
    Styled,
)
from artjury_contracts.topics import Topic
from artjury_contracts.upload import EARLIEST, Contract, Id, Lane, Sending, Upload

MAX_RECORD_BYTES = 2**20

PAYLOADS: dict[Topic, TypeAdapter[Any]] = {
    Topic.UPLOADS: TypeAdapter(Upload),
    Topic.INGESTED: TypeAdapter(Ingested),
    Topic.STYLED: TypeAdapter(Styled),
    Topic.PROMPTED: TypeAdapter(Prompted),
    Topic.OUTCOMES: TypeAdapter(Outcome),
    Topic.RESULTS: TypeAdapter(Evaluation),
    Topic.DELETIONS: TypeAdapter(Deletion),
    Topic.DEAD_LETTERS: TypeAdapter(DeadLetter),
}


class Malformed(BadItem):
    """The record is not a message of its topic."""


class _Named(Contract):
    model_config = Upload.model_config

    id: Id


class Heading(_Named):
    """As much of a malformed record as it takes to record its failure."""

    sending: Sending = EARLIEST


class _Routed(Contract):
    lane: Lane = "live"


def encode(output: Message | Upload | Evaluation) -> Outgoing:
    """It keeps to the lane and the trace of the work in hand."""
    if isinstance(output, Message):
        topic = output.topic
    else:
        topic = Topic.UPLOADS if isinstance(output, Upload) else Topic.RESULTS
    lane = output.upload.lane if isinstance(output, Announced) else LANE.get()
    return Outgoing(topic, output.id, to_json(output), None, lane, TRACE.get())


def lane_of_upload(value: bytes | None) -> Lane:
    if value and b"backfill" in value:
        with suppress(ValidationError):
            return _Routed.model_validate_json(without_bom(value)).lane
    return "live"


def to_json(contract: Contract) -> bytes:
    return contract.__pydantic_serializer__.to_json(contract)


def decode(topic: Topic, record: Record) -> Message:
    if not record.value:
        raise Malformed("the record is empty")
    if len(record.value) > MAX_RECORD_BYTES:
        raise Malformed(f"the record is larger than {MAX_RECORD_BYTES} bytes")
    try:
        payload: Message | Upload = PAYLOADS[topic].validate_json(without_bom(record.value))
    except ValidationError as error:
        raise Malformed(describe(error)) from None
    if isinstance(payload, Upload):
        return Received(id=payload.id, sending=record.stamp, upload=payload)
    if isinstance(payload, Deleted):
        return payload.model_copy(update={"sending": max(payload.sending, record.stamp)})
    return payload


def read_heading(topic: Topic, record: Record) -> Heading | None:
    with suppress(ValidationError):
        if topic is Topic.UPLOADS:
            # An uploader does not get to say which sending it is.
            return Heading(id=_Named.model_validate_json(without_bom(record.value)).id)
        return Heading.model_validate_json(without_bom(record.value))
    return None


def without_bom(json: bytes | None) -> bytes:
    """Windows tools put one before JSON, which pydantic refuses."""
    return (json or b"").removeprefix(BOM_UTF8)
