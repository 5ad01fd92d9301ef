"""What `evaluate` and `submit` share: their options, and which works the sources are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

from artjury.cli.options import CategoryOption, CollectionOption, Flag, StyleOption
from artjury.sources.notices import say_on_stderr
from artjury_contracts.upload import DEFAULT_COLLECTION, Audience, Lane, Upload

if TYPE_CHECKING:
    from artjury.storage.store import Store


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Adding:
    """
    Parameters
    ----------
    collection
        The competition, class or holding that the works belong to.
    audience
        Whom the feedback addresses. Unset, the collection's audience.
    file_column
        The catalogue's column that names the pictures. Unset, it is found.
    encoding
        Of a CSV that is not UTF-8, such as `cp1251`.
    restore_deleted
        Also evaluate the files whose works were deleted.
    dry_run
        Print the calls, tokens and cost that a hosted LVLM would take, and do nothing.
    """

    collection: CollectionOption = DEFAULT_COLLECTION
    audience: Audience | None = None
    style: StyleOption = None
    category: CategoryOption = None
    file_column: str | None = None
    encoding: str | None = None
    restore_deleted: Flag = False
    dry_run: Flag = False

    def gather(self, sources: Sequence[str], lane: Lane = "live") -> list[Upload]:
        from artjury.sources.gather import gather

        return gather(
            sources,
            collection=self.collection,
            audience=self.audience,
            lane=lane,
            style=self.style,
            category=self.category,
            encoding=self.encoding,
            file_column=self.file_column,
        )

    async def admit(self, store: "Store", uploads: Sequence[Upload]) -> list[Upload]:
        """Each under its work's id. Those that were deleted are named, and left out."""
        from artjury.service.admission import admit

        admitted = await admit(store, uploads, revive=self.restore_deleted)
        for upload, state in admitted:
            if state in _NOTICES:
                say_on_stderr(_NOTICES[state].format(upload.source or upload.image))
        return [upload for upload, state in admitted if state != "deleted"]


_NOTICES = {
    "deleted": "Left out {}: it was deleted. --restore-deleted evaluates it again.",
    "replaces": "{} is another picture than before. The gallery keeps the earlier one on its page.",
}
DEFAULTS = Adding()
