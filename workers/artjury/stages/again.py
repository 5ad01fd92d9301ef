"""The upload that has a stored picture evaluated again, with all else as it was sent."""

from artjury.sources.addresses import rendition_address
from artjury.storage.work import Work
from artjury_contracts.styles import Style
from artjury_contracts.upload import Lane, Upload


def upload_again(work: Work, sha256: str, lane: Lane, keep_critique: bool) -> Upload | None:
    """Without people's edits, which stay apart. `intake` applies a corrected style."""
    result = work.result_of(sha256)
    if not result or not result.image:
        return None
    style, aansps = result.style, result.aansps
    return Upload(
        id=result.id,
        image=rendition_address(result.image),
        source=result.source,
        collection=result.collection,
        lane=lane,
        audience=result.audience,
        style=style.label if style and style.chosen_by == "upload" else None,
        category=aansps.category if aansps and aansps.category_chosen_by == "upload" else None,
        metadata=result.metadata,
        tag=result.tag,
        digest=result.digest,
        keep_critique=keep_critique,
    )


def missed_correction(work: Work) -> Upload | None:
    """A style that was corrected just after `intake` had looked is owed another sending."""
    style, latest = work.curation.style, work.sendings[-1]
    if not isinstance(style, Style) or not latest.image or not latest.style:
        return None
    if latest.status == "failed" or latest.style.label == style:
        return None
    return upload_again(work, latest.image.sha256, "live", keep_critique=False)
