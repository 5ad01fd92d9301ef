"""The whole contract between a stage and the runner."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from artjury_contracts.evaluation import Evaluation
from artjury_contracts.messages import Message
from artjury_contracts.upload import Upload

Input = TypeVar("Input", bound=Message)
Outputs = Sequence[Message | Evaluation | Upload]
Probe = Callable[[], Awaitable[object]]


@dataclass(frozen=True)
class Stage(Generic[Input]):
    handle: Callable[[Input], Awaitable[Outputs]]
    """From one message to those that follow. It may wait, but never blocks the event loop.

    It may be cancelled, and may see a message twice. It fails by the kinds in `failures`.
    """

    slots: int
    """Most messages in flight in each lane. One that batches needs more than a batch holds."""

    probe: Probe | None = None
    """Raises if the stage's service is down. It is what tells an outage from a bad item."""
