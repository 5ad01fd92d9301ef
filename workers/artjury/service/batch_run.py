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
from artjury.service.service import Service, embedded_queue
from artjury.settings.load import Settings
from artjury.stages.pipeline import specs
from artjury.stages.resources import Resources
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Sending, Upload, sent_at

Report = Callable[[int, Evaluation], None]
_PAGE = 500
_ABANDONED_AFTER = 60


async def evaluate_all(resources: Resources, uploads: Sequence[Upload], report: Report) -> None:
    """Reports each finished evaluation with its upload's index. No model loads needlessly."""
    method = _method(resources.settings)
    due: dict[str, tuple[int, Upload]] = {}
    for start in range(0, len(uploads), _PAGE):
        page = uploads[start : start + _PAGE]
        stored = await resources.store.read([upload.id for upload in page])
        for index, upload in enumerate(page, start):
            tag = _tag(upload, method)
            match stored.get(upload.id):
                case (Evaluation(status="complete") as done, _) if tag and done.tag == tag:
                    report(index, done)
                case _:
                    due[upload.id] = index, upload.model_copy(update={"tag": tag})
    if due:
        await _run(resources, due, report)


async def _run(resources: Resources, due: dict[str, tuple[int, Upload]], report: Report) -> None:
    stages = StageGroup(specs(resources), resources.settings.worker, fail_fast=True)
    async with (
        embedded_queue(resources.settings, durable=False, batch_run=Topic.RESULTS) as transport,
        transport.subscribe("batch_run", Topic.RESULTS, slots=1) as results,
        stages.working(transport),
    ):
        service = Service(resources, transport, stages)
        sent = dict(zip(due, await service.submit([up for _, up in due.values()]), strict=True))
        while sent:
            if evaluation := await _next_result(results):
                if sent.get(evaluation.id) == evaluation.sending:
                    del sent[evaluation.id]
                    report(due[evaluation.id][0], evaluation)
            elif ids := await _overtaken(resources, sent):
                sent.update(zip(ids, await service.submit([due[id][1] for id in ids]), strict=True))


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
        for id, (record, _) in (await resources.store.read(list(sent)[:_PAGE])).items()
        if record.sending > sent[id]
        and not (
            isinstance(record, Evaluation)
            and record.status == "pending"
            and time() - sent_at(record.sending) < _ABANDONED_AFTER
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
        everything = method + upload.model_dump_json() + _versions([Path(upload.image)])
        return hashlib.sha256(everything.encode()).hexdigest()[:32]
    return None


def _versions(files: Iterable[Path]) -> str:
    return repr(
        [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, files)]
    )
