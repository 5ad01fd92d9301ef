"""Which work a file is, when its sender chose no id."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from artjury.display.captions import artist_of
from artjury.sources.addresses import without_secrets
from artjury.storage.store import Store
from artjury.storage.terms import cell_key, file_term
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import EARLIEST, Upload

DELETED = "it was deleted, and stays so unless you ask to restore deleted works"

_PAGE = 500
_FOLDER = "folder"

State = Literal["new", "known", "replaces", "deleted"]


class Admitted(NamedTuple):
    upload: Upload
    state: State
    """`known` has been evaluated or is on its way. `deleted` is not to be sent."""


async def admit(store: Store, uploads: Sequence[Upload], *, revive: bool = False) -> list[Admitted]:
    """The same bytes under the same name in one collection are one work, however they arrive.

    Two uploads of one call never become one work.
    """
    taken = {upload.id for upload in uploads}
    admitted = []
    for start in range(0, len(uploads), _PAGE):
        page = await asyncio.gather(*map(_with_digest, uploads[start : start + _PAGE]))
        described = list(map(_described, page))
        own = await store.works([upload.id for upload in page])
        twins = defaultdict(list)
        for work in await store.works_with(set(filter(None, map(file_term, described)))):
            for known in (*work.files, *work.deleted_files):
                twins[known].append(work)
        for upload, about in zip(page, described, strict=True):
            file, found = file_term(about), own.get(upload.id)
            if not found or file not in (*found.files, *found.deleted_files):
                free = [work for work in twins.get(file or "", []) if work.id not in taken]
                found = _same_entry(about, free) or found
            if found:
                taken.add(found.id)
            admitted.append(_as_work(upload, file, found, revive))
    return admitted


async def _with_digest(upload: Upload) -> Upload:
    path = Path(upload.image)
    if upload.digest or not path.is_absolute():
        return upload
    return upload.model_copy(update={"digest": await asyncio.to_thread(_digest, path)})


def _digest(path: Path) -> str | None:
    """`intake` says what is wrong with a file that cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _described(upload: Upload) -> Evaluation:
    return Evaluation(
        id=upload.id,
        sending=EARLIEST,
        collection=upload.collection,
        source=without_secrets(upload.source or upload.image),
        digest=upload.digest,
        metadata=upload.metadata,
    )


def _same_entry(about: Evaluation, twins: list[Work]) -> Work | None:
    """Two entrants may hand in one file. Neither's entry must replace the other's."""
    artist = cell_key(artist_of(about))

    def fit(work: Work) -> int:
        if not work.original:
            return 1
        if work.original.source == about.source and Path(about.source or "").is_absolute():
            return 4
        theirs = cell_key(artist_of(work.original))
        return 3 if artist == theirs else 0 if artist and theirs else 2

    return max(filter(fit, twins), key=fit, default=None)


def _as_work(upload: Upload, file: str | None, work: Work | None, revive: bool) -> Admitted:
    if not work:
        return Admitted(upload, "new")
    upload = upload.model_copy(update={"id": work.id})
    stored = work.original
    if file in work.deleted_files and file not in work.files and not revive:
        return Admitted(upload, "deleted")
    if not stored:
        # Without both hashes, nothing tells it from the file that was deleted.
        same = not file or not work.deleted_files
        return Admitted(upload, "deleted" if same and not revive else "new")
    if file and stored.digest and upload.digest != stored.digest:
        return Admitted(upload, "replaces" if stored.aansps or stored.aeki else "new")
    if upload.digest != stored.digest:
        metadata = upload.metadata
    elif upload.metadata.keys() - {_FOLDER}:
        kept = {_FOLDER: stored.metadata[_FOLDER]} if _FOLDER in stored.metadata else {}
        metadata = kept | upload.metadata
    else:
        metadata = upload.metadata | stored.metadata
    state: State = "new" if stored.status in ("failed", "partial") else "known"
    return Admitted(upload.model_copy(update={"metadata": metadata}), state)
