"""A run's queues end with it, so what it leaves unfinished must not stay pending."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from artjury.stages.merge import merge
from artjury.stages.resources import Resources
from artjury.storage.revise import revise
from artjury.storage.work import Work
from artjury_contracts.evaluation import Error
from artjury_contracts.failures import ServiceDown
from artjury_contracts.messages import Failed
from artjury_contracts.upload import Sending

_INTERRUPTED = Error(
    stage="evaluate", kind="tries_used_up", cause="the run was stopped: run it again to finish"
)


@asynccontextmanager
async def unfinished_run(resources: Resources) -> AsyncIterator[dict[str, Sending]]:
    """The sendings that are in the dictionary at the end are withdrawn."""
    sent: dict[str, Sending] = {}
    try:
        yield sent
    finally:
        with suppress(ServiceDown):
            await revise(resources.store, sent, lambda work: _withdrawn(work, sent[work.id]))


def _withdrawn(work: Work, sending: Sending) -> Work:
    """The work is as it was before. One that is new keeps what it has, and says why that is all."""
    ours = work.sending(sending)
    if not ours or ours.status != "pending":
        return work
    if any(one.status in ("complete", "partial") for one in work.sendings):
        return work.without_sending(sending)
    return merge(work, Failed(id=work.id, sending=sending, error=_INTERRUPTED))
