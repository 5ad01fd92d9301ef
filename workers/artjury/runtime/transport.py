"""What the runner needs of Kafka, and of the queues that stand in its place."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane, Sending

DEAD_LETTER_READER = "dead-letters"

Trace = dict[str, str]
"""W3C trace context: `traceparent`, and perhaps `tracestate`."""


class Outgoing(NamedTuple):
    topic: Topic
    key: str
    value: bytes | None
    stamp: Sending | None = None
    """A replayed record keeps its first stamp, and so is not a new sending."""
    lane: Lane = "live"
    """An upload's lane is the one that its value names, whoever sent it."""
    trace: Trace | None = None


class Record(NamedTuple):
    value: bytes | None
    stamp: Sending
    receipt: Any
    """Whatever the subscription needs to finish it."""
    trace: Trace | None = None


class Pause(NamedTuple):
    stage: str
    lane: Lane
    cause: str


class Subscription(Protocol):
    """One reader's share of a topic. A record that is not finished is delivered again."""

    async def take(self) -> Record | None:
        """Wait for the next record. None once `stop` was called."""

    def finish(self, record: Record) -> None:
        """Call only when the record's outputs are acknowledged."""

    def stop(self) -> None: ...

    def stuck(self) -> bool:
        """Whether the loop that fetches records has ceased to turn."""


class Transport(Protocol):
    max_record_bytes: int

    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        """Returns their stamps once all are durable. Raises `ServiceDown` otherwise."""

    def subscribe(
        self, reader: str, topic: Topic, slots: int, lane: Lane = "live"
    ) -> AbstractAsyncContextManager[Subscription]:
        """Leaving the context commits what was finished."""

    def backlog(self, reader: str, topic: Topic, *, consume: bool) -> AsyncIterator[list[Record]]:
        """What waits for this reader now. To `consume` finishes a page when the next is asked."""

    async def pauses(self) -> list[Pause]:
        """Those of every worker, as far as is known. It never raises."""

    async def ping(self) -> None: ...
