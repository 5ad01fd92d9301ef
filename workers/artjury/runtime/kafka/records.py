"""Between Kafka's records and ours."""

from typing import Any

from aiokafka import ConsumerRecord

from artjury.runtime.traces import trace_in
from artjury.runtime.transport import Outgoing, Record
from artjury_contracts.upload import is_sending, sending_of

_STAMP = "artjury-stamp"
_PRODUCERS_CLOCK = 0


def headers_of(record: Outgoing) -> list[tuple[str, bytes]] | None:
    if not (record.stamp or record.trace):
        return None
    headers = {_STAMP: record.stamp, **(record.trace or {})}
    return [(name, text.encode()) for name, text in headers.items() if text]


def to_record(record: ConsumerRecord, receipt: Any = None, untimed_at: int | None = None) -> Record:
    """Records that no broker timed count as sent at `untimed_at`, in the order of their offsets."""
    time_ms = max(record.timestamp, 0)
    if untimed_at and record.timestamp_type == _PRODUCERS_CLOCK:
        time_ms = untimed_at
    stamp = sending_of(time_ms, record.partition, record.offset)
    if not record.headers:
        return Record(record.value, stamp, receipt)
    headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
    kept = headers.get(_STAMP, "")
    return Record(record.value, kept if is_sending(kept) else stamp, receipt, trace_in(headers))
