"""The works of a study, with what people said of them."""

import random
from collections.abc import Sequence
from pathlib import Path

from artjury.pictures.rendition import render
from artjury.sources.gather import gather
from artjury.sources.rows import Row
from artjury.study.record import StudiedWork
from artjury_contracts.failures import BadItem


def sample(
    sources: Sequence[str],
    rating: str | None,
    group: str | None,
    limit: int | None,
    seed: int | None,
) -> list[StudiedWork]:
    """A larger limit extends the same sample, so that no answer is wasted. No seed, no shuffle."""
    uploads = gather(sources)
    rows = [Row(u.image, {name: str(cell) for name, cell in u.metadata.items()}) for u in uploads]
    for column in filter(None, [rating, group]):
        if not any(row.column(column) for row in rows):
            known = ", ".join(dict.fromkeys(name for row in rows for name in row.cells)) or "none"
            raise BadItem(f"No row has a value under {column!r}. The columns are: {known}.")
    works = [
        StudiedWork(
            source=upload.image,
            style=upload.style,
            rating=row.number(rating or "rating"),
            group=(row.text(group).casefold() or None) if group else None,
            faults=[upload.problem] if upload.problem else [],
        )
        for upload, row in zip(uploads, rows, strict=True)
    ]
    if seed is not None:
        random.Random(seed).shuffle(works)
    return works[:limit]


def rendition_of(work: StudiedWork) -> bytes:
    try:
        return render(Path(work.source)).jpeg
    except BadItem as error:
        raise BadItem(f"{work.source}: {error}") from None
