"""One run over a list of uploads, with no servers. It picks up where an earlier run stopped."""

import asyncio
import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from time import time

import artjury
from artjury.runtime.stage_group import StageGroup
from artjury.runtime.transport import Subscription
from artjury.service.interruption import journal_of_run, withdraw_abandoned
from artjury.service.service import Service, embedded_queue
from artjury.settings.load import Settings
from artjury.stages.pipeline import specs
from artjury.stages.resources import Resources
from artjury.storage.collections import read_collections
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, Upload, sent_at

Report = Callable[[int, Evaluation], None]
_PAGE = 500
_ABANDONED_AFTER = 60


async def evaluate_all(resources: Resources, uploads: Sequence[Upload], report: Report) -> None:
    """Reports each finished evaluation with its upload's index. No model loads needlessly."""
    store, method = resources.store, _method(resources.settings)
    await withdraw_abandoned(resources)
    collections = await read_collections(store, {upload.collection for upload in uploads})
    due: dict[str, tuple[int, Upload]] = {}
    for start in range(0, len(uploads), _PAGE):
        page = uploads[start : start + _PAGE]
        stored = await store.evaluations([upload.id for upload in page])
        for index, upload in enumerate(page, start):
            readers = collections[upload.collection]
            tag = _tag(upload, f"{method}{readers.audience}{readers.language}")
            done = stored.get(upload.id)
            if tag and done and done.status == "complete" and done.tag == tag:
                report(index, done)
            else:
                due[upload.id] = index, upload.model_copy(update={"tag": tag})
    await _run(resources, due, report)


async def run_uploads(resources: Resources, uploads: Sequence[Upload], report: Report) -> None:
    """All of them, as they are, whatever is stored."""
    await _run(resources, {one.id: (index, one) for index, one in enumerate(uploads)}, report)


async def _run(resources: Resources, due: dict[str, tuple[int, Upload]], report: Report) -> None:
    if not due:
        return
    stages = StageGroup(specs(resources), resources.settings.worker, fail_fast=True)
    async with (
        journal_of_run(resources) as journal,
        embedded_queue(resources.settings, durable=False, batch_run=Topic.RESULTS) as transport,
        transport.subscribe("batch_run", Topic.RESULTS, slots=1) as results,
    ):
        service, sent = Service(resources, transport, stages), journal.unfinished

        async def send(ids: list[str]) -> None:
            sendings = await service.submit([due[id][1] for id in ids])
            journal.add(dict(zip(ids, sendings, strict=True)))

        # Before any stage works, so that nothing is stored that the journal does not name.
        await send(list(due))
        reported: dict[str, Sending] = {}
        async with stages.working(transport):
            while sent:
                if evaluation := await _next_result(results):
                    id = evaluation.id
                    if sent.get(id) == evaluation.sending:
                        reported[id] = sent.pop(id)
                    # A copy is published again if its original finishes after it.
                    if reported.get(id) == evaluation.sending:
                        report(due[id][0], evaluation)
                elif ids := await _overtaken(resources, sent):
                    await send(ids)


async def _next_result(results: Subscription) -> Evaluation | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(2):
            if record := await results.take():
                results.finish(record)
                return Evaluation.model_validate_json(record.value or b"")
    return None


async def _overtaken(resources: Resources, sent: dict[str, Sending]) -> list[str]:
    """Ids that another process has sent again or deleted, and is now done with."""
    return [
        id
        for id, work in (await resources.store.works(list(sent)[:_PAGE])).items()
        if work.latest > sent[id]
        and not (
            work.shown
            and work.shown.status == "pending"
            and time() - sent_at(work.latest) < _ABANDONED_AFTER
        )
    ]


def _method(settings: Settings) -> str:
    """All that decides a result, but for the upload: the settings, their files and our code."""
    sections = settings.model_dump(include={"aeki", "lvlm", "models"})
    named = [value for section in sections.values() for value in section.values()]
    code = [path for path in Path(artjury.__file__).parent.rglob("*.*") if path.suffix != ".pyc"]
    return repr(sections) + _versions(p for p in [*named, *sorted(code)] if isinstance(p, Path))


def _tag(upload: Upload, method: str) -> str | None:
    """None for what is not a local file: nothing tells whether that has changed."""
    with suppress(OSError, ValueError):
        file = upload.digest or upload.image + _versions([Path(upload.image)])
        named = upload.model_copy(update={"image": upload.source or upload.image})
        everything = method + named.model_dump_json() + file
        return hashlib.sha256(everything.encode()).hexdigest()[:32]
    return None


def _versions(files: Iterable[Path]) -> str:
    return repr(
        [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, files)]
    )
