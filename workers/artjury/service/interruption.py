"""A run's queues end with it, so what it leaves unfinished must not stay pending.

Each run lists its sendings in a file that it keeps locked. If the process is killed, the next one
to use the data folder finds the file unlocked, and withdraws them in its place.
"""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from artjury.stages.merge import merge
from artjury.stages.resources import Resources
from artjury.storage.revise import revise
from artjury.storage.store import Store
from artjury.storage.work import Work, finished_well
from artjury_contracts.evaluation import Error
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.messages import Failed
from artjury_contracts.upload import Sending

_INTERRUPTED = Error(
    stage="evaluate", kind="tries_used_up", cause="the run was stopped: run it again to finish"
)


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.unfinished: dict[str, Sending] = {}

    def add(self, sent: Mapping[str, Sending]) -> None:
        self.unfinished.update(sent)
        try:
            with self._path.open("a") as file:
                file.write(json.dumps(sent) + "\n")
        except OSError as error:
            raise Misconfigured(f"{self._path} cannot be written: {error.strerror}") from error


@asynccontextmanager
async def journal_of_run(resources: Resources) -> AsyncIterator[Journal]:
    path = _folder(resources) / f"{uuid4().hex}.jsonl"
    journal = Journal(path)
    with FileLock(path.with_suffix(".lock")):
        try:
            yield journal
        finally:
            with suppress(ServiceDown):
                await _withdraw(resources.store, journal.unfinished)
                _remove(path)


async def withdraw_abandoned(resources: Resources) -> None:
    for path in _folder(resources).glob("*.jsonl"):
        with suppress(Timeout, OSError), FileLock(path.with_suffix(".lock"), blocking=False):
            for line in path.read_text().split("\n")[:-1]:
                await _withdraw(resources.store, json.loads(line))
            _remove(path)


def _folder(resources: Resources) -> Path:
    return resources.settings.data_dir / "runs"


def _remove(path: Path) -> None:
    # Windows keeps a file that is open. There, the lock removes its own.
    for file in (path, path.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()


async def _withdraw(store: Store, sent: Mapping[str, Sending]) -> None:
    await revise(store, sent, lambda work: _withdrawn(work, sent[work.id]))


def _withdrawn(work: Work, sending: Sending) -> Work:
    """The work is as it was before. One that is new keeps what it has, and says why that is all."""
    ours = work.sending(sending)
    if not ours or ours.status != "pending":
        return work
    if any(map(finished_well, work.sendings)):
        return work.without_sending(sending)
    return merge(work, Failed(id=work.id, sending=sending, error=_INTERRUPTED))
