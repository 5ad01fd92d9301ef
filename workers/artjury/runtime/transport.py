"""What the runner needs of Kafka, and of the queues that stand in its place."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending

DEAD_LETTER_READER = "dead-letters"


class Outgoing(NamedTuple):
    topic: Topic
    key: str
    value: bytes | None
    stamp: Sending | None = None
    """A replayed record keeps its first stamp, and so is not a new sending."""


class Record(NamedTuple):
    value: bytes | None
    stamp: Sending
    receipt: Any
    """Whatever the subscription needs to finish it."""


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
    async def publish(self, records: Sequence[Outgoing]) -> list[Sending]:
        """Returns their stamps once all are durable. Raises `ServiceDown` otherwise."""

    def subscribe(
        self, reader: str, topic: Topic, slots: int
    ) -> AbstractAsyncContextManager[Subscription]:
        """Leaving the context commits what was finished."""

    def backlog(self, reader: str, topic: Topic, *, consume: bool) -> AsyncIterator[list[Record]]:
        """What waits for this reader now. To `consume` finishes a page when the next is asked."""

    async def ping(self) -> None: ...
