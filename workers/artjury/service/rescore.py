"""Works that older models judged: which they are, and what today's models would change."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from artjury.service.batch_run import Report, run_uploads
from artjury.service.resending import uploads_again
from artjury.settings.load import Settings
from artjury.stages.resources import Resources
from artjury.storage.listing import Query
from artjury.storage.ranks import standing
from artjury.storage.summary import Summary
from artjury_contracts.evaluation import Evaluation

TOP = 10


class Survey(NamedTuple):
    """One collection's works that have been scored."""

    current: list[Summary]
    outdated: list[Summary]


class Move(NamedTuple):
    work: Summary
    before: int
    after: int


class Preview(NamedTuple):
    tried: int
    restyled: int
    newly_flagged: int
    usual_move: float
    """The median change of rank, as a share of the ranking."""
    top: list[Move]
    """The works that lead before or after, in their new order."""


async def survey(resources: Resources, collection: str | None) -> dict[str, Survey]:
    from artjury.vision.checkpoint import load_checkpoint

    models = resources.settings.models
    aansps = load_checkpoint("aansps", models.aansps_checkpoint).name
    style = load_checkpoint("style", models.style_checkpoint).name
    # An LVLM's anchor names that model, and no checkpoint.
    any_style = resources.settings.aeki.anchor == "lvlm"
    surveys: dict[str, Survey] = defaultdict(lambda: Survey([], []))
    async for page in resources.store.scan(Query(collection=collection)):
        for work in page:
            if work.picture and work.total is not None:
                styled = any_style or work.style_model == style
                current = work.measured and work.checkpoint == aansps and styled
                surveys[work.collection][not current].append(work._replace(columns=()))
    return dict(sorted(surveys.items()))


def sample_of(works: Sequence[Summary], size: int) -> tuple[list[Summary], list[Summary]]:
    """All of them, or else the best quarter of `size`, and the rest of it at random."""
    if len(works) <= size:
        return [], list(works)
    ranked = sorted(works, key=lambda work: (-(work.total or 0), work.id))
    best = size // 4
    return ranked[:best], random.Random(0).sample(ranked[best:], size - best)


async def preview(resources: Resources, found: Survey, size: int, report: Report) -> Preview:
    """Runs the real stages on a sample, in a store of its own. Nothing stored is changed."""
    best, others = sample_of(found.outdated, size)
    tried = await _tried(resources, [*best, *others], report)
    # The current works are sampled as thinly, so that they count for no more than their share.
    thinned = round(len(found.current) * len(others) / len(found.outdated))
    typical = _moves([*others, *random.Random(0).sample(found.current, thinned)], tried)
    moves = _moves([*found.current, *best, *others], tried)
    pairs = [(work, tried[work.id]) for work in (*best, *others) if work.id in tried]
    return Preview(
        tried=len(pairs),
        restyled=sum(old.style != (new.style and new.style.label) for old, new in pairs),
        newly_flagged=sum(any(f.kind not in old.flags for f in new.flags) for old, new in pairs),
        usual_move=median([abs(m.after - m.before) / len(typical) for m in typical] or [0]),
        top=sorted((m for m in moves if min(m.before, m.after) <= TOP), key=lambda m: m.after),
    )


def _moves(works: Sequence[Summary], tried: dict[str, Evaluation]) -> list[Move]:
    ranked = [work for work in works if not work.apart]
    before = [work.total or 0 for work in ranked]
    after = [
        new.aansps.total if (new := tried.get(work.id)) and new.aansps else total
        for work, total in zip(ranked, before, strict=True)
    ]
    old, new_order = sorted(before), sorted(after)
    return [
        Move(work, standing(old, was).rank, standing(new_order, now).rank)
        for work, was, now in zip(ranked, before, after, strict=True)
    ]


async def _tried(
    resources: Resources, works: Sequence[Summary], report: Report
) -> dict[str, Evaluation]:
    ids = [work.id for work in works]
    uploads = await uploads_again(resources.store, ids, "live", keep_critique=True)
    with TemporaryDirectory() as folder:
        async with Resources(_apart(resources.settings, Path(folder))) as trial:
            await trial.images.mark()
            for sha256 in filter(None, {work.picture for work in works}):
                await trial.images.put_rendition(sha256, await resources.images.rendition(sha256))
            await run_uploads(trial, uploads, report)
            return {
                id: new for id, new in (await trial.store.evaluations(ids)).items() if new.aansps
            }


def _apart(settings: Settings, folder: Path) -> Settings:
    alone = without_critic(settings.without_servers())
    return alone.model_copy(update={"data_dir": folder, "images": None})


def without_critic(settings: Settings) -> Settings:
    """A run that keeps every critique needs no LVLM loaded, and no key."""
    return settings.model_copy(
        update={"lvlm": settings.lvlm.model_copy(update={"provider": "none"})}
    )
