"""`artjury rescore`."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from artjury.cli.options import Flag
from artjury.display.table import print_table
from artjury.display.terminal import printable
from artjury.sources.notices import say_on_stderr
from artjury_contracts.upload import Upload

if TYPE_CHECKING:
    from artjury.service.rescore import Survey
    from artjury.stages.resources import Resources

_PAGE = 500


async def rescore(
    *,
    collection: str | None = None,
    apply: Flag = False,
    critique: Flag = False,
    sample: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 200,
) -> int:
    """Show what today's models would change in stored works. Nothing changes without --apply.

    Parameters
    ----------
    collection
        Unset, all of them.
    apply
        Bring the works up to date, as a backfill. Critiques, marks and corrections are kept.
    critique
        Also ask the LVLM anew, which a hosted one charges for.
    sample
        The most works of each collection that the preview scores.
    """
    from artjury.cli.dry_run import print_estimate
    from artjury.runtime.logs import configure_logs
    from artjury.service.rescore import survey
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources

    settings = load_settings()
    configure_logs("text", logging.ERROR)
    async with Resources(settings) as resources:
        surveys = await survey(resources, collection)
        if not surveys:
            print(printable(f"No scored works are stored in {collection or 'any collection'}."))
            return int(bool(collection))
        for name, found in surveys.items():
            count, outdated = len(found.current) + len(found.outdated), len(found.outdated)
            print(
                printable(f"{name}: {outdated:,} of {count:,} works were judged by older models.")
            )
            if outdated and sample and not apply:
                await _print_preview(resources, found, sample)
        # A fleet's pending works are on their way already.
        fleet = bool(settings.kafka.bootstrap)
        due = [work for found in surveys.values() for work in found.outdated]
        ids = [work.id for work in due if not (fleet and work.status == "pending")]
        if not due:
            return 0
        if not apply:
            if critique:
                await print_estimate(resources, await _uploads(resources, ids, critique))
            print("Nothing was changed. Add --apply to bring them up to date.")
            return 0
        uploads = await _uploads(resources, ids, critique)
        if fleet:
            await _publish(resources, uploads)
            print(
                f"Sent {len(uploads):,} as a backfill. {len(due) - len(ids):,} were on their way."
            )
            return 0
        return await _run_here(resources, uploads, critique)


async def _print_preview(resources: "Resources", found: "Survey", sample: int) -> None:
    from artjury.cli.progress import Display
    from artjury.service.rescore import preview

    with Display(min(sample, len(found.outdated)), as_json=False) as display:
        seen = await preview(resources, found, sample, display.add)
    print(
        f"Of {seen.tried:,} scored anew, {seen.restyled:,} change style and "
        f"{seen.newly_flagged:,} gain a flag. A typical work moves {seen.usual_move:.0%} of the "
        "way up or down the ranking."
    )
    partly = " among those" if seen.tried < len(found.outdated) else ""
    rows = [(move.work.title or move.work.id, move.before, move.after) for move in seen.top]
    print_table([f"The top{partly}", "Rank now", "Rank then"], rows)


async def _uploads(resources: "Resources", ids: Sequence[str], critique: bool) -> list[Upload]:
    from artjury.service.resending import uploads_again

    return [
        upload
        for start in range(0, len(ids), _PAGE)
        for upload in await uploads_again(
            resources.store, ids[start : start + _PAGE], "backfill", keep_critique=not critique
        )
    ]


async def _publish(resources: "Resources", uploads: Sequence[Upload]) -> None:
    from artjury.service.service import open_service

    async with open_service(resources.settings) as service:
        for start in range(0, len(uploads), _PAGE):
            await service.submit(uploads[start : start + _PAGE])


async def _run_here(resources: "Resources", uploads: Sequence[Upload], critique: bool) -> int:
    from artjury.cli.progress import Display
    from artjury.service.batch_run import run_uploads
    from artjury.service.rescore import without_critic
    from artjury.stages.resources import Resources

    settings = resources.settings if critique else without_critic(resources.settings)
    async with Resources(settings) as running:
        with Display(len(uploads), as_json=False) as display:
            await run_uploads(running, uploads, display.add)
    failed = [work for work in display.evaluations if work.errors]
    for work in failed:
        say_on_stderr(f"{work.source}: {work.errors[0].cause}")
    print(f"Brought {len(uploads) - len(failed):,} up to date.")
    return int(bool(failed))
